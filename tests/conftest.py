import pytest

from tests.support.brain import Brain


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def brain(tmp_path):
    with Brain(tmp_path / "data") as opened:
        yield opened
