//! Maps points between a picture and its source.

use crate::Picture;

impl Picture {
    /// Where a point of this picture, such as a model's click, lies in the upright source.
    ///
    /// Both are in pixels from the top left corner, so the middle of the first pixel is 0.5, 0.5.
    /// There is no answer for a point outside the content, or on a contact sheet.
    pub fn to_source(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        let (shown, source) = self.axes()?;
        map(x, shown[0], source[0]).zip(map(y, shown[1], source[1]))
    }

    /// Where a point of the source lies in this picture, if the picture shows it.
    pub fn to_shown(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        let (shown, source) = self.axes()?;
        map(x, source[0], shown[0]).zip(map(y, source[1], shown[1]))
    }

    fn axes(&self) -> Option<([Axis; 2], [Axis; 2])> {
        let Self {
            content, region, ..
        } = self;
        self.page?;
        Some((
            [(0, content.width), (0, content.height)],
            [(region.x, region.width), (region.y, region.height)],
        ))
    }
}

/// A start and a length.
type Axis = (u32, u32);

fn map(point: f64, from: Axis, to: Axis) -> Option<f64> {
    let (offset, length) = (point - f64::from(from.0), f64::from(from.1));
    (0.0..=length)
        .contains(&offset)
        .then(|| f64::from(to.0) + offset * f64::from(to.1) / length)
}
