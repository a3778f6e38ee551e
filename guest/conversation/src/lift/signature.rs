//! Tells the base64 of a raster image by its ends, without decoding any pixel.
//!
//! SVG and PDF are left out: in a tool's text they are source code and documents.

use memchr::memmem;

/// Whether a file that starts with `head` is an image.
pub fn is_image(head: &[u8]) -> bool {
    let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let marks: [&[u8]; 8] = [
        b"\x89PNG",
        b"\xff\xd8\xff",
        b"GIF8",
        b"II*\0",
        b"MM\0*",
        b"qoif",
        b"\0\0\x01\0",
        b"\0\0\0\x0cJXL ",
    ];
    let brands = [b"avif", b"avis", b"heic", b"heix", b"mif1"];
    marks.iter().any(|mark| has(0, mark))
        || has(0, b"RIFF") && has(8, b"WEBP")
        || has(0, b"BM") && has(6, &[0; 4])
        || has(4, b"ftyp") && brands.iter().any(|brand| has(8, *brand))
}

const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";
const JPEG_END: &[u8] = b"\xff\xd9";
const JPEG_SCAN: &[u8] = b"\xff\xda";

/// The length that the file gives itself, in the formats that do.
fn stated_length(file: &[u8]) -> Option<usize> {
    let number = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    match file {
        [b'R', ..] => number(4)?.checked_add(8),
        [b'B', ..] => number(2),
        _ => None,
    }
}

/// Whether the file ends exactly where its format says.
pub fn ends_here(file: &[u8]) -> bool {
    match file {
        [0x89, ..] => file.ends_with(PNG_END),
        [0xff, ..] => file.ends_with(JPEG_END),
        [b'G', ..] => file.ends_with(b"\0;"),
        _ => stated_length(file) == Some(file.len()),
    }
}

/// Whether the file stops early. The decoders would show what there is of it, but in a tool's text
/// that is a line which was cut off, and no image that the tool meant to return.
pub fn is_cut_off(file: &[u8]) -> bool {
    match file {
        [0x89, ..] => memmem::rfind(file, PNG_END).is_none(),
        // A thumbnail near the start has an end of its own, and a video may follow the picture.
        [0xff, ..] => {
            !ends_here(file)
                && memmem::rfind(file, JPEG_END) < memmem::rfind(file, JPEG_SCAN)
                && memmem::find(file, b"ftyp").is_none()
        }
        [b'G', ..] => memmem::rfind(&file[file.len().saturating_sub(64)..], b"\0;").is_none(),
        _ => stated_length(file).is_some_and(|length| length > file.len()),
    }
}
