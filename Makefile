PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# A strict install links each file into one `cgtkg` folder, which editors and mypy can follow. A new file needs a new link.
INSTALL := rm -rf build/__editable__.* && $(BIN)/pip install --quiet --config-settings editable_mode=strict
SOURCES := find package assets model pipelines schemas -type f -not -name '*.pyc' | sort
LINKED := .venv/.linked
export DAGSTER_MODULE_NAME := cgtkg.assets.definitions
# Another home would bypass dagster.yaml, and with it the switch that keeps telemetry off.
unexport DAGSTER_HOME

.PHONY: run test setup lint ui

run: setup
	$(BIN)/dagster asset materialize --select cgtkg_splits+

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	cd build/__editable__.cgtkg-* && $(CURDIR)/$(BIN)/mypy --config-file $(CURDIR)/pyproject.toml --cache-dir $(CURDIR)/.mypy_cache -p cgtkg

ui: setup
	$(BIN)/cgtkg ui

setup: $(READY)
	@$(SOURCES) | cmp -s - $(LINKED) || { $(INSTALL) --no-deps --no-build-isolation --editable . && $(SOURCES) > $(LINKED); }

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	$(SOURCES) > $(LINKED)
	grep -q DAGSTER_MODULE_NAME $(BIN)/activate || echo 'export DAGSTER_MODULE_NAME=$(DAGSTER_MODULE_NAME)' >> $(BIN)/activate
	touch $@
