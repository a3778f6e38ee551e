//! OpenEXR. Each layer of each part is a page.

use std::io::Cursor;

use exr::block::UncompressedBlock;
use exr::block::reader::ChunksReader;
use exr::meta::MetaData;
use exr::meta::attribute::{ChannelList, SampleType};
use exr::prelude::{Error, Vec2};
use half::f16;
use shared::types::{Region, Size};

use super::light::Light;
use crate::decode::{Decoder, Header, Opened};
use crate::format::Format;
use crate::geometry::size;
use crate::note::Note;
use crate::pixels::{self, Model, Pixels, RowFormat, Sample};
use crate::problem::{Problem, Result};

/// Channels that are shown together.
struct Layer {
    part: usize,
    name: String,
    /// Positions in the part's list, in the order of a pixel.
    channels: Vec<usize>,
    /// Otherwise it is data, such as depth.
    is_light: bool,
}

struct Exr<'a> {
    file: &'a [u8],
    size: Size,
    layer: Layer,
}

fn problem(error: Error) -> Problem {
    match error {
        Error::NotSupported(_) => {
            Problem::unsupported("EXR with deep data, subsampled channels or this compression")
        }
        _ => Problem::bad_header(Format::Exr),
    }
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let parts = MetaData::read_from_buffered(file, false)
        .map_err(problem)?
        .headers;
    let mut layers: Vec<_> = (0..)
        .zip(&parts)
        .flat_map(|(part, header)| layers(part, &header.channels))
        .collect();
    // Blender calls the finished picture "Combined".
    layers.sort_by_key(|layer| {
        let is_pass = !layer.name.is_empty() && !layer.name.ends_with("Combined");
        (!layer.is_light, is_pass)
    });
    let pages = layers.len() as u32;
    let layer = layers
        .into_iter()
        .nth(index as usize)
        .ok_or_else(|| Problem::no_such_page(index + 1, pages))?;
    let part = &parts[layer.part];
    let size = size(part.layer_size.0 as u32, part.layer_size.1 as u32);
    let name = match &part.own_attributes.layer_name {
        Some(name) if layer.name.is_empty() => name.to_string(),
        _ => layer.name.clone(),
    };
    let header = Header {
        pages,
        notes: Vec::from_iter((!name.is_empty()).then_some(Note::Layer(name))),
        ..Header::plain(size)
    };
    Ok(Opened::new(Exr { file, size, layer }, header))
}

/// A channel is called `layer.R`, or just `R`. One that belongs to no picture stands alone.
fn layers(part: usize, list: &ChannelList) -> Vec<Layer> {
    let names: Vec<_> = list.list.iter().map(|it| it.name.to_string()).collect();
    let split: Vec<_> = names
        .iter()
        .map(|name| name.rsplit_once('.').unwrap_or(("", name)))
        .collect();
    let mut layers = Vec::new();
    let mut is_used = vec![false; names.len()];
    let positions: std::collections::BTreeMap<_, _> = (split.iter().zip(0..))
        .map(|(&(layer, channel), at)| ((layer, channel.to_ascii_uppercase()), at))
        .collect();
    for &(name, channel) in &split {
        let find = |channel: &str| positions.get(&(name, channel.to_owned())).copied();
        let colours: Option<Vec<usize>> = match channel {
            "R" | "r" => ["R", "G", "B"].into_iter().map(find).collect(),
            "Y" if find("X").is_none() => find("Y").map(|at| vec![at]),
            _ => None,
        };
        if let Some(mut channels) = colours {
            channels.extend(find("A"));
            channels.iter().for_each(|&at| is_used[at] = true);
            layers.push(Layer {
                part,
                name: name.to_owned(),
                channels,
                is_light: true,
            });
        }
    }
    let rest = (0..names.len()).filter(|&at| !is_used[at]);
    layers.extend(rest.map(|at| Layer {
        part,
        name: names[at].clone(),
        channels: vec![at],
        is_light: false,
    }));
    layers
}

impl Decoder for Exr<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        Some(Light::held_bytes(self.size, self.layer.channels.len()))
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let model = Model::with_channels(self.layer.channels.len());
        let mut light = Light {
            is_premultiplied: true,
            ..Light::unread(self.size, model)
        };
        let read = exr::block::read(Cursor::new(self.file), false)
            .and_then(|reader| {
                reader.filter_chunks(false, |_, _, block| {
                    block.layer == self.layer.part && block.level == Vec2(0, 0)
                })
            })
            .map_err(problem)?
            .decompress_sequential(false, |meta, block| {
                let channels = &meta.headers[self.layer.part].channels;
                self.copy(&block, channels, &mut light.samples)
            });
        match read {
            Ok(()) => {}
            Err(error @ Error::NotSupported(_)) => return Err(problem(error)),
            Err(_) => light.salvage(Format::Exr, notes)?,
        }
        if self.layer.is_light {
            return Ok(light.scale(window, size, notes));
        }
        let format = RowFormat {
            model,
            sample: Sample::F32,
        };
        let data = bytemuck::cast_slice(&light.samples);
        Ok(pixels::scale_frame(
            data, format, self.size, window, size, notes,
        ))
    }
}

impl Exr<'_> {
    fn copy(
        &self,
        block: &UncompressedBlock,
        list: &ChannelList,
        samples: &mut [f32],
    ) -> Result<(), Error> {
        let channels = &self.layer.channels;
        for line in block.lines(list) {
            let (channel, Vec2(x, y)) = (line.location.channel, line.location.position);
            let Some(offset) = channels.iter().position(|&wanted| wanted == channel) else {
                continue;
            };
            let first = (y * self.size.width as usize + x) * channels.len() + offset;
            let mut slots = samples.iter_mut().skip(first).step_by(channels.len());
            let mut put = |value: f32| slots.next().into_iter().for_each(|slot| *slot = value);
            match list.list[channel].sample_type {
                SampleType::F16 => line
                    .read_samples::<f16>()
                    .try_for_each(|value| value.map(|value| put(value.into()))),
                SampleType::F32 => line
                    .read_samples::<f32>()
                    .try_for_each(|value| value.map(&mut put)),
                SampleType::U32 => line
                    .read_samples::<u32>()
                    .try_for_each(|value| value.map(|value| put(value as f32))),
            }?;
        }
        Ok(())
    }
}
