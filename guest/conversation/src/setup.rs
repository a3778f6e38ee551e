//! The settings, checked and with their defaults filled in.

use profiles::Profile;
use shared::types::{Budget, Detail, Options, Purpose};
use shared::wording::quote;

use crate::Result;
use crate::wit::{Dialect, Retention, Settings};

const NAME: &str = "view_image";
const MAX_PATHS: u32 = 8;
/// An MCP client refuses a result over 1 MiB. This leaves room for the envelope.
const MCP_RESULT_BYTES: u64 = 1_040_000;
/// The pictures in such a result, before base64, with room for their text.
pub const MCP_PICTURE_BYTES: u64 = 700_000;

pub const NO_BUDGET: Budget = Budget {
    pictures: None,
    tokens: None,
    bytes: None,
};

pub struct Setup {
    pub dialect: Dialect,
    pub name: String,
    pub description: Option<String>,
    pub max_paths: usize,
    /// They name `profile`.
    pub options: Options,
    pub profile: Profile,
    pub retention: Retention,
    /// Whether an edit invalidates the reasoning after it.
    pub binds_reasoning: bool,
    lifting: bool,
    lifting_exempt: Vec<String>,
}

impl Setup {
    /// `model` is the one that a request names.
    pub fn new(settings: Settings, model: Option<&str>) -> Result<Self> {
        let dialect = settings.dialect;
        let mut options = settings.options.unwrap_or_default();
        let name = settings.name.unwrap_or_else(|| NAME.to_owned());
        let max_paths = settings.max_paths.unwrap_or(MAX_PATHS);
        check(&name, max_paths, &options)?;

        // A request's model is a name, and is never read as a profile's text.
        let model = model.filter(|model| !model.is_empty() && !profiles::is_json(model));
        let chosen = options.profile.as_deref();
        let resolve =
            |spec: Option<&str>| Profile::resolve(spec).map_err(|error| error.to_string());
        let binds_reasoning = resolve(model.or(chosen))?.binds_reasoning;
        let spec = chosen.or(model).unwrap_or(dialect.default_profile());
        let spec = match dialect {
            Dialect::Bedrock if !profiles::is_json(spec) => format!("bedrock/{}", spec.trim()),
            _ => spec.to_owned(),
        };
        let mut profile = resolve(Some(&spec))?;
        if dialect == Dialect::Mcp {
            profile.max_request_bytes = profile.max_request_bytes.min(MCP_RESULT_BYTES);
        }
        options.profile = Some(spec);

        Ok(Self {
            dialect,
            name,
            description: settings.description,
            max_paths: max_paths as usize,
            options,
            profile,
            retention: match dialect {
                // The client keeps the history, so nothing could resolve a reference.
                Dialect::Mcp => Retention::Keep,
                _ => settings.retention.unwrap_or(Retention::Keep),
            },
            binds_reasoning,
            lifting: settings.lifting.unwrap_or(true),
            lifting_exempt: settings.lifting_exempt.unwrap_or_default(),
        })
    }

    pub fn lifts_from(&self, tool: &str) -> bool {
        self.lifting && tool != self.name && !self.lifting_exempt.iter().any(|name| name == tool)
    }

    /// Whether a tool's result may hold images.
    pub fn nests(&self, is_error: bool) -> bool {
        self.dialect == Dialect::Mcp
            || self.profile.nests_in(self.dialect.name())
                && !(is_error && self.dialect.results_are_blocks())
    }

    /// The nearest level that the model has.
    pub fn supported(&self, detail: Detail) -> Detail {
        match detail {
            Detail::Original if !self.profile.has_original_detail() => Detail::High,
            _ => detail,
        }
    }

    /// For an image that is already in the conversation, and whose part will say `detail`.
    ///
    /// It is held only to the hard limits, so that every picture that the tool shows passes.
    pub fn guard_options(&self, detail: Option<Detail>, budget: Budget) -> Options {
        let detail = detail.filter(|_| self.dialect.has_detail());
        Options {
            profile: self.options.profile.clone(),
            max_side: self.options.max_side,
            detail: Some(detail.unwrap_or(Detail::Original)),
            budget: Some(budget),
            purpose: Some(Purpose::Guard),
            limits: self.options.limits,
            ..Options::default()
        }
    }

    /// For a file that another tool says it saved. The guard's purpose would return no data.
    pub fn saved_options(&self, budget: Budget) -> Options {
        Options {
            purpose: None,
            detail: Some(Detail::High),
            budget: Some(Budget {
                pictures: budget.pictures.or(Some(1)),
                ..budget
            }),
            ..self.guard_options(None, budget)
        }
    }
}

fn check(name: &str, max_paths: u32, options: &Options) -> Result<()> {
    let is_allowed = |char: char| char.is_ascii_alphanumeric() || "_-".contains(char);
    let is_name = name.len() <= 64
        && name.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_')
        && name.chars().all(is_allowed);
    let problem = match options {
        _ if !is_name => &format!(
            "the tool's name {} must be 1 to 64 letters, digits, _ or -, and start with a letter or _",
            quote(name)
        ),
        _ if max_paths == 0 => "max-paths must be at least 1",
        Options {
            max_side: Some(0), ..
        } => "max-side must be at least 1",
        Options {
            scale_percent: Some(0 | 101..),
            ..
        } => "scale-percent must be from 1 to 100",
        _ => return Ok(()),
    };
    Err(problem.to_owned())
}
