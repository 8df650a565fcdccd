import os

import pytest

from tests.support.brain import Brain

# For tests that run a command in this process. Those of search by meaning name their model themselves.
os.environ["BRAINLLM_EMBEDDING_MODEL"] = "off"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def brain(tmp_path):
    with Brain(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def any_brain(brain):
    return brain
