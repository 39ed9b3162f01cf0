PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test test-wheel lint bench

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m causal_core.jobs.warm_up
	touch $@

run: setup
	$(BIN)/causal-explorer

test: setup
	$(BIN)/pytest

test-wheel: setup
	$(BIN)/pytest -m install

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks.doors
