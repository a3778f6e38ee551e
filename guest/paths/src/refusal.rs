//! The errors about paths. They repeat only the caller's text and names from inside the roots.

use shared::types::{Error, Fault};
use shared::wording::quote;

use crate::spelling::{Spelling, strip_prefix_in_any_case};
use crate::suggest::{Contents, Sample};
use crate::tree::Obstacle;

/// `PATH_MAX` on Linux.
const MAX_PATH_BYTES: usize = 4096;

/// Refuses text that no file can be called.
pub(crate) fn check_text(path: &str) -> Result<(), Error> {
    if path.is_empty() {
        Err(invalid(
            path,
            "the path is empty. Give the path of an image file.",
        ))
    } else if path.len() > MAX_PATH_BYTES {
        let start = &path[..path.floor_char_boundary(40)];
        let problem = format!(
            "this starts a path of {} bytes, over the limit of {MAX_PATH_BYTES}. \
             Give the path of an image file, not its contents.",
            path.len()
        );
        Err(invalid(start, &problem))
    } else if path.contains('\0') {
        Err(invalid(
            path,
            "a path cannot hold a NUL character. Remove it.",
        ))
    } else {
        Ok(())
    }
}

/// Explains text that names no file and was probably never meant to.
pub(crate) fn not_a_path(path: &str, spellings: &[Spelling]) -> Option<Error> {
    if path.trim().is_empty() {
        return check_text("").err();
    }
    spellings.iter().find_map(|spelling| {
        let text = spelling.to_string();
        if strip_prefix_in_any_case(&text, "data:").is_some() {
            let problem = "this is a data URL. Save the image as a file and view that.";
            return Some(invalid("data:…", problem));
        }
        let (scheme, _) = text.split_once("://")?;
        let is_remote = scheme.len() > 1
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !scheme.eq_ignore_ascii_case("file");
        let problem = "this is a web address, and only files are read. \
                       Download it into an allowed directory and view that file.";
        is_remote.then(|| invalid(path, problem))
    })
}

fn invalid(path: &str, problem: &str) -> Error {
    Error::about(Some(path), Fault::InvalidPath, problem)
}

pub(crate) fn outside(path: &str, roots: &[String]) -> Error {
    let problem = if roots.is_empty() {
        "no directory has been granted, so no file can be read. \
         The host must grant one as a root (a WASI preopen)."
            .to_owned()
    } else {
        format!(
            "the path leads outside the allowed directories: {}. \
             Copy the file into one of them and view the copy.",
            quote_all(roots)
        )
    };
    Error::about(Some(path), Fault::OutsideRoots(roots.to_vec()), problem)
}

pub(crate) fn not_found(path: &str, matches: Vec<String>) -> Error {
    let problem = if matches.is_empty() {
        "no such file. Check the path, or view a directory to list its images.".to_owned()
    } else {
        format!("no such file. Close matches: {}.", quote_all(&matches))
    };
    Error::about(Some(path), Fault::NotFound(matches), problem)
}

pub(crate) fn is_directory(path: &str, contents: Contents) -> Error {
    let listed = |sample: &Sample| {
        let paths = quote_all(&sample.paths);
        match (sample.total - sample.paths.len(), contents.complete) {
            (0, true) => paths,
            (0, false) => format!("{paths} and perhaps more"),
            (more, true) => format!("{paths} and {more} more"),
            (more, false) => format!("{paths} and at least {more} more"),
        }
    };
    let none = if contents.complete {
        "this is a directory with no image files"
    } else {
        "this is a huge directory with no image files among the entries that were read"
    };
    let problem = if contents.images.total > 0 {
        format!(
            "this is a directory. View one of its images: {}.",
            listed(&contents.images)
        )
    } else if contents.directories.total > 0 {
        format!(
            "{none}. Try its subdirectories: {}.",
            listed(&contents.directories)
        )
    } else {
        format!("{none}. Give the path of a file.")
    };
    Error::about(
        Some(path),
        Fault::IsDirectory(contents.images.paths),
        problem,
    )
}

pub(crate) fn blocked(path: &str, obstacle: Obstacle, roots: &[String]) -> Error {
    match obstacle {
        Obstacle::Escape => outside(path, roots),
        Obstacle::BrokenLink => Error::about(
            Some(path),
            Fault::NotFound(Vec::new()),
            "a symbolic link in the path leads to nothing. Give the path of the file itself.",
        ),
        Obstacle::Loop => invalid(
            path,
            "the symbolic links in the path form a loop. Give the path of the file itself.",
        ),
        Obstacle::Denied | Obstacle::Unlisted | Obstacle::Failed(_) => unreadable(path, &obstacle),
    }
}

/// The error for a FIFO, a socket or a device.
pub fn not_a_file(path: &str) -> Error {
    let problem =
        "this is a pipe, a socket or a device. Save the image as a regular file and view that.";
    Error::about(Some(path), Fault::NotAFile, problem)
}

/// The error for a file that was found and cannot be read.
pub fn unreadable(path: &str, obstacle: &Obstacle) -> Error {
    let problem = match obstacle {
        Obstacle::Unlisted => {
            let problem = "this is a directory. Give the path of a file.";
            return Error::about(Some(path), Fault::IsDirectory(Vec::new()), problem);
        }
        Obstacle::Denied => {
            "permission to read it is denied. Make it readable, or view a copy.".to_owned()
        }
        Obstacle::Failed(cause) => {
            format!("the system cannot read it ({cause}). Try again, or view a copy.")
        }
        Obstacle::Escape | Obstacle::BrokenLink | Obstacle::Loop => {
            "it changed while it was being read. Try again.".to_owned()
        }
    };
    Error::about(Some(path), Fault::Unreadable, problem)
}

fn quote_all(texts: &[String]) -> String {
    let quoted: Vec<_> = texts.iter().map(|text| quote(text)).collect();
    quoted.join(", ")
}
