import pytest

from tests.auth.harness import Site
from tests.support.browser import chromium, open_page  # noqa: F401


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path).start()
