PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# With it set, each of the tests' many processes would compile the whole project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run web test test-slow test-postgres lint lint-page peers wheel-check docs bench pins

run: $(INSTALLED)
	@$(BIN)/nepse-mitra run

web: $(INSTALLED)
	@$(BIN)/nepse-mitra web

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist worksteal -m 'not slow'

test-slow: $(INSTALLED)
	$(BIN)/pytest -n auto -m slow

# On a private server that the tests start. PostgreSQL must be installed, but need not be running.
TESTS ?= tests/store tests/scenarios tests/market/sync/test_backfill.py tests/messaging/queues/test_broadcasts.py \
	--ignore tests/scenarios/operator/test_manual.py --ignore tests/scenarios/test_streaming.py
test-postgres: $(INSTALLED)
	MITRA_TEST_DATABASE=postgres $(BIN)/pytest -n auto $(TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Biome and tsc, on the web chat's JavaScript and CSS. It needs `make peers`.
lint-page:
	npm run --silent lint

# Two emulators that others wrote, and the page's checkers. They need Node.js; without them their tests are skipped.
peers:
	npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	npm install --prefix tests/peers --no-package-lock --no-audit --no-fund --ignore-scripts

# Installs the wheel, with no pins, far from the checkout, and tries it on the demo market.
# It must hold all of the web chat's page.
wheel-check:
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(PYTHON) -m venv "$$scratch/venv"; "$$scratch/venv/bin/pip" install --quiet .; cd "$$scratch"; \
	diff -r "$(CURDIR)/bots/web/static" venv/lib/python*/site-packages/bots/web/static; \
	MITRA_HOME=. MITRA_MARKET=demo venv/bin/nepse-mitra ask '/price NABIL' | grep 'Nabil Bank'

docs: $(INSTALLED)
	$(BIN)/python -m tests.manual

# About an hour, on a machine that is doing nothing else. ROWS names some, or adds --quick.
bench: $(INSTALLED)
	@$(BIN)/pip install --quiet --constraint constraints.txt --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ROWS)

# Records the versions now installed as the ones that every checkout gets.
pins:
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.11")'
	@echo "Setting up .venv; the first time takes a minute or two."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
