//! The `http` component: `POST /view` and `POST /prepare`, in front of `images` and `conversation`.

#![cfg(target_arch = "wasm32")]

mod body;
mod memory;
mod prepare;
mod query;
mod refusal;
mod response;
mod view;

use shared::wording::quote;

use query::Query;
use refusal::Refusal;
use response::Response;
use wasi::http::types::{IncomingRequest, Method, ResponseOutparam};

wit_bindgen::generate!({
    path: ["../../wit", "wit"],
    world: "view-image:http/handler",
    with: { "view-image:tool/types@0.1.0": shared::types },
    generate_all,
});

struct Handler;

impl exports::wasi::http::incoming_handler::Guest for Handler {
    fn handle(request: IncomingRequest, out: ResponseOutparam) {
        route(&request).unwrap_or_else(Response::from).send(out);
    }
}

fn route(request: &IncomingRequest) -> Result<Response, Refusal> {
    let target = request.path_with_query().unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((&target, ""));
    let serve = match path.trim_end_matches('/') {
        "/view" => view::serve,
        "/prepare" => prepare::serve,
        _ => {
            let message = format!("there is no {}: post to /view or /prepare", quote(path));
            return Err(Refusal::new(404, "no-such-route", message));
        }
    };
    if !matches!(request.method(), Method::Post) {
        return Err(Refusal::new(405, "method-not-allowed", "use POST"));
    }
    serve(request, Query::parse(query))
}

export!(Handler);
