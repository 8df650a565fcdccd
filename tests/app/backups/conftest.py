from types import SimpleNamespace

import pytest

from brain.backups.offsite.keys import new_pair
from tests.support.bucket import served_bucket


@pytest.fixture
def pair():
    public, secret = new_pair()
    return SimpleNamespace(public=public, secret=secret)


@pytest.fixture
def bucket():
    with served_bucket() as served:
        yield served
