//! Reads and edits an image part. Any dialect's is recognised anywhere, since agents pass on what
//! a tool gave them.

use shared::types::Detail;

use super::write;
use crate::json::{self, Json};
use crate::lift;
use crate::payload::{self, Payload};
use crate::rope::{Edits, Rope, rope};
use crate::wit::{Dialect, Piece};

pub struct ImagePart<'a> {
    pub json: Json<'a>,
    /// The string with its data. An image behind an address or a file id has none.
    pub data: Option<Json<'a>>,
    /// The dialect in which it is well formed.
    dialect: Option<Dialect>,
    /// The object and the key that give its type, unless a data URL does.
    type_field: Option<(Json<'a>, &'static str)>,
    detail: Option<Json<'a>>,
}

impl<'a> ImagePart<'a> {
    pub fn read(json: Json<'a>) -> Option<Self> {
        let typed = |dialect, object: Json<'a>, data, key| {
            let data = object.get(data).filter(|data| data.is_string());
            Self {
                json,
                // With no string, the part itself stands in, and is found not to be base64.
                data: data.or(Some(json)),
                dialect: Some(dialect),
                type_field: Some((object, key)),
                detail: None,
            }
        };
        let linked = |dialect, url: Option<Json<'a>>, detail| Self {
            json,
            data: url.filter(|url| url.is_string() && !payload::is_address(url.escaped())),
            dialect,
            type_field: None,
            detail,
        };
        // Gemini and MCP carry sound and documents in the same shape.
        let if_image = |part: Self| {
            let (object, key) = part.type_field?;
            let data = part.data.filter(|data| data.is_string());
            let looks_like_one = || data.is_some_and(|data| lift::opens_image(data.escaped()));
            (object.text(key).starts_with("image/") || looks_like_one()).then_some(part)
        };

        match &*json.text("type") {
            kind @ ("image_url" | "input_image" | "computer_screenshot") => {
                let url = json.get("image_url");
                Some(match url.filter(|url| url.is_object()) {
                    Some(object) => linked(
                        (kind == "image_url").then_some(Dialect::OpenaiChat),
                        object.get("url"),
                        object.get("detail"),
                    ),
                    None => linked(
                        (kind != "image_url").then_some(Dialect::OpenaiResponses),
                        url,
                        json.get("detail"),
                    ),
                })
            }
            "image" => match json.get("source") {
                Some(source) if source.text("type") == "base64" => {
                    Some(typed(Dialect::Anthropic, source, "data", "media_type"))
                }
                Some(source) => Some(linked(None, source.get("url"), None)),
                None => {
                    (json.member("data")).map(|_| typed(Dialect::Mcp, json, "data", "mimeType"))
                }
            },
            "resource" => {
                let resource = json.get("resource")?;
                resource.get("blob")?;
                if_image(typed(Dialect::Mcp, resource, "blob", "mimeType"))
            }
            "" => json.members().find_map(|(key, value)| match key.escaped() {
                "image" => Some(match value.get("source")?.get("bytes") {
                    Some(bytes) => Self {
                        data: Some(bytes),
                        ..typed(Dialect::Bedrock, value, "", "format")
                    },
                    None => linked(None, None, None),
                }),
                "inlineData" | "inline_data" => if_image(typed(
                    Dialect::Gemini,
                    value,
                    "data",
                    gemini_type_key(value),
                )),
                "fileData" | "file_data" => (value.text(gemini_type_key(value)))
                    .starts_with("image/")
                    .then(|| linked(None, None, None)),
                _ => None,
            }),
            _ => None,
        }
    }

    /// An element of Ollama's `images`.
    pub fn bare(json: Json<'a>) -> Self {
        Self {
            json,
            data: Some(json),
            dialect: Some(Dialect::Ollama),
            type_field: None,
            detail: None,
        }
    }

    /// The level that it says, or will say once it is written anew for `dialect`.
    pub fn detail_in(&self, dialect: Dialect) -> Option<Detail> {
        let said = self
            .detail
            .and_then(|detail| write::detail_named(&detail.string()?));
        said.or((self.dialect != Some(dialect)).then_some(Detail::High))
    }

    /// Whether it already says all that [`Self::rewritten`] would.
    pub fn is_right(
        &self,
        dialect: Dialect,
        payload: &Payload,
        mime: &str,
        detail: Option<Detail>,
    ) -> bool {
        let has_type =
            |(object, key): (Json, _)| object.text(key) == write::type_name(dialect, mime);
        self.dialect == Some(dialect)
            && !payload.base64.was_repaired
            && payload.prefix == write::data_prefix(dialect, mime)
            && self.type_field.is_none_or(has_type)
            && self.detail_in(dialect) == detail
    }

    /// The part with this image in it, and with its other fields if it is of this dialect.
    pub fn rewritten(
        &self,
        dialect: Dialect,
        mime: &str,
        data: Piece,
        detail: Option<Detail>,
    ) -> Rope {
        let old = self.data.filter(|data| data.is_string());
        let Some(old) = old.filter(|_| self.dialect == Some(dialect)) else {
            let part = write::image(dialect, mime, data, detail.unwrap_or(Detail::High));
            return self.with_cache_marks(part);
        };
        let mut edits = Edits::default();
        edits.replace(old.inside(), rope![write::data_prefix(dialect, mime), data]);
        if let Some((object, key)) = self.type_field {
            edits.set(object, key, json::string(write::type_name(dialect, mime)));
        }
        if let Some((old, detail)) = self.detail.zip(detail) {
            edits.replace(old.range(), json::string(write::detail_name(detail)));
        }
        edits.apply(self.json.range())
    }

    /// Gives this part's cache marks to the object that replaces it.
    pub fn with_cache_marks(&self, mut part: Rope) -> Rope {
        for key in ["cache_control", "prompt_cache_breakpoint"] {
            if let (Some(mark), Some(Piece::Text(end))) = (self.json.get(key), part.0.last_mut())
                && end.ends_with('}')
            {
                end.pop();
                part.push(format!(",\"{key}\":{}}}", mark.raw()));
            }
        }
        part
    }
}

fn gemini_type_key(blob: Json) -> &'static str {
    blob.member("mime_type").map_or("mimeType", |_| "mime_type")
}
