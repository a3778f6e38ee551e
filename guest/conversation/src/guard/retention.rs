//! Says when each image from a tool stops being sent. It only counts, so that it can run before the
//! jobs and spare those for references that have gone.

use std::collections::{BTreeMap, VecDeque};

use super::survey::{Image, Source};
use crate::wit::Retention;

pub fn retire(retention: Retention, images: &mut [Image], last_step: usize) {
    match retention {
        Retention::Keep => {}
        Retention::Last(count) => keep_last(count.into(), images),
        Retention::NextCall => {
            for image in images
                .iter_mut()
                .filter(|image| weight(image) > 0 && image.step < last_step)
            {
                image.retired = Some((image.step + 1, "retention shows it to the next call only"));
            }
        }
    }
    retire_overwritten(images);
}

fn weight(image: &Image) -> u64 {
    match &image.source {
        Source::Reference(reference) => reference.pictures.into(),
        Source::Repeat(_) => 0,
        _ => image.is_from_tool.into(),
    }
}

fn keep_last(count: u64, images: &mut [Image]) {
    let (mut live, mut total) = (VecDeque::new(), 0);
    for index in 0..images.len() {
        let step = images[index].step;
        if weight(&images[index]) > 0 {
            total += weight(&images[index]);
            live.push_back(index);
        }
        let ends_step = images.get(index + 1).is_none_or(|next| next.step > step);
        let has_new = live
            .back()
            .is_some_and(|newest| images[*newest].step == step);
        if !(ends_step && has_new && total > 2 * count) {
            continue;
        }
        // The model has yet to see this step's images.
        while let Some(&oldest) = live.front()
            && images[oldest].step < step
            && (total > 2 * count || total - weight(&images[oldest]) >= count)
        {
            live.pop_front();
            total -= weight(&images[oldest]);
            images[oldest].retired = Some((step, "retention keeps only the newest"));
        }
    }
}

/// A file that a later result names again no longer holds the earlier image.
fn retire_overwritten(images: &mut [Image]) {
    let mut next_save = BTreeMap::new();
    for image in images.iter_mut().rev() {
        if let Source::Saved(_, path) = &image.source
            && let Some(step) = next_save.insert(path.clone(), image.step)
            && image.retired.is_none_or(|(retired, _)| step < retired)
        {
            image.retired = Some((step, "a later result was saved to the same file"));
        }
    }
}
