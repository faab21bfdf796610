PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

export DO_NOT_TRACK := 1
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-engines test-browser lint lock clean

demo: $(READY)
	@integration_tests/bellwether/demo.sh

test: $(READY)
	$(BIN)/pytest -n 2 --dist loadfile

test-engines: $(READY)
	IMPACT_TEST_ENGINE=postgres $(BIN)/pytest -n 2 --dist loadfile integration_tests/tests

test-browser: $(READY)
	integration_tests/browser/install.sh
	$(BIN)/pytest integration_tests/browser

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models tests

lock:
	uv pip compile --universal --python-version 3.10 --no-header --no-annotate \
		requirements-dev.in -o requirements-dev.txt

clean:
	rm -rf $(VENV) integration_tests/*/target integration_tests/*/logs \
		integration_tests/*/dbt_packages integration_tests/*/*.duckdb

$(READY): requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements-dev.txt -e .
	touch $@
