PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-full lint benchmarks results manual pictures embeddings

run: .venv/app
	$(BIN)/lbrm

# Two processes already use both cores, and threads that wait for one burn time.
test: .venv/dev
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

# The simulations and property tests with all their draws, and every page checked in both themes.
test-full:
	LBRM_FULL_TESTS=1 $(MAKE) test

lint: .venv/dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

benchmarks: .venv/dev
	$(BIN)/python -m benchmarks.speed

results: .venv/dev
	$(BIN)/python -m benchmarks.results $(REFERENCE)

manual: .venv/dev
	$(BIN)/python -m tools.reference
	$(BIN)/python -m tools.examples
	$(BIN)/python -m tools.tutorial

pictures: .venv/dev
	$(BIN)/python -m benchmarks.pictures

# Reading the sample encodes whatever its file of embeddings lacks.
embeddings: .venv/dev
	rm -f sample_data/drawings/embeddings.sqlite
	$(BIN)/lbrm inspect drawings

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/app

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
