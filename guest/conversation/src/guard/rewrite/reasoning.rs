//! Removes the reasoning that was signed over a prefix which has since changed.

use super::Rewriter;
use crate::dialect::write;
use crate::guard::cuts::Cut;
use crate::guard::verdict::Verdict;
use crate::wit::Action;
use crate::wording;

/// What the turns so far mean for the reasoning after them.
#[derive(Default)]
pub struct Validity {
    /// The latest step in which one of their images was cut. Reasoning up to it saw that image.
    last_cut: Option<usize>,
    is_lost: bool,
}

impl Validity {
    pub fn observe(&mut self, verdict: &Verdict, cut: Option<Cut>) {
        self.last_cut = self.last_cut.max(cut.map(|cut| cut.step));
        self.is_lost |= verdict.is_lost;
    }

    pub fn enforce(&self, rewriter: &mut Rewriter, step: usize) {
        let (survey, turn) = (rewriter.survey, rewriter.turn);
        let Some(content) = turn.content else { return };
        let reason = if turn.reasoning.is_empty() || !survey.setup.binds_reasoning {
            return;
        } else if Some(step) <= self.last_cut {
            "it was signed over an image that has been removed"
        } else if self.is_lost {
            "it may have been signed over an image that cannot be shown now"
        } else if survey.guard.repair == Some(true) && !rewriter.changes.is_empty() {
            "it was signed over the history before its repair"
        } else {
            return;
        };
        // An empty message is refused.
        let filler = (content.items().count() == turn.reasoning.len())
            .then(|| write::text(survey.setup.dialect, true, wording::REASONING_REMOVED));
        rewriter
            .edits
            .splice(content, &turn.reasoning, filler.into_iter().collect());
        rewriter.report(Action::ReasoningRemoved, reason);
    }
}
