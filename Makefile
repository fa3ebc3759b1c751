PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
DBT := $(CURDIR)/.venv-dbt/bin/dbt
SHOP := examples/shop
MODULES := web/node_modules/.package-lock.json
TYPES := web/src/api/schema.ts
APP := src/lineal/web/index.html
# With UV set to that program, packages install faster.
INSTALL = $(if $(UV),$(UV) pip install --compile-bytecode --python $(@D),$(@D)/bin/pip install) --quiet
VENV = $(PYTHON) -m venv $(if $(UV),--without-pip) $(@D)
# dbt spends a third of a short run collecting garbage.
LESS_GC := import gc; gc.set_threshold(500_000)
FREE_PORT := $(BIN)/python -c 'import socket, sys; \
	print(socket.create_server(("127.0.0.1", int(sys.argv[1]))).getsockname()[1])'

export DO_NOT_TRACK := 1
export DBT_SEND_ANONYMOUS_USAGE_STATS := false

.PHONY: demo example web test test-all pytest test-emitters benchmark screenshots
.PHONY: lint lint-python lint-web format format-web
.DELETE_ON_ERROR:

demo: web example
	@port=$$($(FREE_PORT) 5000 2>/dev/null || $(FREE_PORT) 0) && cd $(SHOP) && \
	printf '\nOpen http://127.0.0.1:%s and stop it with Ctrl+C.\n\n' $$port && \
	exec $(BIN)/lineal serve --port $$port

example: .venv/ready $(SHOP)/dbt/target/catalog.json
	for script in $(SHOP)/finance/*.sql; do $(BIN)/python $(SHOP)/run_sql.py $$script || exit; done
	$(BIN)/python $(SHOP)/simulate_runs.py
	$(BIN)/python $(SHOP)/simulate_queries.py
	cd $(SHOP) && $(BIN)/lineal scan . dbt/shop.duckdb
	cd $(SHOP) && for name in customer_value support_by_country; do \
		$(BIN)/lineal view create $$name views/$$name.sql --replace || exit; done
	$(BIN)/python $(SHOP)/simulate_incident.py
	cd $(SHOP) && $(BIN)/lineal trace daily_revenue.revenue
	cd $(SHOP) && $(BIN)/lineal impact raw.payments.amount_cents
	cd $(SHOP) && $(BIN)/lineal runs --top-level --limit 10
	cd $(SHOP) && $(BIN)/lineal usage fct_orders
	cd $(SHOP) && $(BIN)/lineal why daily_revenue.revenue
	@echo
	@echo "Go on with: source .venv/bin/activate && cd $(SHOP) && lineal --help"

test: MARKERS := not thorough
test test-all: lint pytest

pytest: web .venv/ready .venv-dbt/ready .venv-s3/ready
	$(BIN)/python -m compileall -q src
	PYTHONPATH=$(CURDIR)/tests/startup PYTHONDONTWRITEBYTECODE= \
		$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder -m '$(MARKERS)'

test-emitters: .venv/ready .venv-airflow/ready .venv-dagster/ready
	$(BIN)/pytest tests/emitters/slow

lint: lint-python lint-web

lint-python: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/ready format-web
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

screenshots: web example
	$(BIN)/python -m docs.screenshots

benchmark: web .venv/ready .venv-peers/ready .venv-parrant/ready
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks.run

# Vite needs Node.js 20.19, or 22.12 and later.
NODE_FITS := node -e 'const [a, b] = process.versions.node.split(".").map(Number); \
	process.exit(a > 22 || (a == 22 && b >= 12) || (a == 20 && b >= 19) ? 0 : 1)'
ifeq ($(shell command -v npm >/dev/null && $(NODE_FITS) && echo yes),yes)
web: $(APP)

lint-web: $(TYPES)
	cd web && npm run --silent lint

format-web: $(MODULES)
	cd web && npm run --silent format
else
web lint-web format-web:
	@echo "Skipping $@: it needs npm and Node.js 20.19, or 22.12 and later." >&2
	@test -z "$$LINEAL_NO_SKIPS"
endif

# Installing Lineal runs npm too, so the two take turns.
$(MODULES): web/package-lock.json | .venv/ready
	cd web && npm ci --include=dev
	touch $@

$(TYPES): $(MODULES) .venv/ready $(shell find src/lineal -name '*.py')
	$(BIN)/python -m lineal.server | (cd web && npm run --silent types)

# Folders are listed too, so that removing a file counts as a change.
WEB_FILES := $(filter-out $(TYPES),$(shell find web/src)) web/index.html web/vite.config.js
$(APP): $(MODULES) web/package.json $(WEB_FILES)
	cd web && npm run --silent build

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --constraint constraints.txt --editable ".[all,dev]"
	touch $@

# These programs pin libraries that Lineal uses too, so each has an environment of its own.
.venv-dbt/ready: tests/emitters/dbt-requirements.txt $(SHOP)/requirements.txt
	$(VENV)
	$(INSTALL) --requirement $<
	echo '$(LESS_GC)' > $$(echo .venv-dbt/lib/python*/site-packages)/less_gc.pth
	touch $@

.venv-airflow/ready .venv-dagster/ready: .venv-%/ready: tests/emitters/slow/%-requirements.txt
	$(VENV)
	$(INSTALL) --requirement $<
	touch $@

.venv-s3/ready: tests/s3-requirements.txt
	$(VENV)
	$(INSTALL) --requirement $<
	touch $@

.venv-peers/ready: benchmarks/requirements.txt
	$(VENV)
	$(INSTALL) --requirement $<
	touch $@

.venv-parrant/ready: benchmarks/parrant-requirements.txt
	$(VENV)
	$(INSTALL) --requirement $<
	touch $@

DBT_FILES := $(shell find $(addprefix $(SHOP)/dbt/,models macros seeds snapshots tests) -type f)
$(SHOP)/dbt/target/catalog.json: .venv-dbt/ready $(DBT_FILES) $(SHOP)/dbt/dbt_project.yml
	cd $(SHOP)/dbt && $(DBT) build --quiet --profiles-dir .
	cd $(SHOP)/dbt && $(DBT) docs generate --quiet --profiles-dir .
