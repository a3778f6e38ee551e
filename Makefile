.POSIX:
.PHONY: build setup demo test lint

# The same profile and packages everywhere, so that wasmtime is compiled once.
HOST = --locked --release --workspace
GUEST = --locked --manifest-path guest/Cargo.toml --target-dir target/guest --workspace
WASM = scripts/with-wasm-toolchain

build: setup
	cargo build $(HOST) --bin view-image

setup:
	$(WASM)

demo: build
	target/release/view-image view --out target/demo docs/sample.png

test: setup
	$(WASM) cargo test $(GUEST)
	cargo test $(HOST)

lint: setup
	cargo fmt --all --check
	cd guest && cargo fmt --all --check
	cd guest && ../$(WASM) cargo clippy --locked --target-dir ../target/guest --workspace \
		--all-features --target wasm32-unknown-unknown -- -D warnings
	$(WASM) cargo clippy $(GUEST) --all-targets --all-features -- -D warnings
	cargo clippy $(HOST) --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc $(HOST) --no-deps

include tests/peers/peers.mk
include tests/legibility/legibility.mk
