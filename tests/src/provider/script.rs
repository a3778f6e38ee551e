//! Makes up conversations from a seed, with the images that real tools return.

use std::sync::LazyLock;

use fastrand::Rng;
use image::{DynamicImage, ImageFormat};

use super::{Image, Item, Role, Turn};
use crate::fixtures::{Metadata, gif, png, save, scene, webp};

/// An image part that holds `file` and claims to be of the type `image/{format}`.
pub fn image(format: &str, file: &[u8]) -> Image {
    Image {
        mime: Some(format!("image/{format}")),
        data: base64_simd::STANDARD.encode_to_string(file),
    }
}

/// Images that can be shown, though most providers refuse most of them as they are.
pub static SOUND: LazyLock<Vec<Image>> = LazyLock::new(|| {
    let card = scene::card(96, 64);
    let frame = |colour| {
        (
            DynamicImage::from(scene::flat(48, 48, colour)).into_rgba8(),
            (0, 0),
        )
    };
    vec![
        image("png", &png::plain(card.clone())),
        image("jpeg", &save(card.clone(), ImageFormat::Jpeg)),
        image("jpeg", &png::plain(scene::card(64, 48))),
        image("bmp", &save(card.clone(), ImageFormat::Bmp)),
        image("webp", &webp::lossless(card.clone(), &Metadata::default())),
        image("png", &png::encode(card, &Metadata::oriented(6))),
        image(
            "gif",
            &gif::animated(&[frame([200, 0, 0]), frame([0, 0, 200])]),
        ),
        image("png", &png::plain(scene::text_on_clear(64, 48, 1, &[0]))),
        image("png", &png::plain(scene::card(16, 14))),
        image("png", &png::plain(scene::card(1093, 5))),
        image("png", &png::plain(scene::flat(2560, 200, [9, 90, 200]))),
        image("png", &png::plain(scene::flat(100, 9000, [9, 200, 90]))),
    ]
});

/// Image parts of which little or nothing can be saved.
pub static BROKEN: LazyLock<Vec<Image>> = LazyLock::new(|| {
    let whole = png::plain(scene::noise(64, 64));
    vec![
        image("png", b""),
        image("png", &whole[..whole.len() / 2]),
        image("png", &[&whole[..8], &whole[100..2100]].concat()),
        image("jpeg", b"<!DOCTYPE html><html><body>Sign in</body></html>"),
        Image {
            mime: None,
            data: "!!!".to_owned(),
        },
    ]
});

/// The turns of one conversation.
pub struct Script {
    random: Rng,
    serial: usize,
    /// Each piece of text so far that must reach the model, in order.
    pub kept: Vec<String>,
    /// How many images there were so far, as parts or in text.
    pub images: usize,
    /// How many of them can be shown.
    pub sound_images: usize,
}

impl Script {
    /// The same seed gives the same turns.
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            serial: 0,
            kept: Vec::new(),
            images: 0,
            sound_images: 0,
        }
    }

    /// A user's message.
    pub fn user(&mut self) -> Turn {
        let mut items = vec![Item::Text(self.words())];
        match self.random.u8(..6) {
            0 | 1 => items.insert(0, self.image_part()),
            2 => {
                self.images += 1;
                items.push(Item::Link(format!(
                    "https://example.com/{}.png",
                    self.serial
                )));
            }
            _ => {}
        }
        Turn {
            role: Role::User,
            items,
        }
    }

    /// The model's turn, whose reasoning has this signature, and the turn that answers it.
    pub fn step(&mut self, signature: String) -> [Turn; 2] {
        let mut items = vec![Item::Reasoning(signature), Item::Text(self.words())];
        let ids: Vec<_> = (0..self.random.usize(..4))
            .map(|call| format!("call_{}_{call}", self.serial))
            .collect();
        items.extend(ids.iter().cloned().map(Item::Call));
        let answer = if ids.is_empty() {
            self.user()
        } else {
            Turn {
                role: Role::Tool,
                items: ids.into_iter().map(|id| self.result(id)).collect(),
            }
        };
        [
            Turn {
                role: Role::Assistant,
                items,
            },
            answer,
        ]
    }

    fn result(&mut self, id: String) -> Item {
        let items = match self.random.u8(..10) {
            0 => vec![Item::Text(self.words())],
            1 => vec![self.image_part()],
            2..=4 => vec![
                Item::Text(self.words()),
                self.image_part(),
                self.image_part(),
            ],
            5 => vec![Item::Text(self.no_image())],
            _ => vec![Item::Text(self.image_in_text())],
        };
        Item::Result {
            id,
            is_error: self.random.u8(..8) == 0,
            items,
        }
    }

    fn words(&mut self) -> String {
        self.serial += 1;
        self.keep(format!("wörds 写真 #{};", self.serial))
    }

    fn keep(&mut self, text: String) -> String {
        self.kept.push(text.clone());
        text
    }

    fn image_part(&mut self) -> Item {
        if self.random.u8(..6) > 0 {
            return Item::Image(self.sound_image().clone());
        }
        self.images += 1;
        Item::Image(self.random.choice(BROKEN.iter()).unwrap().clone())
    }

    fn sound_image(&mut self) -> &'static Image {
        self.images += 1;
        self.sound_images += 1;
        self.random.choice(SOUND.iter()).unwrap()
    }

    fn image_in_text(&mut self) -> String {
        let Image { mime, data } = self.sound_image();
        let mime = mime.as_deref().unwrap();
        match self.random.u8(..6) {
            0 => data.clone(),
            1 => data.replace('+', "-").replace('/', "_").replace('=', ""),
            2 => {
                let lines = data.as_bytes().chunks(76).map(String::from_utf8_lossy);
                lines.collect::<Vec<_>>().join("\n")
            }
            3 => format!(
                "{} data:{mime};base64,{data} {}",
                self.words(),
                self.words()
            ),
            4 => format!("{{'note': '{}', 'screenshot': '{data}'}}", self.words()),
            _ => format!(
                r#"[{{"type":"text","text":"{}"}},{{"type":"image","data":"{data}","mimeType":"{mime}"}}]"#,
                self.words()
            ),
        }
    }

    /// Text that only looks as if it held a picture for the model.
    fn no_image(&mut self) -> String {
        let text = if self.random.bool() {
            image("", &[b"PK\x03\x04".as_slice(), &[7; 300]].concat()).data
        } else {
            format!(
                ".logo {{ background: url(data:image/png;base64,{}); }}",
                SOUND[8].data
            )
        };
        self.keep(text)
    }
}
