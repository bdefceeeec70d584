PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint pins

setup: .venv/.installed
	@$(BIN)/python -m compileall -q curator db evaluator

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "casewright needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,otlp]'
	@touch $@

demo: setup
	$(BIN)/casewright demo

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites constraints.txt with the newest versions that pyproject.toml allows.
pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt
