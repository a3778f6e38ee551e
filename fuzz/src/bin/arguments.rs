//! Whatever a model sends as arguments, it gets a picture or is told what is wrong.
#![no_main]

use conversation::wit::CallState;
use view_image_fuzz::conversation::answer;

libfuzzer_sys::fuzz_target!(|arguments: &str| {
    let reply = answer("view_image", CallState::Arguments(arguments.to_owned()));
    assert!(!reply.parts.is_empty() && reply.shown <= 8, "{reply:?}");
    assert_eq!(reply.is_error, reply.shown == 0, "{reply:?}");
});
