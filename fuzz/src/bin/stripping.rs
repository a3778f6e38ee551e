//! However a PNG or JPEG is laid out, its picture holds no metadata and is itself sound.
#![no_main]

use images::Image;
use view_image_fuzz::image::{guarded, render};
use view_image_fuzz::png_checksums;

/// It is added after the mutation, which could otherwise copy it into the pixels.
const SECRET: &[u8; 16] = b"51.5007N 0.1246W";

fn with_secrets(file: &[u8]) -> Option<Vec<u8>> {
    if file.starts_with(b"\x89PNG") {
        let (header, rest) = file.split_at_checked(33)?;
        let mut file = [header, b"\0\0\0\x12tEXta\0", SECRET, &[0; 4], rest, SECRET].concat();
        png_checksums::mend(&mut file);
        Some(file)
    } else {
        let rest = file.strip_prefix(b"\xff\xd8")?;
        Some([b"\xff\xd8\xff\xfe\0\x12", &SECRET[..], rest, SECRET].concat())
    }
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let view =
        with_secrets(file).and_then(|file| render(Image::Bytes(file), Default::default()).ok());
    for picture in view.into_iter().flat_map(|view| view.pictures) {
        let sent = base64_simd::STANDARD.decode_to_vec(picture.data).unwrap();
        assert_eq!(memchr::memmem::find(&sent, SECRET), None);
        match render(Image::Bytes(sent), guarded()) {
            Ok(again) => assert!(again.unchanged, "{}", again.text),
            // Padding and enlarging can pass the small limit.
            Err(error) => assert!(
                matches!(error.kind, shared::types::Fault::TooManyPixels(_)),
                "{error:?}"
            ),
        }
    }
});
