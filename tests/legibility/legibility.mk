.PHONY: legibility before-after lint-legibility

lint: lint-legibility

# `make legibility ARGS="phone page-3000"` measures only those pages.
legibility: build $(PEERS_PYTHON)
	scripts/need chromium:chromium tesseract:tesseract-ocr
	$(PEERS)/venv/bin/python -B tests/legibility/measure.py target/release/view-image target/legibility $(ARGS)

before-after: build $(PEERS_PYTHON)
	scripts/need chromium:chromium
	$(PEERS)/venv/bin/python -B tests/legibility/before_after.py target/release/view-image target/legibility docs/before-after.png

lint-legibility: $(PEERS_PYTHON)
	$(PEERS)/venv/bin/ruff format --no-cache --config tests/peers/pyproject.toml --check tests/legibility
	$(PEERS)/venv/bin/ruff check --no-cache --config tests/peers/pyproject.toml tests/legibility
	$(PEERS)/venv/bin/mypy --config-file tests/peers/pyproject.toml --cache-dir $(PEERS)/mypy tests/legibility
