//! The WIT types, limits and wording that the components share.

pub mod limits;
pub mod wording;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package view-image:shared; world shared { import view-image:tool/types@0.1.0; }",
    world: "view-image:shared/shared",
    generate_all,
    generate_unused_types: true,
    additional_derives: [PartialEq],
});

pub use view_image::tool::types;

#[allow(clippy::derivable_impls, reason = "the type is generated")]
impl Default for types::Options {
    fn default() -> Self {
        Self {
            profile: None,
            max_side: None,
            scale_percent: None,
            region: None,
            page: None,
            last_page: None,
            detail: None,
            budget: None,
            purpose: None,
            limits: None,
            home: None,
            working_directory: None,
            aliases: None,
        }
    }
}

impl types::Error {
    /// An error about the file called `name`, whose message opens with that name.
    pub fn about(name: Option<&str>, kind: types::Fault, problem: impl std::fmt::Display) -> Self {
        let message = format!("{}: {problem}", wording::label(name));
        Self { kind, message }
    }
}
