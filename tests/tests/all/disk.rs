//! Files for the tests of paths, the host and the command line.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{ImageFormat, Rgb, RgbImage};
use tempfile::TempDir;

/// A PNG whose width tells a test which file was shown.
pub fn png(width: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, 40, Rgb([200, 30, 30]))
        .write_to(&mut bytes, ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// A temporary directory, by its real path. Parent directories are made as needed.
pub struct Disk {
    pub top: PathBuf,
    _directory: TempDir,
}

impl Disk {
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self {
            top: directory.path().canonicalize().unwrap(),
            _directory: directory,
        }
    }

    /// The absolute path of `name`.
    pub fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.top.display())
    }

    pub fn dir(&self, name: &str) -> String {
        fs::create_dir_all(self.path(name)).unwrap();
        self.path(name)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        fs::write(self.with_parent(name), bytes).unwrap();
        self.path(name)
    }

    pub fn png(&self, name: &str, width: u32) -> String {
        self.file(name, png(width))
    }

    pub fn link(&self, name: &str, target: &str) -> String {
        std::os::unix::fs::symlink(target, self.with_parent(name)).unwrap();
        self.path(name)
    }

    fn with_parent(&self, name: &str) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        path
    }
}
