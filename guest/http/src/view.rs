//! `POST /view`: the body is an image file, and the answer is one element of the command's JSON.

use serde_json::{Value, json};
use shared::types::{Budget, Detail, Fault, Options, Picture, Region, View};

use crate::body;
use crate::query::Query;
use crate::refusal::Refusal;
use crate::response::Response;
use crate::view_image::tool::images::{self, Image};
use crate::wasi::http::types::IncomingRequest;

/// The pictures of a view, as base64.
const PICTURE_BYTES: u64 = 16 << 20;

pub fn serve(request: &IncomingRequest, mut query: Query) -> Result<Response, Refusal> {
    let name = query.text("name")?;
    let element = json!({"path": name});
    Ok(match view(request, name.as_deref(), query) {
        Ok(view) => Response::json(200, with_view(element, view)),
        Err(refusal) => refusal.added_to(element),
    })
}

fn view(request: &IncomingRequest, name: Option<&str>, query: Query) -> Result<View, Refusal> {
    let mut options = options(query)?;
    check_options(&options)?;
    let (bytes, mut room) = body::read(request)?;
    room.keep(PICTURE_BYTES);
    options.limits = Some(room.for_decoders(bytes.len())?);
    Ok(images::render(name, &Image::Bytes(bytes), Some(&options))?)
}

/// Asks the decoders, which look at the options before the bytes.
///
/// This also has them load their tables while their memory is empty. Above a file, those would keep
/// its room from joining the rest once it is freed.
pub fn check_options(options: &Options) -> Result<(), Refusal> {
    match images::render(None, &Image::Bytes(Vec::new()), Some(options)) {
        Err(error) if error.kind == Fault::InvalidOptions => Err(Refusal::invalid_options(
            error.message.trim_start_matches("Image: "),
        )),
        _ => Ok(()),
    }
}

fn options(mut query: Query) -> Result<Options, Refusal> {
    let base = query.options()?;
    let pages = query.get("page", "a number from 1, or a range such as 2-5", pages)?;
    let max_bytes: Option<u64> = query.number("max-bytes")?;
    let options = Options {
        scale_percent: query.number("scale-percent")?,
        region: query.get("region", "four whole numbers, X,Y,W,H", region)?,
        page: pages.map(|(first, _)| first),
        last_page: pages.and_then(|(_, last)| last),
        detail: query.get("detail", "low, high or original", detail)?,
        budget: Some(Budget {
            pictures: query.number("max-pictures")?,
            tokens: query.number("max-tokens")?,
            bytes: max_bytes.map(|bytes| bytes.min(PICTURE_BYTES / 4 * 3)),
        }),
        ..base
    };
    query.finish()?;
    Ok(options)
}

fn numbers(text: &str, separator: char) -> Option<Vec<u32>> {
    let parts = text.split(separator);
    parts.map(|part| part.trim().parse().ok()).collect()
}

fn pages(text: &str) -> Option<(u32, Option<u32>)> {
    match numbers(text, '-')?[..] {
        [page @ 1..=u32::MAX] => Some((page, None)),
        [first @ 1..=u32::MAX, last] => Some((first, Some(last))),
        _ => None,
    }
}

fn region(text: &str) -> Option<Region> {
    let [x, y, width, height] = numbers(text, ',')?.try_into().ok()?;
    Some(Region {
        x,
        y,
        width,
        height,
    })
}

fn detail(text: &str) -> Option<Detail> {
    match text {
        "low" => Some(Detail::Low),
        "high" => Some(Detail::High),
        "original" => Some(Detail::Original),
        _ => None,
    }
}

fn with_view(mut element: Value, view: View) -> Value {
    let source = view.source;
    element["text"] = view.text.into();
    element["source"] = json!({
        "format": source.format, "width": source.width, "height": source.height, "pages": source.pages,
    });
    element["pictures"] = view.pictures.into_iter().map(picture).collect();
    element
}

fn picture(picture: Picture) -> Value {
    let (region, content) = (picture.region, picture.content);
    let mut value = json!({
        "label": picture.label,
        "mime": picture.mime,
        "width": picture.width,
        "height": picture.height,
        "tokens": picture.tokens,
        "page": picture.page,
        "region": {"x": region.x, "y": region.y, "width": region.width, "height": region.height},
        "content": {"width": content.width, "height": content.height},
    });
    // `json!` would copy it.
    value["data"] = picture.data.into();
    value
}
