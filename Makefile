PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint generated services

demo: .venv/.installed
	$(BIN)/graftwork demo

# Hundreds of tests start a process. Under PYTHONDONTWRITEBYTECODE each would compile the package again.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q graftwork
	$(BIN)/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/radon cc --json graftwork | $(BIN)/python .ci/complexity.py

generated: .venv/.installed-dev
	$(BIN)/python -m graftwork.server.reference > docs/tools.md
	$(BIN)/python -m graftwork.methods > graftwork/methods.pyi

services: .venv/.installed-dev
	$(BIN)/python -m tests.services

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
