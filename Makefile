# `make run` and `make test` need only Python 3.11 or newer. PYTHON and VENV choose others than the defaults.

VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PYTHON ?= $(shell for python in python3 python python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
PIP_INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST_ARGS ?= -n auto --maxprocesses 4 --dist loadfile
# These wait for browsers, Git, search models or many processes.
SLOW_TESTS = tests/trials tests/brain/trilium tests/brain/vault tests/app/pages tests/app/hooks \
	tests/app/http/test_uploads.py tests/app/cli/test_reach.py tests/app/backups tests/app/transfers tests/app/test_durability.py \
	tests/app/mcp/test_fairness.py $(wildcard tests/auth/test_*browser.py) \
	$(wildcard tests/brain/search/test_meaning*.py) tests/brain/search/test_model_languages.py
# These need PostgreSQL.
POSTGRES_TESTS = tests/app/postgres $(wildcard tests/brain/*postgres*.py tests/brain/*/*postgres*.py)
# The tools, rights, sign-in, the state machines and the sweep for leaks, which run on both databases.
PORTABLE_TESTS = tests/brain/policy tests/brain/store/test_rights.py tests/brain/store/test_exposure.py \
	tests/brain/store/test_audience.py tests/auth tests/app/people tests/app/hooks \
	tests/trials/test_sequences.py tests/trials/test_shared_sequences.py tests/trials/test_isolation.py

.PHONY: run test test-slow test-postgres lint axe wheels image interop constraints docs skill bench soak

run: $(VENV)/installed-run
	@$(BIN)/brainllm init
	@$(BIN)/brainllm serve

test: TESTS = $(addprefix --ignore=,$(SLOW_TESTS) $(POSTGRES_TESTS))
test-slow: TESTS = $(SLOW_TESTS)
test-postgres: TESTS = $(POSTGRES_TESTS) $(PORTABLE_TESTS)
test-postgres: export BRAINLLM_TEST_POSTGRES ?= new
test test-slow test-postgres: $(VENV)/installed-dev
	@$(BIN)/python -m compileall -q app auth brain  # the tests start hundreds of processes
	$(BIN)/python -m pytest $(TESTS) $(PYTEST_ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

# Installs axe-core, which the tests of the pages then use to check accessibility. Needs npm.
axe: | $(BIN)/pip
	npm install --prefix $(VENV)/axe --ignore-scripts --no-save --no-audit --no-fund axe-core@4.14.1

# Checks that the pins have wheels for each system that docs/installing.md names.
wheels: $(VENV)/installed-dev
	UV=$(BIN)/uv .ci/wheels

# Builds the image and runs it as a host would. Needs Linux, nginx, sshd, and Docker or else buildah, debootstrap and root.
image: $(VENV)/installed-dev
	$(BIN)/python -m pytest --verbose --capture=no tests/image/check_image.py

# Runs other people's MCP clients, coding agents and the conformance suite against the server. Needs Node.js 22 or newer.
interop: $(VENV)/installed-dev $(VENV)/interop/installed
	INTEROP_MODULES=$(VENV)/interop/node_modules $(BIN)/python -m pytest --verbose tests/interop/check_*.py

# Takes over an hour with every peer. benchmarks/servers.py lists the settings that name them.
bench: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks.quality
	$(BIN)/python -m benchmarks.cases
	$(BIN)/python -m benchmarks.spaces
	$(BIN)/python -m benchmarks.conversations
	$(BIN)/python -m benchmarks.cues
	$(BIN)/python -m benchmarks.hooks
	$(BIN)/python -m benchmarks.imports
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.backups
	$(BIN)/python -m benchmarks.embedding
	$(BIN)/python -m benchmarks.speed $(BENCH_ARGS)
	$(BIN)/python -m benchmarks.fairness
	$(BIN)/python -m benchmarks.people
	$(if $(BENCH_POSTGRES_URL),$(BIN)/python -m benchmarks.sizing)
	$(BIN)/python -m benchmarks.context

# The long forms of the trials: about an hour and a half. Needs Linux.
soak: $(VENV)/installed-dev
	$(PIP_INSTALL) atheris
	BRAINLLM_SOAK=true $(BIN)/python -m pytest --capture=no tests/trials
	$(BIN)/python -m tests.trials.fuzz

docs: $(VENV)/installed-run
	$(BIN)/python -m app.toolkit.reference > docs/tools.md

# The zip that claude.ai takes under Settings, Capabilities, Skills.
skill:
	mkdir -p dist && cd skills && $(PYTHON) -m zipfile --create ../dist/brainllm-skill.zip brainllm

# Pins every dependency for all supported Pythons and systems, keeping the pins that still fit. Needs uv.
constraints:
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt

$(VENV)/installed-run: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable ".[dev]"
	@touch $@ $(VENV)/installed-run

$(VENV)/interop/installed: tests/interop/package.json | $(BIN)/pip
	mkdir -p $(@D) && cp $< $(@D)
	npm install --prefix $(@D) --engine-strict --no-package-lock --no-audit --no-fund
	@touch $@

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or newer was not found. Install it, or name it with PYTHON=/path/to/python)) -m venv $(VENV)
