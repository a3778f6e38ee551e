//! Checks what a component answers, since a decoder may have been taken over by its input.

use wasmtime::{bail, ensure};

use super::Answer;
use crate::bindings::types::{Options, Purpose};
use crate::{Fault, Picture, View};

/// Far above a message that lists twenty long paths.
const MAX_TEXT_BYTES: usize = 1 << 20;
/// Enough base64 to hold the header of any picture that has no metadata.
const HEADER_CHARS: usize = 4096;

/// What the decoders answered to `options`.
pub(super) fn answer(answer: &Answer, options: Option<&Options>) -> wasmtime::Result<()> {
    wording(answer)?;
    let view = match answer {
        Ok(view) => view,
        Err(error) => return fault(&error.kind),
    };
    let format = &view.source.format;
    ensure!(
        format.len() <= 16
            && format
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
        "the format's name is not a short word"
    );
    let is_guarded = options.is_some_and(|options| options.purpose == Some(Purpose::Guard));
    ensure!(
        is_guarded || !view.unchanged,
        "a view is unchanged, and so has no data"
    );
    let allowed = options.and_then(|options| options.budget?.pictures);
    ensure!(
        allowed.is_none_or(|allowed| view.pictures.len() <= allowed as usize),
        "there are more pictures than were allowed"
    );
    for shown in &view.pictures {
        text(&shown.label)?;
        ensure!(
            (1..=view.source.pages).contains(&shown.page.unwrap_or(1)),
            "a picture's page is not in the source"
        );
        picture(shown, view)?;
    }
    Ok(())
}

fn fault(fault: &Fault) -> wasmtime::Result<()> {
    match fault {
        Fault::NotAnImage(what)
        | Fault::UnsupportedFormat(what)
        | Fault::NeedsFullDecoders(what) => text(what),
        Fault::NotFound(_)
        | Fault::OutsideRoots(_)
        | Fault::IsDirectory(_)
        | Fault::NotAFile
        | Fault::InvalidPath
        | Fault::Unreadable => bail!("the decoders speak of paths, which they never see"),
        _ => Ok(()),
    }
}

pub(super) fn wording(answer: &Answer) -> wasmtime::Result<()> {
    let words = answer
        .as_ref()
        .map_or_else(|error| &error.message, |view| &view.text);
    text(words)
}

fn text(text: &str) -> wasmtime::Result<()> {
    ensure!(text.len() <= MAX_TEXT_BYTES, "the text is too long");
    ensure!(
        !text.contains(|char: char| char.is_control() && char != '\n'),
        "the text holds a control character"
    );
    Ok(())
}

fn picture(picture: &Picture, view: &View) -> wasmtime::Result<()> {
    let data = picture.data.as_bytes();
    if view.unchanged {
        let is_known =
            ["image/png", "image/jpeg", "image/webp", "image/gif"].contains(&&*picture.mime);
        ensure!(
            is_known && data.is_empty() && view.pictures.len() == 1,
            "an unchanged image has a false media type, or data"
        );
        return Ok(());
    }
    ensure!(
        base64_simd::STANDARD.check(data).is_ok(),
        "a picture is not base64"
    );
    let Some((mime, size)) = header(&data[..data.len().min(HEADER_CHARS)]).or_else(|| header(data))
    else {
        bail!("a picture is neither PNG nor JPEG");
    };
    ensure!(picture.mime == mime, "a picture's media type is false");
    ensure!(
        (picture.width as usize, picture.height as usize) == (size.width, size.height),
        "a picture's size is false"
    );

    let fits = |start: u32, length: u32, limit: u32| {
        length > 0 && start.checked_add(length).is_some_and(|end| end <= limit)
    };
    let Picture {
        region, content, ..
    } = picture;
    ensure!(
        fits(0, content.width, picture.width) && fits(0, content.height, picture.height),
        "a picture's content is not inside it"
    );
    // The pages of a range may differ in size, and `source` describes the first.
    let is_first_page = picture.page == view.pictures[0].page;
    let source = &view.source;
    ensure!(
        !is_first_page
            || fits(region.x, region.width, source.width)
                && fits(region.y, region.height, source.height),
        "a picture's region is not inside the source"
    );
    Ok(())
}

fn header(base64: &[u8]) -> Option<(&'static str, imagesize::ImageSize)> {
    let bytes = base64_simd::STANDARD.decode_to_vec(base64).ok()?;
    let mime = match imagesize::image_type(&bytes).ok()? {
        imagesize::ImageType::Png => "image/png",
        imagesize::ImageType::Jpeg => "image/jpeg",
        _ => return None,
    };
    Some((mime, imagesize::blob_size(&bytes).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Region, Size, Source};

    fn honest() -> View {
        let png_header = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\x40\0\0\0\x20\x08\x02\0\0\0";
        View {
            text: "\"a.png\": PNG".to_owned(),
            source: Source {
                format: "png".to_owned(),
                width: 128,
                height: 64,
                pages: 1,
            },
            unchanged: false,
            pictures: vec![Picture {
                label: "\"a.png\"".to_owned(),
                page: Some(1),
                mime: "image/png".to_owned(),
                width: 64,
                height: 32,
                tokens: 2,
                region: Region {
                    x: 0,
                    y: 0,
                    width: 128,
                    height: 64,
                },
                content: Size {
                    width: 64,
                    height: 32,
                },
                data: base64_simd::STANDARD.encode_to_string(png_header),
            }],
        }
    }

    #[test]
    fn an_honest_view_passes() {
        answer(&Ok(honest()), None).unwrap();
    }

    #[test]
    fn each_kind_of_lie_is_caught() {
        type Lie = fn(&mut View);
        let lies: [(Lie, &str); 10] = [
            (|view| view.unchanged = true, "unchanged"),
            (|view| view.text.push('\u{1b}'), "control character"),
            (|view| view.text = "a".repeat(2 << 20), "too long"),
            (|view| view.source.format.push('\n'), "short word"),
            (|view| view.pictures[0].data.push('!'), "not base64"),
            (
                |view| view.pictures[0].data = "AAAA".repeat(8),
                "neither PNG nor JPEG",
            ),
            (
                |view| view.pictures[0].mime = "image/jpeg".to_owned(),
                "media type",
            ),
            (|view| view.pictures[0].height = 33, "size is false"),
            (|view| view.pictures[0].content.width = 65, "content"),
            (|view| view.pictures[0].region.x = u32::MAX, "region"),
        ];
        for (lie, complaint) in lies {
            let mut view = honest();
            lie(&mut view);
            let error = answer(&Ok(view), None).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
