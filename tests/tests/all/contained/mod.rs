//! What `docs/threat-model.md` promises of hostile paths, files and decoders.

mod confinement;
mod decoders;
mod limits;
mod memory;

use view_image::{Engine, Limits, Sandbox};

const MIB: u64 = 1 << 20;

fn capped(engine: &Engine, memory_bytes: u64) -> Sandbox {
    let limits = Limits {
        memory_bytes,
        ..Limits::default()
    };
    engine.sandbox().limits(limits).build().unwrap()
}
