//! Folds an image's crops, rotations and mirrorings into one crop and one orientation.

use heifer_isobmff::boxes::Property;
use shared::types::{Region, Size};

use crate::geometry::{Area, Orientation, clamp, whole};

#[derive(Clone, Copy)]
pub struct Framing {
    /// Among the stored pixels.
    pub crop: Region,
    pub orientation: Orientation,
}

impl Framing {
    /// The properties apply in their order. EXIF's orientation only repeats them.
    pub fn of(stored: Size, properties: &[&Property]) -> Self {
        let mut framing = Self {
            crop: whole(stored),
            orientation: Orientation::default(),
        };
        for property in properties {
            match **property {
                Property::Rotation(quarters) => (0..quarters).for_each(|_| {
                    framing.orientation.transpose ^= true;
                    framing.mirror(true);
                }),
                Property::Mirror(top_to_bottom) => framing.mirror(top_to_bottom),
                Property::CleanAperture {
                    width,
                    height,
                    horiz_offset,
                    vert_offset,
                } => {
                    let upright = framing.orientation.turn(framing.crop.size());
                    let (x, width) = aperture(upright.width, width, horiz_offset);
                    let (y, height) = aperture(upright.height, height, vert_offset);
                    if let Some(part) = clamp(
                        Region {
                            x,
                            y,
                            width,
                            height,
                        },
                        upright,
                    ) {
                        framing.crop =
                            framing.place(framing.orientation.locate(part, framing.crop.size()));
                    }
                }
                _ => {}
            }
        }
        framing
    }

    fn mirror(&mut self, top_to_bottom: bool) {
        if top_to_bottom == self.orientation.transpose {
            self.orientation.mirror_x ^= true;
        } else {
            self.orientation.mirror_y ^= true;
        }
    }

    /// Where a part of the crop lies among the stored pixels.
    pub fn place(self, part: Region) -> Region {
        Region {
            x: self.crop.x + part.x,
            y: self.crop.y + part.y,
            ..part
        }
    }
}

/// The start and the length, from two fractions: the length, and the offset of the centre.
fn aperture(full: u32, length: (u32, u32), offset: (i32, u32)) -> (u32, u32) {
    let length = (f64::from(length.0) / f64::from(length.1)).round();
    let start = f64::from(offset.0) / f64::from(offset.1) + (f64::from(full) - length) / 2.0;
    (start as u32, length as u32)
}
