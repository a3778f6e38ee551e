//! Another tool's output is answered, and only an image is ever taken out of it.
#![no_main]

use conversation::wit::{CallState, Part};
use view_image_fuzz::conversation::answer;

libfuzzer_sys::fuzz_target!(|output: &str| {
    let reply = answer("browser", CallState::Output(output.to_owned()));
    if reply.shown + reply.failed == 0 && !output.trim().is_empty() {
        assert!(
            matches!(&reply.parts[..], [Part::Text(text)] if text == output),
            "{reply:?}"
        );
    }
});
