PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
export DAGSTER_MODULE_NAME := cgtkg.assets.definitions
# Another home would bypass dagster.yaml, and with it the switch that keeps telemetry off.
unexport DAGSTER_HOME

.PHONY: run test setup lint ui

run: setup
	$(BIN)/dagster asset materialize --select cgtkg_splits+

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

# mypy knows a package by its folder's name, so it is shown the four folders under one called cgtkg.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .typecheck/cgtkg
	for part in assets model pipelines schemas; do ln -sfn ../../$$part .typecheck/cgtkg/$$part; done
	cd .typecheck && ../$(BIN)/mypy --config-file ../pyproject.toml -p cgtkg

ui: setup
	mkdir -p .dagster
	env -u DAGSTER_MODULE_NAME DAGSTER_HOME="$(CURDIR)" $(BIN)/dagster dev --host 127.0.0.1

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	grep -q DAGSTER_MODULE_NAME $(BIN)/activate || echo 'export DAGSTER_MODULE_NAME=$(DAGSTER_MODULE_NAME)' >> $(BIN)/activate
	touch $@
