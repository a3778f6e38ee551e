# The Python binding. Its tools, and the frameworks that it is tested with, are installed under target/.

PY := target/python
PY_BIN := $(PY)/venv/bin
PY_TOOLS := $(PY)/venv/installed
UV := $(PY)/uv/bin/uv
WHEEL = VIEW_IMAGE_COMPONENTS=target/components $(UV) build --quiet --wheel --no-create-gitignore \
	--no-build-isolation --python $(PY_BIN)/python bindings/python
PYTEST = $(PY_BIN)/python -m pytest --quiet

.PHONY: bench-python dist-python lint-python release-check-python test-python wheel-python

# Its options are for the main benchmark.
bench: $(if $(ARGS),,bench-python)
dist: dist-python
lint: lint-python
release-check: release-check-python
test-bindings: test-python

# The second wheel also holds the command. auditwheel tags it with the oldest glibc that it runs on.
dist-python: build components $(PY_TOOLS)
	rm -rf dist/view_image-*.whl $(PY)/platform
	$(WHEEL) --out-dir dist
	VIEW_IMAGE_COMMAND=target/release/view-image $(WHEEL) --out-dir $(PY)/platform
ifeq ($(shell uname),Linux)
	$(PY_BIN)/auditwheel repair --patcher none --wheel-dir dist $(PY)/platform/*.whl
else
	cp $(PY)/platform/*.whl dist
endif

wheel-python: components $(PY_TOOLS)
	$(WHEEL) --clear --out-dir $(PY)/wheel

test-python: build wheel-python
	$(UV) pip install --quiet --python $(PY_BIN)/python --reinstall --no-deps --no-cache $(PY)/wheel/*.whl
	$(PYTEST) bindings/python $(ARGS)

lint-python: $(PY_TOOLS)
	$(PY_BIN)/ruff format --no-cache --check bindings/python
	$(PY_BIN)/ruff check --no-cache bindings/python
	cd bindings/python && ../../$(PY_BIN)/mypy --cache-dir ../../$(PY)/mypy

release-check-python: dist-python
	$(PYTEST) --noconftest bindings/python/tests/release_check.py $(ARGS)

# On top of the peers' environment, since Stirrup holds Pillow back in the other.
bench-python: wheel-python $(PEERS_PYTHON)
	$(UV) run --quiet --no-project --no-cache --python $(PEERS)/venv/bin/python \
		--with $(PY)/wheel/*.whl bindings/python/bench.py tests/peers/pillow_peer.py

$(UV):
	python3 -m venv $(PY)/uv
	$(PY)/uv/bin/pip install --quiet --disable-pip-version-check uv==0.14.1

# Stirrup needs Python 3.12. Without micromamba, uv finds or downloads one.
$(PY_TOOLS): bindings/python/requirements.txt $(UV)
	[ -d $(PY)/conda ] || ! command -v micromamba >/dev/null || \
		micromamba create --quiet --yes --prefix "$$PWD/$(PY)/conda" --channel conda-forge python=3.12
	PATH="$$PWD/$(PY)/conda/bin:$$PATH" $(UV) venv --quiet --clear --python 3.12 $(@D)
	$(UV) pip install --quiet --python $(PY_BIN)/python --requirement bindings/python/requirements.txt
	touch $@
