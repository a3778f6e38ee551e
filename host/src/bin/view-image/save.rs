//! Saves pictures for `--out`, never over an existing file.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

use cap_std::fs::{Dir, OpenOptions};
use view_image::Picture;

use crate::Failure;

/// Leaves room for a number and an extension within the usual limit of 255.
const MAX_STEM_BYTES: usize = 200;

pub(crate) struct OutDirectory {
    path: PathBuf,
    directory: Dir,
    /// For each file name, the last number tried.
    numbers: HashMap<(String, &'static str), u32>,
}

impl OutDirectory {
    pub(crate) fn create(path: PathBuf) -> Result<Self, Failure> {
        let directory = std::fs::create_dir_all(&path)
            .and_then(|()| Dir::open_ambient_dir(&path, cap_std::ambient_authority()))
            .map_err(|error| Failure::Usage(format!("cannot use {path:?} for --out: {error}")))?;
        Ok(Self {
            path,
            directory,
            numbers: HashMap::new(),
        })
    }

    /// Saves the pictures of the file at `source` under its name, and returns their paths.
    pub(crate) fn save(&mut self, source: &str, pictures: &[Picture]) -> io::Result<Vec<PathBuf>> {
        let stem = stem(source);
        pictures
            .iter()
            .map(|picture| self.save_one(&stem, picture))
            .collect()
    }

    fn save_one(&mut self, stem: &str, picture: &Picture) -> io::Result<PathBuf> {
        let bytes = base64_simd::STANDARD
            .decode_to_vec(&picture.data)
            .map_err(io::Error::other)?;
        let extension = if picture.mime == "image/png" {
            "png"
        } else {
            "jpg"
        };
        let number = self
            .numbers
            .entry((stem.to_owned(), extension))
            .or_default();
        loop {
            *number += 1;
            let name = match *number {
                1 => format!("{stem}.{extension}"),
                number => format!("{stem}-{number}.{extension}"),
            };
            match self
                .directory
                .open_with(&name, OpenOptions::new().write(true).create_new(true))
            {
                Ok(mut file) => {
                    file.write_all(&bytes)
                        .inspect_err(|_| drop(self.directory.remove_file(&name)))?;
                    return Ok(self.path.join(name));
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// The file's name without its extension, and without characters that cause trouble somewhere.
fn stem(source: &str) -> String {
    let name = source
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(source);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let plain = stem.replace(
        |char: char| char.is_control() || r#"\:*?"'<>|"#.contains(char),
        "_",
    );
    let plain = plain.trim_matches(['.', ' ', '_', '-']);
    match &plain[..plain.floor_char_boundary(MAX_STEM_BYTES)] {
        "" => "picture".to_owned(),
        stem => stem.to_owned(),
    }
}
