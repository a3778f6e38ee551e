//! The reasons for which a request is refused.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use view_image::Dialect;

use super::read::{self, Image, Item, Role, Turn};
use super::{Provider, pixels};

/// Above this many images, Claude takes no side over [`MANY_IMAGES_SIDE`].
const MANY_IMAGES: usize = 20;
const MANY_IMAGES_SIDE: u32 = 2000;

impl Provider {
    /// The request's turns, or why it is refused.
    pub fn accept(&self, body: &str) -> Result<Vec<Turn>> {
        ensure!(
            body.len() <= self.max_request_bytes,
            "the request has {} bytes",
            body.len()
        );
        let request: Value = serde_json::from_str(body)?;
        let turns = read::turns(self.dialect, &request)?;
        ensure!(!turns.is_empty(), "there is no message");

        let is_image = |item: &&Item| matches!(item, Item::Image(_) | Item::Link(_));
        let count = read::leaves(&turns).filter(is_image).count();
        ensure!(count <= self.max_images, "too many images: {count}");
        for image in read::images(&turns) {
            self.check_image(image, count)?;
        }
        self.check_order(&turns)?;
        for (at, turn) in turns.iter().enumerate() {
            self.check_places(turn)
                .with_context(|| format!("message {at}"))?;
        }
        if self.binds_reasoning {
            check_reasoning(&turns, read::history(self.dialect, &request))?;
        }
        Ok(turns)
    }

    fn check_image(&self, image: &Image, count: usize) -> Result<()> {
        let pixels::Facts {
            mime,
            bytes,
            width,
            height,
        } = pixels::examine(&image.data)?;
        ensure!(
            image.mime.as_ref().is_none_or(|it| it == mime),
            "{mime} is labelled {:?}",
            image.mime
        );
        ensure!(self.formats.contains(&mime), "{mime} is not supported");
        ensure!(bytes <= self.max_image_bytes, "an image has {bytes} bytes");
        let (short, long) = (width.min(height), width.max(height));
        let is_capped = self.model.contains("claude") && count > MANY_IMAGES;
        let max_side = if is_capped {
            MANY_IMAGES_SIDE
        } else {
            self.max_side
        };
        let patches = width.div_ceil(32) * height.div_ceil(32);
        ensure!(
            short >= 32 && long <= max_side && long <= 200 * short && patches <= 30_000,
            "an image measures {width}x{height}"
        );
        Ok(())
    }

    /// Calls are answered at once, in order, and before anything else is said.
    fn check_order(&self, turns: &[Turn]) -> Result<()> {
        let mut open = Vec::new();
        let mut previous = Role::System;
        for (at, turn) in turns.iter().enumerate() {
            let is_same_step = turn.role == Role::Assistant && previous == Role::Assistant;
            ensure!(
                turn.role != Role::Assistant || is_same_step || open.is_empty(),
                "message {at}: {open:?} have no result"
            );
            for item in &turn.items {
                match item {
                    Item::Call(id) => open.push(id),
                    Item::Result { id, .. } if open.first() == Some(&id) => drop(open.remove(0)),
                    Item::Result { id, .. } => {
                        bail!("message {at}: the result {id} is out of place")
                    }
                    _ => ensure!(
                        turn.role == Role::Assistant || open.is_empty(),
                        "message {at}: results must come first"
                    ),
                }
            }
            ensure!(
                turn.role != Role::User || open.is_empty(),
                "message {at}: {open:?} have no result"
            );
            ensure!(
                self.dialect != Dialect::Bedrock || turn.role != previous,
                "message {at}: roles must alternate"
            );
            ensure!(
                self.takes_user_after_tool || (previous, turn.role) != (Role::Tool, Role::User),
                "message {at}: a user message follows a tool message"
            );
            previous = turn.role;
        }
        ensure!(open.is_empty(), "{open:?} have no result");
        Ok(())
    }

    fn check_places(&self, turn: &Turn) -> Result<()> {
        let is_image = |item: &Item| matches!(item, Item::Image(_) | Item::Link(_));
        let is_blank = |item: &Item| matches!(item, Item::Text(text) if text.trim().is_empty());
        ensure!(!turn.items.is_empty(), "it is empty");
        ensure!(
            turn.role == Role::User || !turn.items.iter().any(is_image),
            "only a user may send an image"
        );
        if matches!(self.dialect, Dialect::Anthropic | Dialect::Bedrock) {
            ensure!(
                !read::leaves(std::slice::from_ref(turn)).any(is_blank),
                "a text is blank"
            );
        }
        for item in &turn.items {
            if let Item::Result {
                is_error, items, ..
            } = item
            {
                ensure!(!items.is_empty(), "a result is empty");
                let has_image = items.iter().any(is_image);
                ensure!(!has_image || self.nests, "a tool result holds an image");
                ensure!(!has_image || !is_error, "an error holds an image");
            }
        }
        Ok(())
    }
}

/// What a model signs its reasoning with, after these messages.
pub fn signature(messages: &[Value]) -> String {
    let mut hasher = DefaultHasher::new();
    messages
        .iter()
        .for_each(|message| digest(message, &mut hasher));
    format!("{:016x}", hasher.finish())
}

fn check_reasoning(turns: &[Turn], messages: &[Value]) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for (at, (turn, message)) in turns.iter().zip(messages).enumerate() {
        for item in &turn.items {
            if let Item::Reasoning(signature) = item {
                ensure!(
                    *signature == format!("{:016x}", hasher.finish()),
                    "message {at}: the reasoning is bound to a different conversation"
                );
            }
        }
        digest(message, &mut hasher);
    }
    Ok(())
}

fn digest(message: &Value, hasher: &mut DefaultHasher) {
    // A JSON object's hash does not depend on the order of its keys.
    message.hash(hasher);
}
