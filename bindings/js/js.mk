# The JavaScript binding. Its manifest is at the root, where `npm install git+URL` looks for it.

JS := bindings/js
JS_OUT := target/js
JS_TOOLS := $(JS)/node_modules/installed
# Xpert runs older versions of LangChain, so its tests have packages of their own.
XPERT_TOOLS := $(JS)/tests/xpert/node_modules/installed
# Set this to use components that are built already.
JS_COMPONENTS = $(abspath $(or $(VIEW_IMAGE_COMPONENTS),target/components))
NODE_TEST = node --test --test-reporter=spec

.PHONY: bench-js build-js demo-worker dist-js install-js lint-js pack-js release-check-js test-js

# Its options are for the main benchmark.
bench: $(if $(ARGS),,bench-js)
dist: dist-js
lint: lint-js
release-check: release-check-js
test-bindings: test-js

build-js: $(if $(VIEW_IMAGE_COMPONENTS),,components) $(JS_TOOLS)
	cd $(JS) && node build/transpile.js $(JS_COMPONENTS)
	cd $(JS) && rm -rf dist && node_modules/.bin/tsc
	cd $(JS) && cp -R src/generated dist && rm dist/generated/core-files.ts dist/generated/version.ts

pack-js: build-js
	node $(JS)/build/pack.js $(JS_OUT)

dist-js: pack-js
	mkdir -p dist
	cp $(JS_OUT)/*.tgz dist

# The tests and the benchmark use the packages as they are shipped.
install-js: pack-js
	rm -rf $(JS)/node_modules/view-image
	cp -R $(JS_OUT)/view-image $(JS)/node_modules

test-js: build install-js $(XPERT_TOOLS)
	rm -rf $(JS)/tests/xpert/node_modules/view-image-xpert
	cp -R $(JS_OUT)/view-image-xpert $(JS)/tests/xpert/node_modules
	$(NODE_TEST) $(JS)/tests/*.test.js $(JS)/tests/xpert/*.test.js

lint-js: install-js
	cd $(JS) && node_modules/.bin/biome ci --error-on-warnings
	$(JS)/node_modules/.bin/biome ci --error-on-warnings --config-path $(JS) examples/worker
	cd $(JS) && node_modules/.bin/tsc --project tsconfig.users.json

release-check-js: dist-js
	$(NODE_TEST) $(JS)/tests/release-check.js

bench-js: install-js
	node $(JS)/bench/index.js

demo-worker: install-js
	node $(JS)/build/serve-worker.js examples/worker/index.js 8080

# Under `npm install git+URL`, the outer npm's settings would say to ignore the lock file.
$(JS_TOOLS) $(XPERT_TOOLS): %/node_modules/installed: %/package.json %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund --include=dev --package-lock
	touch $@
