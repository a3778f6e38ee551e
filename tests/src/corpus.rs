//! Finds the real files that `VIEW_IMAGE_CORPUS` names.

use std::io;
use std::path::{Path, PathBuf};

const EXTENSIONS: &[&str] = &[
    "apng", "avif", "bmp", "exr", "gif", "hdr", "heic", "heif", "ico", "jpeg", "jpg", "jxl", "mpo",
    "pam", "pbm", "pgm", "png", "pnm", "ppm", "psb", "psd", "qoi", "tga", "tif", "tiff", "webp",
];

/// The corpus, if there is one.
pub fn directory() -> Option<PathBuf> {
    let directory = std::env::var_os("VIEW_IMAGE_CORPUS").filter(|value| !value.is_empty())?;
    Some(crate::in_repository(directory))
}

/// Every file under `directory` that is named as a format that we read, in order.
pub fn images(directory: &Path) -> io::Result<Vec<PathBuf>> {
    named(directory, EXTENSIONS)
}

/// Every file under `directory` with one of `extensions`, in order.
pub fn named(directory: &Path, extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in directory.read_dir()? {
        let path = entry?.path();
        let extension = path.extension().unwrap_or_default();
        if path.is_dir() {
            files.extend(named(&path, extensions)?);
        } else if extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
