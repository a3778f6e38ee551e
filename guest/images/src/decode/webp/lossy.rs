//! A lossy image: its planes, and the alpha that may come with them.

use shared::types::{Region, Size};

use super::{lossless, vp8};
use crate::geometry::{Area, whole};
use crate::note::Note;
use crate::pixels::{Plane, PlaneModel, Planes, channels};

/// The planes of a `VP8 ` chunk that should be of size `source`.
pub fn planes(
    chunk: &[u8],
    source: Size,
    window: Region,
    size: Size,
    notes: &mut Vec<Note>,
) -> Option<Planes> {
    // What the scaler and the loop filter reach below the window.
    let margin = 4 * window.height.div_ceil(size.height) + 16;
    let rows = (window.y + window.height + margin).min(source.height);
    // Scaling down smooths the edges between blocks by itself. libwebp draws the line here too.
    let deblocks = 4 * size.width >= 3 * window.width;
    let frame = vp8::decode(chunk, source, rows, deblocks)?;
    notes.extend((frame.decoded_rows < rows).then_some(Note::MissingRows {
        decoded: frame.decoded_rows,
        total: source.height,
    }));
    let planes = frame
        .planes
        .into_iter()
        .zip([1, 2, 2])
        .map(|(samples, step)| {
            let scale = 1.0 / step as f64;
            Plane::new(
                samples,
                frame.stride / step,
                (0, 0),
                (scale, scale),
                source,
                window,
            )
        });
    Some(Planes {
        model: PlaneModel::VideoYcc,
        planes: planes.collect(),
        size,
    })
}

/// The same as RGBA, with the levels of an `ALPH` chunk.
pub fn rgba(
    chunk: &[u8],
    alpha: Option<&[u8]>,
    size: Size,
    notes: &mut Vec<Note>,
) -> Option<Vec<u8>> {
    let rgb = planes(chunk, size, whole(size), size, notes)?
        .into_bitmap()
        .data;
    let levels = alpha.and_then(|alpha| {
        let levels = levels(alpha, size, notes);
        notes.extend(levels.is_none().then_some(Note::Damaged));
        levels
    });
    let levels = levels.unwrap_or_else(|| vec![u8::MAX; size.area() as usize]);
    Some(channels::with_fourth(&rgb, &levels))
}

fn levels(chunk: &[u8], size: Size, notes: &mut Vec<Note>) -> Option<Vec<u8>> {
    const GREEN: usize = 1;
    let (method, data) = chunk.split_first()?;
    let mut levels: Vec<u8> = match method & 3 {
        0 => data.get(..size.area() as usize)?.to_vec(),
        1 => channels::plane::<4>(&lossless::decode_stream(data, true, size, notes)?, GREEN),
        _ => return None,
    };
    let width = size.width as usize;
    match method >> 2 & 3 {
        0 => {}
        1 => unfilter(&mut levels, width, |left, _, _| left),
        2 => unfilter(&mut levels, width, |_, above, _| above),
        _ => unfilter(&mut levels, width, |left, above, corner| {
            (left + above - corner).clamp(0, 255)
        }),
    }
    Some(levels)
}

/// The first row is predicted from the left, and the first column from above.
fn unfilter(levels: &mut [u8], width: usize, predict: impl Fn(i16, i16, i16) -> i16) {
    let mut rows = levels.chunks_exact_mut(width);
    let Some(mut above) = rows.next() else { return };
    (1..width).for_each(|x| above[x] = above[x].wrapping_add(above[x - 1]));
    for row in rows {
        let (mut left, mut corner) = (above[0], above[0]);
        for (level, &above) in row.iter_mut().zip(&*above) {
            *level = level.wrapping_add(predict(left.into(), above.into(), corner.into()) as u8);
            (left, corner) = (*level, above);
        }
        above = row;
    }
}
