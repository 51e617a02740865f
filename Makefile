# Needs Python 3.11 or later. Each target sets up what else it needs: see docs/development.md.
PYTHON ?= python3
PYTEST_ARGS ?= -n 2 --dist worksteal
COMPOSE ?= docker compose

BIN := .venv/bin
LOWEST := .venv/lowest
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
STACK := $(BIN)/python deploy/stack
APT_GET := DEBIAN_FRONTEND=noninteractive apt-get -qq

.PHONY: demo test test-quick test-lowest lint lock check-deploy test-tools test-data

demo: .venv/runtime-installed
	@$(BIN)/pnr demo

test: test-tools
	$(BIN)/pytest $(PYTEST_ARGS)

test-quick: test-data
	TEST_SERVERS=none TEST_QUICK=true $(BIN)/pytest $(PYTEST_ARGS)

# Every dependency at its lower bound, in an environment of its own. Test tools are the newest.
test-lowest: test-data
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile pyproject.toml --extra meaning --resolution lowest-direct --quiet \
		--python $(LOWEST) --output-file $(LOWEST)/versions.txt
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(LOWEST) \
		--constraint $(LOWEST)/versions.txt --editable '.[dev]'
	TEST_SERVERS=none TEST_LOWEST=true $(LOWEST)/bin/pytest $(PYTEST_ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy deploy/stack deploy/local_stack
	$(BIN)/lint-imports

# Keeps the versions that still fit. LOCK_ARGS=--upgrade takes the newest.
lock: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock $(LOCK_ARGS)

check-deploy:
	PNR_TOKEN=unused $(COMPOSE) --profile monitoring --profile archive config --quiet
	promtool check config deploy/prometheus.yml
	promtool test rules tests/deploy/alerts.test.yml

# Outside CI, the tests that need kcat, Chromium or MinIO are skipped if these cannot be installed.
# Debian 12 has no Valkey. Without it, its tests run on Redis.
test-tools: test-data
	$(STACK) install kafka redis-server openssl
	$(STACK) install kcat chromium minio || test "$$CI" != true
	$(STACK) install valkey-server || true

test-data: .venv/dev-installed
	@test -e /usr/share/wordnet/data.noun \
		|| { test "$$(id -u)" = 0 && $(APT_GET) update && $(APT_GET) install -y wordnet-base >/dev/null; } \
		|| $(BIN)/pnr wordnet
	$(BIN)/pnr model fetch

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("PNR needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

# As constraints, the lock fixes versions but adds no package, so the demo installs no test tool.
.venv/runtime-installed: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing PNR into .venv ..." >&2
	@$(INSTALL) --constraint requirements.lock --editable .
	@touch $@

.venv/dev-installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --constraint requirements.lock --editable '.[dev]'
	@touch $@ .venv/runtime-installed
