# Long runs of the mutation tests and the fuzzers. CI runs only the short ones, in `make test`.

FUZZ_TARGETS = $(basename $(notdir $(wildcard fuzz/src/bin/*.rs)))
FUZZ_SECONDS = 60
CARGO_FUZZ = target/tools/bin/cargo-fuzz
# Sanitizers need nightly Rust. Without `cfg(fuzzing)`, libraries check what they check in the product.
FUZZ_BUILD = --release --sanitizer none --no-cfg-fuzzing --target-dir target/fuzz

.PHONY: fuzz fuzz-seeds lint-fuzz mutate

mutate: setup
	MUTATIONS=3000 cargo test $(HOST) --test all mutated:: -- --nocapture

# The corpus grows from run to run. An input that fails is saved in fuzz/artifacts.
fuzz: fuzz-seeds $(CARGO_FUZZ)
	for target in $(FUZZ_TARGETS); do \
		$(CARGO_FUZZ) run $(FUZZ_BUILD) $$target target/fuzz/corpus/$$target -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=30 -verbosity=0 -print_funcs=0 -print_final_stats=1 || exit; \
	done

fuzz-seeds: setup
	cargo build $(HOST) --bin seeds
	target/release/seeds target/fuzz/corpus

$(CARGO_FUZZ):
	cargo install --locked --debug --root target/tools cargo-fuzz@0.13.2

lint: lint-fuzz

lint-fuzz: setup
	cd fuzz && cargo fmt --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target/guest \
		--no-default-features -- -D warnings
