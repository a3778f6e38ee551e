.POSIX:
.PHONY: build setup components demo test test-bindings soak lint

# The same profile and packages everywhere, so that wasmtime is compiled once.
HOST = --locked --release --workspace
GUEST = --locked --manifest-path guest/Cargo.toml --target-dir target/guest --workspace
BUILDER = --locked --profile builder --package view-image-builder --features artifacts
WASM = wasm32-unknown-unknown

build: setup
	cargo build $(HOST) --bin view-image

setup:
	[ -d "$$(rustc --print target-libdir --target $(WASM))" ] || rustup target add $(WASM)

# In a profile of its own, so that it neither compiles wasmtime nor waits for a build that does.
components: setup
	cargo run $(BUILDER) --quiet -- target/components

demo: build
	target/release/view-image view --out target/demo docs/sample.png

test: setup
	cargo test $(GUEST)
	cargo test $(BUILDER) --test artifacts
	cargo test $(HOST)

soak: setup
	SOAK_CALLS=100000 cargo test $(HOST) --test load -- --nocapture

lint: setup
	scripts/check-dependencies
	cargo fmt --all --check
	cd guest && cargo fmt --all --check
	cd guest && cargo clippy --locked --target-dir ../target/guest --workspace \
		--all-features --target $(WASM) -- -D warnings
	cd examples/chart && cargo fmt --check
	cargo clippy --locked --manifest-path examples/chart/Cargo.toml --target-dir target/guest \
		--target $(WASM) -- -D warnings
	cargo clippy $(GUEST) --all-targets --all-features -- -D warnings
	cargo clippy $(HOST) --all-targets -- -D warnings
	cargo clippy $(BUILDER) --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc $(HOST) --no-deps

# The included files add to these.
.PHONY: dist release-check
test-bindings dist release-check:

include fuzz/fuzz.mk
include bindings/js/js.mk
include release/release.mk
include tests/peers/peers.mk
include tests/legibility/legibility.mk
include bindings/python/python.mk
