//! Edits the images of one message or one tool result.

use shared::types::Detail;

use super::Rewriter;
use crate::dialect::write::{self, Content};
use crate::dialect::{Holder, ImagePart, Layout, Owner};
use crate::guard::cuts::Cut;
use crate::guard::survey::{BLANK, Image, Source};
use crate::guard::verdict::{Fate, Verdict};
use crate::jobs::Ready;
use crate::json::{self, Json};
use crate::rope::Rope;
use crate::wit::{Action, Dialect, Piece, Viewed};
use crate::wording;

pub struct HolderEditor<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    holder: &'a Holder<'a>,
    dialect: Dialect,
    /// How many of its images have been numbered.
    count: usize,
    /// For its end.
    added: Vec<Content>,
    /// From a list that holds only images.
    removed: Vec<Json<'a>>,
}

impl<'r, 'a> HolderEditor<'r, 'a> {
    pub fn new(rewriter: &'r mut Rewriter<'a>, holder: &'a Holder<'a>) -> Self {
        Self {
            dialect: rewriter.survey.setup.dialect,
            rewriter,
            holder,
            count: 0,
            added: Vec::new(),
            removed: Vec::new(),
        }
    }

    pub fn image(&mut self, image: &Image<'a>, verdict: &Verdict, cut: Option<Cut>) {
        if let Some(cut) = cut {
            let note = match &image.source {
                Source::Reference(reference) => &reference.note("removed to save space."),
                _ if image.is_from_tool => wording::TOOL_IMAGE_REMOVED,
                _ => wording::IMAGE_REMOVED,
            };
            self.replace(image, note);
            return self.rewriter.report(Action::Removed, cut.reason);
        }
        match (&verdict.fate, &image.source) {
            (Fate::Note(note), _) => {
                self.replace(image, note);
                self.rewriter
                    .report(Action::Replaced, note.trim_matches(['[', ']']));
            }
            (Fate::Kept, Source::Part(part, _)) => self.part(image, part, None, "", verdict.stays),
            (Fate::Shown(viewed, pictures), Source::Part(part, _)) => {
                let Ready { picture, data, .. } = pictures[0].clone();
                let new = part.rewritten(self.dialect, &picture.mime, data, image.detail);
                let words = if viewed.view.unchanged {
                    ""
                } else {
                    &viewed.view.text
                };
                match words {
                    "" => self
                        .rewriter
                        .report(Action::Relabelled, format!("it is {}", picture.mime)),
                    _ => self
                        .rewriter
                        .report(Action::Converted, wording::unnamed(words)),
                }
                self.part(image, part, Some(new), words, verdict.stays);
            }
            (Fate::Shown(viewed, pictures), _) => {
                self.attach(image, viewed, pictures, verdict.stays)
            }
            (Fate::Kept | Fate::Text | Fate::Retired, _) => {}
        }
    }

    /// Puts `text` where the image was.
    fn replace(&mut self, image: &Image<'a>, text: &str) {
        match &image.source {
            Source::Part(part, _) => self.replace_part(part, text, true),
            Source::Saved(string, _) => self.rewriter.edits.add_line(*string, text),
            _ => self
                .rewriter
                .edits
                .replace(image.range.clone(), json::escape(text)),
        }
    }

    fn replace_part(&mut self, part: &ImagePart<'a>, text: &str, takes_cache_marks: bool) {
        match self.holder.layout {
            Layout::Mixed(_) => {
                let is_model = matches!(self.holder.owner, Owner::TextOnly { is_model: true });
                let note = write::text(self.dialect, is_model, text);
                let note = if takes_cache_marks {
                    part.with_cache_marks(note)
                } else {
                    note
                };
                self.rewriter.edits.replace(part.json.range(), note);
            }
            Layout::Apart(..) => {
                self.removed.push(part.json);
                self.added.push(Content::Text(text.to_owned()));
            }
            Layout::Screenshot => {
                let blank =
                    part.rewritten(self.dialect, "image/png", Piece::Text(BLANK.into()), None);
                self.rewriter.edits.replace(part.json.range(), blank);
                let label = self.outside_label(1, text);
                self.rewriter.moved.push(Content::Text(label));
            }
        }
    }

