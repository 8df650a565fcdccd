import pytest

from tests.auth.harness import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path).start()
