//! Makes the edits, turn by turn, and reports each.

mod holder;
mod reasoning;

use std::ops::Range;
use std::ptr;

use super::cuts::Replay;
use super::survey::Survey;
use super::verdict::Verdict;
use crate::dialect::write::{self, Content};
use crate::dialect::{Role, Turn};
use crate::rope::{Edits, Rope};
use crate::wit::{Action, Change};
use holder::HolderEditor;
use reasoning::Validity;

pub struct Rewriter<'a> {
    survey: &'a Survey<'a>,
    turn: &'a Turn<'a>,
    edits: Edits,
    changes: Vec<Change>,
    /// Labels and images that wait for the next place that may hold them.
    moved: Vec<Content>,
    has_added_turn: bool,
}

impl<'a> Rewriter<'a> {
    pub fn run(survey: &'a Survey, verdicts: &[Verdict], replay: &Replay) -> (Edits, Vec<Change>) {
        let Some(turn) = survey.turns.first() else {
            return Default::default();
        };
        let mut rewriter = Self {
            survey,
            turn,
            edits: Edits::default(),
            changes: Vec::new(),
            moved: Vec::new(),
            has_added_turn: false,
        };
        let last_input = survey
            .turns
            .iter()
            .rposition(|turn| turn.role != Role::Model);
        let mut validity = Validity::default();
        let images = survey.images.iter().zip(verdicts).zip(&replay.cuts);
        let mut images = images.peekable();
        for (index, turn) in survey.turns.iter().enumerate() {
            rewriter.turn = turn;
            // A turn that ends the request was written after the last step's cut.
            let is_after = Some(index) > last_input;
            validity.enforce(&mut rewriter, survey.steps[index] + usize::from(is_after));
            for holder in &turn.holders {
                let mut editor = HolderEditor::new(&mut rewriter, holder);
                while let Some(((image, verdict), cut)) =
                    images.next_if(|((image, _), _)| ptr::eq(image.holder, holder))
                {
                    editor.image(image, verdict, *cut);
                    validity.observe(verdict, *cut);
                }
                editor.finish();
            }
            rewriter.place_moved(survey.turns.get(index + 1).map(|next| next.role));
        }
        if rewriter.has_added_turn && rewriter.turn.is_unlisted {
            let Range { start, end } = rewriter.turn.json.range();
            rewriter.edits.insert(start, "[");
            rewriter.edits.insert(end, "]");
        }
        let limit = survey.setup.profile.max_request_bytes;
        if replay.text_bytes > limit {
            let reason =
                format!("even without images the request is at the limit of {limit} bytes");
            rewriter.report(Action::OverLimit, reason);
        }
        (rewriter.edits, rewriter.changes)
    }

    fn report(&mut self, action: Action, reason: impl Into<String>) {
        let list = self.survey.setup.dialect.list();
        let place = match (self.turn.index, self.turn.role) {
            (Some(index), _) => format!("{list}[{index}]"),
            (None, Role::Results) => list.to_owned(),
            (None, _) => "system".to_owned(),
        };
        self.changes.push(Change {
            place,
            action,
            reason: reason.into(),
        });
    }

    /// Puts the moved images after this turn, unless that would split a round's results.
    fn place_moved(&mut self, next: Option<Role>) {
        let (setup, turn) = (self.survey.setup, self.turn);
        let dialect = setup.dialect;
        let ends_results = turn.role == Role::Results && next != Some(Role::Results);
        if !(ends_results || turn.role == Role::User) || turn.index.is_none() {
            return;
        }
        let moved = std::mem::take(&mut self.moved);
        let needs_bridge = ends_results
            && setup.profile.assistant_turn_before_images
            && (!moved.is_empty() || next == Some(Role::User));
        if needs_bridge {
            self.add_turn(write::bridge(dialect));
            self.report(
                Action::TurnAdded,
                "the model takes no user message after a tool result",
            );
        }
        let joins_turn = !needs_bridge && (dialect.results_are_blocks() || turn.role == Role::User);
        match (turn.last_result, turn.content) {
            _ if moved.is_empty() => {}
            (Some(result), _) if joins_turn => {
                self.edits.follow(result, write::parts(dialect, moved))
            }
            (_, Some(content)) if joins_turn => {
                write::append(dialect, &mut self.edits, content, moved)
            }
            _ => self.add_turn(write::user_message(dialect, moved)),
        }
    }

    /// Puts `message` after this turn.
    fn add_turn(&mut self, message: Rope) {
        self.edits.follow(self.turn.json, [message]);
        self.has_added_turn = true;
    }
}
