PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint wheel benchmark

demo: .venv/.installed-base
	$(BIN)/entitygrid score examples/*.txt -m flow -m entity-graph
	@echo
	$(BIN)/entitygrid explain examples/sourdough.txt
	@echo
	$(BIN)/entitygrid grid examples/lighthouse.txt

test: .venv/.installed-test
	$(BIN)/pytest -m "not extras"

test-all: .venv/.installed-dev
	$(BIN)/pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: | $(BIN)/python
	$(BIN)/python .ci/check_wheel.py

# Needs the corpora and spaCy's en_core_web_sm; see docs/speed.md.
DATA ?= ../shared/data
benchmark: .venv/.installed-dev
	$(BIN)/python benchmarks/accuracy.py $(DATA)
	$(BIN)/python benchmarks/speed.py $(DATA)
	$(BIN)/python benchmarks/features.py $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[$*]"
	$(BIN)/python -m compileall -q src
	touch $@
