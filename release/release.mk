# The artifacts and the crate, and the checks that are too slow for CI.

ARTIFACTS = view-image.wasm view-image-core.wasm view-image-lite.wasm view-image-http.wasm
TOOLS = target/tools
# These run a few times, so only the compiler inside wasmtime is optimised.
INSTALL_TOOL = cargo install --locked --no-default-features --root $(TOOLS) \
	--target-dir $(TOOLS)/build --config profile.release.opt-level=0

.PHONY: dist-artifacts dist-crate release-check-crate release-check-git release-check-tools

dist: dist-artifacts dist-crate
# Packing fails when the crate outgrows the registry's limit.
test: dist-crate
release-check: release-check-crate release-check-git release-check-tools

dist-artifacts: components
	mkdir -p dist
	cd target/components && cp $(ARTIFACTS) THIRD-PARTY-LICENSES.txt ../../dist

dist-crate: components
	release/package-crate

release-check-crate: dist-crate
	release/check-install crate

release-check-git: setup
	release/check-install git

release-check-tools: dist-artifacts $(TOOLS)/bin/wasmtime $(TOOLS)/bin/wac
	scripts/need curl:curl
	PATH="$$PWD/$(TOOLS)/bin:$$PATH" release/check-tools

$(TOOLS)/bin/wasmtime:
	$(INSTALL_TOOL) wasmtime-cli@48.0.8 \
		--features run,serve,component-model-async,cranelift,parallel-compilation,pooling-allocator \
		--config profile.release.package.cranelift-codegen.opt-level=1 \
		--config profile.release.package.regalloc2.opt-level=1

$(TOOLS)/bin/wac:
	$(INSTALL_TOOL) wac-cli@0.12.0 --features wit