    /// Sends an image part, as `new` if it changed, with `words` if the model must be told.
    fn part(
        &mut self,
        image: &Image,
        part: &ImagePart<'a>,
        new: Option<Rope>,
        words: &str,
        stays: bool,
    ) {
        self.count += 1;
        if !stays {
            self.replace_part(
                part,
                &wording::marker(self.count..=self.count, false),
                false,
            );
            self.move_out(words, new.unwrap_or_else(|| image.range.clone().into()));
            return self
                .rewriter
                .report(Action::Moved, "the model takes no image in this place");
        }
        if let Some(new) = new {
            self.rewriter.edits.replace(part.json.range(), new);
        }
        match self.holder.layout {
            _ if words.is_empty() => {}
            Layout::Mixed(_) => {
                let note = write::text(self.dialect, false, &wording::previous_label(words));
                self.rewriter.edits.follow(part.json, [note]);
            }
            Layout::Apart(..) => self.added.push(Content::Text(wording::nested_label(
                self.count..=self.count,
                words,
            ))),
            Layout::Screenshot => {
                let label = self.outside_label(1, words);
                self.rewriter.moved.push(Content::Text(label));
            }
        }
    }

    /// Sends the pictures of an image that was in text, or of a file that text names.
    fn attach(&mut self, image: &Image<'a>, viewed: &Viewed, pictures: &[Ready], stays: bool) {
        let is_reference = matches!(image.source, Source::Reference(_));
        let text = &viewed.view.text;
        let mut markers = Vec::new();
        for Ready { picture, data, .. } in pictures.iter().cloned() {
            self.count += 1;
            markers.push(wording::marker(self.count..=self.count, stays));
            let words = if is_reference { &picture.label } else { text };
            let detail = image.detail.unwrap_or(Detail::High);
            let part = write::image(self.dialect, &picture.mime, data, detail);
            if stays {
                let label = wording::nested_label(self.count..=self.count, words);
                self.added
                    .extend([Content::Text(label), Content::Image(part)]);
            } else {
                self.move_out(words, part);
            }
        }
        let markers = markers.join(" ");
        if is_reference {
            self.replace(image, &format!("{text} {markers}"));
            self.rewriter.report(Action::Resolved, text);
        } else {
            self.replace(image, &markers);
            self.rewriter.report(Action::Lifted, wording::unnamed(text));
        }
    }

    fn move_out(&mut self, words: &str, part: Rope) {
        let label = self.outside_label(self.count, words);
        self.rewriter
            .moved
            .extend([Content::Text(label), Content::Image(part)]);
    }

    fn outside_label(&self, number: usize, words: &str) -> String {
        match &self.holder.owner {
            Owner::Tool(call) => wording::moved_label(number, &call.name, &call.id, words),
            _ => wording::earlier_label(number, words),
        }
    }

    pub fn finish(self) {
        let edits = &mut self.rewriter.edits;
        match self.holder.layout {
            Layout::Mixed(content) => write::append(self.dialect, edits, content, self.added),
            Layout::Apart(object, key) if !self.added.is_empty() => {
                let (note, images) = write::apart(self.added);
                write::add_note(self.dialect, edits, object, &note);
                match object.get(key).filter(|list| list.is_array()) {
                    Some(list)
                        if images.is_empty() && list.items().count() == self.removed.len() =>
                    {
                        edits.unset(object, key);
                    }
                    Some(list) => edits.splice(list, &self.removed, images),
                    None if images.is_empty() => {}
                    None => edits.set(object, key, Rope::array(images)),
                }
            }
            Layout::Apart(..) | Layout::Screenshot => {}
        }
    }
}
