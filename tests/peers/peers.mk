# The benchmark's peers, the corpus test's reference decoder and the providers' SDKs, installed under target/.

PEERS := target/peers
PEERS_PYTHON := $(PEERS)/venv/installed
# Node looks for packages beside a script, so the scripts are copied to the packages.
PEERS_NODE := $(PEERS)/node_modules/installed $(addprefix $(PEERS)/,node-peer.js sharp-once.js biome.json tsconfig.json)

.PHONY: bench conformance lint-peers renderers

test: $(if $(VIEW_IMAGE_CORPUS),$(PEERS_PYTHON) renderers)

renderers:
	scripts/need chromium:chromium pdftoppm:poppler-utils

lint: lint-peers

# For options, see `make bench ARGS=--help`.
bench: build components $(PEERS_PYTHON) $(PEERS_NODE)
	cargo build $(HOST) --bin bench
	target/release/bench $(ARGS)

conformance: build $(PEERS_PYTHON)
	cargo test $(HOST) --test all conformance:: -- --ignored

lint-peers: $(PEERS_PYTHON) $(PEERS_NODE)
	$(PEERS)/venv/bin/ruff format --no-cache --check tests/peers
	$(PEERS)/venv/bin/ruff check --no-cache tests/peers
	$(PEERS)/venv/bin/mypy --config-file tests/peers/pyproject.toml --cache-dir $(PEERS)/mypy tests/peers
	cd $(PEERS) && node_modules/.bin/biome ci --error-on-warnings *.js && node_modules/.bin/tsc

$(PEERS_PYTHON): tests/peers/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

$(PEERS)/node_modules/installed: $(PEERS)/package.json $(PEERS)/package-lock.json
	cd $(PEERS) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(PEERS)/%: tests/peers/%
	mkdir -p $(@D)
	cp $< $@
