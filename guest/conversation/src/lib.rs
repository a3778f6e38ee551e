//! Puts pictures into a model's conversation.
//!
//! [`tool`] defines the tool and answers its calls, and [`guard`] makes a whole request safe. Both
//! find images in text with [`lift`], and know the wire formats only through [`dialect`].

mod dialect;
mod guard;
mod jobs;
mod json;
mod lift;
mod payload;
mod rope;
mod setup;
mod tool;
mod wording;

pub use bindings::exports::view_image::tool::conversation as wit;
use setup::Setup;
use shared::types::Size;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "conversations",
        with: { "view-image:tool/types@0.1.0": shared::types },
    });
}

/// Errors are one line for the operator.
type Result<T> = std::result::Result<T, String>;

/// Public for the fuzz targets.
pub struct Component;

impl wit::Guest for Component {
    fn define(settings: wit::Settings) -> Result<wit::Definition> {
        Ok(tool::define(&Setup::new(settings, None)?))
    }

    fn fit(settings: wit::Settings, source: Size) -> Result<wit::Fitted> {
        tool::fit(&Setup::new(settings, None)?, source)
    }

    fn plan_round(settings: wit::Settings, calls: Vec<wit::ToolCall>) -> Result<Vec<wit::Job>> {
        Ok(tool::plan(&Setup::new(settings, None)?, &calls))
    }

    fn answer_round(
        settings: wit::Settings,
        calls: Vec<wit::ToolCall>,
        outcomes: Vec<wit::Outcome>,
    ) -> Result<wit::Answer> {
        tool::answer(&Setup::new(settings, None)?, &calls, &outcomes)
    }

    fn plan_request(
        settings: wit::Settings,
        guard: wit::Guard,
        request: String,
    ) -> Result<Vec<wit::Job>> {
        guard::plan(settings, guard, &request)
    }

    fn prepare_request(
        settings: wit::Settings,
        guard: wit::Guard,
        request: String,
        outcomes: Vec<wit::Outcome>,
    ) -> Result<wit::Prepared> {
        guard::prepare(settings, guard, &request, &outcomes)
    }
}

bindings::export!(Component with_types_in bindings);
