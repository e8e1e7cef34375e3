PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := $(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder

# Bytecode is written as modules are used. Compiling it all at install takes a minute, and without
# it each of the many processes that Agnus and its tests start would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all lint bench chaos

run: $(INSTALLED)
	exec $(BIN)/agnus up --demo $(ARGS)

test: $(INSTALLED)
	$(PYTEST) -m 'not slow' $(ARGS)

test-all: $(INSTALLED)
	$(PYTEST) $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m tests.bench.load $(ARGS)

chaos: $(INSTALLED)
	$(BIN)/python -m tests.chaos $(ARGS)

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --disable-pip-version-check --editable '.[dev]'
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo 'Agnus needs Python 3.11 or newer. Name one with: make PYTHON=python3.12' >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
		echo '$(PYTHON) cannot create virtual environments. On Debian or Ubuntu: apt install python3-venv' >&2; exit 1; }
	$(PYTHON) -m venv .venv
