//! An image item as a grid of coded tiles, which may be a single one.

use heifer_isobmff::boxes::Property;
use heifer_isobmff::{HeifFile, ItemId};
use shared::types::{Region, Size};

use super::codec::{self, Av1, Frame};
use super::mosaic::Mosaic;
use super::signal::Signal;
use crate::format::Format;
use crate::geometry::{Area, clamp, size};
use crate::problem::{Problem, Result};

/// Of images derived from one another. A loop would never end.
const MAX_DEPTH: usize = 8;

const ALPHA: [&str; 2] = [
    "urn:mpeg:hevc:2015:auxid:1",
    "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha",
];

pub struct Tiles {
    pub size: Size,
    tile: Size,
    columns: u32,
    ids: Vec<ItemId>,
    pub is_av1: bool,
    /// The items that lead here, from the grid or the coded image out to the one that was asked for.
    pub chain: Vec<ItemId>,
}

impl Tiles {
    pub fn of(file: &HeifFile, id: ItemId, format: Format) -> Result<Self> {
        let bad_header = || Problem::bad_header(format);
        let kind = |id| {
            file.item(id)
                .map(|item| item.item_type.0)
                .map_err(|_| bad_header())
        };
        let mut chain = vec![id];
        // The first input of a tone-mapped image is its ordinary rendition.
        while matches!(&kind(chain[0])?, b"iden" | b"tmap") && chain.len() < MAX_DEPTH {
            let input = file.referenced_items(chain[0], b"dimg").first();
            chain.insert(0, *input.ok_or_else(bad_header)?);
        }
        let id = chain[0];
        let grid = (&kind(id)? == b"grid").then(|| file.grid(id));
        let grid = grid.transpose().map_err(|_| bad_header())?;
        let ids = grid.map_or(vec![id], |_| file.referenced_items(id, b"dimg").to_vec());
        let first = *ids.first().ok_or_else(bad_header)?;
        let is_av1 = match &kind(first)? {
            b"av01" => true,
            b"hvc1" | b"hev1" => false,
            _ => {
                return Err(Problem::unsupported(
                    "HEIF with an overlay, or in a codec other than HEVC and AV1",
                ));
            }
        };
        let (width, height) = file
            .image_size(first)
            .ok()
            .flatten()
            .ok_or_else(bad_header)?;
        let tile = size(width, height);
        let (size, columns, rows) = grid.map_or((tile, 1, 1), |grid| {
            (
                size(grid.output_width, grid.output_height),
                grid.columns.into(),
                grid.rows.into(),
            )
        });
        let covers =
            |count: u32, side: u32, full| count.checked_mul(side).is_some_and(|all| all >= full);
        let is_whole = ids.len() as u32 == columns * rows
            && covers(columns, width, size.width)
            && covers(rows, height, size.height)
            && size.area() > 0;
        is_whole
            .then_some(Self {
                size,
                tile,
                columns,
                ids,
                is_av1,
                chain,
            })
            .ok_or_else(bad_header)
    }

    /// The image's transparency. libheif gives each tile of a grid its own.
    pub fn alpha(&self, file: &HeifFile, format: Format) -> Result<Option<Self>> {
        let alpha_of = |&id| {
            file.referencing_items(id, b"auxl")
                .into_iter()
                .find(|&id| is_alpha(file, id))
        };
        if let Some(id) = self.chain.iter().find_map(alpha_of) {
            return Self::of(file, id, format).map(Some);
        }
        let ids: Option<_> = self.ids.iter().map(alpha_of).collect();
        Ok(ids.map(|ids| Self {
            ids,
            chain: Vec::new(),
            ..*self
        }))
    }

    /// Those of the items in `chain`, in its order.
    pub fn properties<'a>(&self, file: &'a HeifFile) -> Vec<&'a Property> {
        let lists = self.chain.iter().flat_map(|&id| file.item_properties(id));
        lists.flatten().collect()
    }

    /// Those that may state the colours. Phones put them on the tiles of a grid.
    pub fn colour_properties<'a>(&self, file: &'a HeifFile) -> Vec<&'a Property> {
        let lists = [self.chain[0], self.ids[0]]
            .into_iter()
            .flat_map(|id| file.item_properties(id));
        lists.flatten().collect()
    }

    pub fn signal(&self, file: &HeifFile) -> Signal {
        let first = self.ids[0];
        let stream = if self.is_av1 {
            (file.item_data(first).ok()).and_then(|data| codec::av1_signal(&data))
        } else {
            (file.hevc_config(first).ok().flatten()).and_then(codec::hevc_signal)
        };
        Signal::of(&self.colour_properties(file), stream)
    }

    /// What a codec holds for one tile, which is decoded whole however little of it is wanted.
    pub fn held_bytes(&self) -> u64 {
        /// Three planes of 16 bits, and a copy for the filters.
        const BYTES_PER_PIXEL: u64 = 12;
        self.tile.area().min(u32::MAX.into()) * BYTES_PER_PIXEL
    }

    /// Decodes the tiles that `mosaic` needs, and says whether all of them were sound.
    pub fn fill(&self, file: &HeifFile, mosaic: &mut Mosaic) -> bool {
        let area = mosaic.area;
        let mut is_sound = true;
        for row in area.y / self.tile.height..(area.y + area.height).div_ceil(self.tile.height) {
            for column in area.x / self.tile.width..(area.x + area.width).div_ceil(self.tile.width)
            {
                let place = Region {
                    x: column * self.tile.width,
                    y: row * self.tile.height,
                    width: self.tile.width,
                    height: self.tile.height,
                };
                let frame = self.decode(file, self.ids[(row * self.columns + column) as usize]);
                is_sound &= (frame.zip(clamp(place, self.size)))
                    .is_some_and(|(frame, place)| mosaic.paste(&frame, place));
            }
        }
        is_sound
    }

    fn decode(&self, file: &HeifFile, id: ItemId) -> Option<Frame> {
        if self.is_av1 {
            Av1::new(self.tile)?.frame(&file.item_data(id).ok()?)
        } else {
            codec::hevc_frame(&file.hevc_bitstream(id).ok()?, self.tile)
        }
    }
}

fn is_alpha(file: &HeifFile, id: ItemId) -> bool {
    let mut properties = file.item_properties(id).into_iter().flatten();
    properties
        .any(|it| matches!(it, Property::AuxiliaryType(kind) if ALPHA.contains(&kind.as_str())))
}
