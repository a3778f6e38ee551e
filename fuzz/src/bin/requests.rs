//! A request is refused, or comes back as JSON that a second pass leaves alone.
#![no_main]

use serde_json::Value;
use view_image_fuzz::conversation::{DIALECTS, prepare, settings};

libfuzzer_sys::fuzz_target!(|request: &str| {
    for dialect in DIALECTS {
        let settings = settings(dialect, request);
        let Some(body) = prepare(&settings, request) else {
            continue;
        };
        // The guard passes on lone surrogates and huge numbers, which this parser refuses.
        if serde_json::from_str::<Value>(request).is_ok() {
            serde_json::from_str::<Value>(&body).expect(&body);
        }
        assert_eq!(prepare(&settings, &body), Some(body), "{dialect:?}");
    }
});
