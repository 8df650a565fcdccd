import os

import pytest
import structlog
from hypothesis.internal.conjecture import providers

from app import logs
from tests.support.brain import Brain
from tests.support.trilium import chosen

# For tests that run a command in this process. Those of search by meaning name their model themselves.
os.environ["BRAINLLM_EMBEDDING_MODEL"] = "off"

# Hypothesis draws on the literals of whichever modules are loaded, so a seeded test's examples would change with the
# tests that ran before it.
providers.HypothesisProvider._local_constants = providers.Constants()


@pytest.fixture(autouse=True)
def logs_as_found():
    """A command that runs in this process points the log at a stream that closes with its test."""
    yield
    structlog.reset_defaults()
    logs._logger = structlog.get_logger()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def brain(tmp_path):
    with Brain(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def trilium():
    with chosen() as front:
        yield front


@pytest.fixture
def copy(trilium, tmp_path):
    """A new brain whose home is Trilium."""
    with trilium.brain(tmp_path / "copy") as opened:
        assert opened.bootstrap()["status"] == "initialized"
        yield opened


@pytest.fixture(params=["embedded", "trilium"])
def any_brain(request):
    front = request.getfixturevalue("trilium") if request.param == "trilium" else None
    opened = request.getfixturevalue("brain" if request.param == "embedded" else "copy")
    yield opened
    if front:
        assert front.disagreements(opened) == []
