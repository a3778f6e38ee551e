//! Streams a JSON response, so that its text is never held whole.

use std::io::{self, BufWriter, Write};

use serde_json::Value;

use crate::wasi::http::types::{Fields, OutgoingBody, OutgoingResponse, ResponseOutparam};
use crate::wasi::io::streams::OutputStream;

type WriteBody = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()>>;

pub struct Response {
    status: u16,
    write_body: WriteBody,
}

impl Response {
    pub fn new(
        status: u16,
        write_body: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static,
    ) -> Self {
        Self {
            status,
            write_body: Box::new(write_body),
        }
    }

    pub fn json(status: u16, value: Value) -> Self {
        Self::new(status, move |out| Ok(serde_json::to_writer(out, &value)?))
    }

    pub fn send(self, out: ResponseOutparam) {
        let mut headers = vec![
            ("content-type".into(), b"application/json".into()),
            // The body repeats the caller's text, which no browser may take for a page.
            ("x-content-type-options".into(), b"nosniff".into()),
        ];
        if self.status == 405 {
            headers.push(("allow".into(), b"POST".into()));
        }
        let response = OutgoingResponse::new(Fields::from_list(&headers).expect("they are valid"));
        response.set_status_code(self.status).expect("it is valid");
        let body = response.body().expect("it is taken once");
        ResponseOutparam::set(out, Ok(response));

        let mut stream = BufWriter::new(Stream(body.write().expect("it is taken once")));
        let written = (self.write_body)(&mut stream).and_then(|()| stream.flush());
        drop(stream);
        // An unfinished body tells the client that it is cut short.
        if written.is_ok() {
            let _ = OutgoingBody::finish(body, None);
        }
    }
}

struct Stream(OutputStream);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            let permitted = self.0.check_write().map_err(gone)?;
            if permitted > 0 {
                let length = permitted.min(bytes.len() as u64) as usize;
                self.0.write(&bytes[..length]).map_err(gone)?;
                return Ok(length);
            }
            self.0.subscribe().block();
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.blocking_flush().map_err(gone)
    }
}

fn gone<E>(_: E) -> io::Error {
    io::ErrorKind::BrokenPipe.into()
}
