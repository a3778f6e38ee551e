//! Prints results, for people or as JSON.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;

use serde_json::{Value, json};
use view_image::{Error, Picture, View};

/// Prints a line on standard error, whether or not anyone reads it.
pub(crate) fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "error: {message}");
}

pub(crate) fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "warning: {message}");
}

pub(crate) struct Printer {
    stdout: BufWriter<StdoutLock<'static>>,
    json: bool,
    started: bool,
}

impl Printer {
    pub(crate) fn new(json: bool) -> Self {
        Self {
            stdout: BufWriter::new(io::stdout().lock()),
            json,
            started: false,
        }
    }

    /// `files` are where the pictures were saved, if they were.
    pub(crate) fn print(
        &mut self,
        path: &str,
        result: &Result<View, Error>,
        files: &[PathBuf],
    ) -> io::Result<()> {
        if self.json {
            let separator = if self.started { ",\n " } else { "[" };
            self.started = true;
            self.stdout.write_all(separator.as_bytes())?;
            serde_json::to_writer(&mut self.stdout, &element(path, result, files))?;
        } else {
            match result {
                Ok(view) => self.describe(view, files)?,
                Err(error) => complain(&error.to_string()),
            }
        }
        self.stdout.flush()
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.started {
            writeln!(self.stdout, "]")?;
        }
        self.stdout.flush()
    }

    fn describe(&mut self, view: &View, files: &[PathBuf]) -> io::Result<()> {
        writeln!(self.stdout, "{}", view.text)?;
        for (index, picture) in view.pictures.iter().enumerate() {
            let Picture {
                mime,
                width,
                height,
                tokens,
                data,
                ..
            } = picture;
            let bytes = data.trim_end_matches('=').len() * 3 / 4;
            write!(
                self.stdout,
                "  {mime} {width}x{height}, {bytes} bytes, {tokens} tokens"
            )?;
            if let Some(file) = files.get(index) {
                write!(self.stdout, ", saved as {file:?}")?;
            }
            writeln!(self.stdout)?;
        }
        Ok(())
    }
}

fn element(path: &str, result: &Result<View, Error>, files: &[PathBuf]) -> Value {
    let View {
        text,
        source,
        pictures,
        ..
    } = match result {
        Ok(view) => view,
        Err(error) => {
            return json!({"path": path, "error": {"kind": error.kind(), "message": error.to_string()}});
        }
    };
    let mut element = json!({
        "path": path,
        "text": text,
        "source": {"format": source.format, "width": source.width, "height": source.height, "pages": source.pages},
    });
    let pictures = pictures.iter().enumerate();
    element["pictures"] = pictures
        .map(|(index, shown)| picture(shown, files.get(index)))
        .collect();
    element
}

fn picture(picture: &Picture, file: Option<&PathBuf>) -> Value {
    let Picture {
        region, content, ..
    } = picture;
    let mut value = json!({
        "label": picture.label,
        "mime": picture.mime,
        "width": picture.width,
        "height": picture.height,
        "tokens": picture.tokens,
        "page": picture.page,
        "region": {"x": region.x, "y": region.y, "width": region.width, "height": region.height},
        "content": {"width": content.width, "height": content.height},
        "data": picture.data,
    });
    if let Some(file) = file {
        value["file"] = file.to_string_lossy().into();
    }
    value
}
