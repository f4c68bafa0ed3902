PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/python gen_site.py
	$(BIN)/intake-audit run --answers=sample-answers.csv --title='Sample shop' --fail-on=none

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict

bench: .venv/installed-dev .venv/peers
	$(BIN)/python -m benchmarks $(ROWS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

# The tools that the benchmarks compare with, apart from ours.
.venv/peers: | $(BIN)/python
	$(PYTHON) -m venv $@
	$@/bin/python -m pip install --quiet pyinfra ansible-core || { rm -r $@; false; }
