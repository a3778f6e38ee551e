//! Binds tools to an agent's sandbox, whichever is registered first, and checks that they can work.

use crate::{ConversationError, Dialect, Error, Sandbox, Tool, ToolSettings};

/// One grey pixel.
const PROBE: &[u8] = b"P5 1 1 255\n\x80";

/// A tool that has yet to meet its agent.
#[derive(Clone, Debug)]
#[must_use]
pub struct ToolProvider {
    dialect: Dialect,
    settings: ToolSettings,
    sandbox: Option<Sandbox>,
}

impl ToolProvider {
    /// A tool that reads the sandbox of the agent that it is added to.
    pub fn new(dialect: Dialect, settings: ToolSettings) -> Self {
        Self {
            dialect,
            settings,
            sandbox: None,
        }
    }

    /// Names the sandbox to read. If the agent has one, it must be this one or a clone of it.
    pub fn sandbox(mut self, sandbox: &Sandbox) -> Self {
        self.sandbox = Some(sandbox.clone());
        self
    }
}

/// What an agent has registered, in any order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AgentSetup {
    sandboxes: Vec<Sandbox>,
    providers: Vec<ToolProvider>,
    cannot_make_files: bool,
}

/// The outcome of [`AgentSetup::bind`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bound {
    /// In the order of registration.
    pub tools: Vec<Tool>,
    /// For the operator.
    pub warnings: Vec<Warning>,
}

/// Why an agent's tools cannot be bound.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// Neither the tool nor the agent has a sandbox.
    #[error("the image tool has no sandbox: give one to the agent, or name one for the tool")]
    NoSandbox,
    /// The tool would not see the files that the agent makes. Holds the roots of each.
    #[error(
        "the image tool's sandbox (roots {tool:?}) is not the agent's (roots {agent:?}): \
         give both the same one, or name none for the tool"
    )]
    Mismatch {
        /// Of the tool's sandbox.
        tool: Vec<String>,
        /// Of the agent's.
        agent: Vec<String>,
    },
    /// The agent was given different sandboxes.
    #[error("the agent has more than one sandbox: give it one, with all the roots")]
    SeveralSandboxes,
    /// Two tools have this name.
    #[error("two tools are both called {0:?}")]
    DuplicateName(String),
    /// A tool's settings are not valid.
    #[error(transparent)]
    Tool(#[from] ConversationError),
}

/// A set-up that is valid and will not do what its author wants. Each case holds the tool's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// The sandbox grants no directory.
    #[error("{0} can read no file, since its sandbox has no root")]
    NoRoots(String),
    /// The profile is for a model without vision.
    #[error("{0} will show nothing, since its profile says that the model cannot see")]
    ModelCannotSee(String),
    /// The limits or the options leave no room for any image.
    #[error("{0} cannot show even an image of one pixel. {1}")]
    NothingFits(String, Error),
    /// See [`AgentSetup::cannot_make_files`].
    #[error("{0} can show only files that are already there, since no tool of the agent makes any")]
    NothingMakesFiles(String),
}

impl AgentSetup {
    /// Registers the sandbox in which the agent works.
    pub fn sandbox(mut self, sandbox: &Sandbox) -> Self {
        self.sandboxes.push(sandbox.clone());
        self
    }

    /// Registers a tool.
    pub fn tool(mut self, provider: ToolProvider) -> Self {
        self.providers.push(provider);
        self
    }

    /// Says that the agent has no shell or other tool that can list, make or download files.
    pub fn cannot_make_files(mut self) -> Self {
        self.cannot_make_files = true;
        self
    }

    /// Makes the tools. This blocks, as [`Tool::new`] does.
    ///
    /// # Errors
    ///
    /// Fails if a tool has no sandbox or another than the agent's, or settings that are not valid.
    pub fn bind(self) -> Result<Bound, BindError> {
        if self
            .sandboxes
            .iter()
            .any(|other| !other.is(&self.sandboxes[0]))
        {
            return Err(BindError::SeveralSandboxes);
        }
        let mut bound = Bound {
            tools: Vec::new(),
            warnings: Vec::new(),
        };
        for provider in self.providers {
            let sandbox = choose(provider.sandbox.as_ref(), self.sandboxes.first())?;
            let tool = Tool::new(sandbox, provider.dialect, provider.settings)?;
            let name = tool.name().to_owned();
            if bound.tools.iter().any(|other| other.name() == name) {
                return Err(BindError::DuplicateName(name));
            }
            bound.warnings.extend(tool.warnings());
            if self.cannot_make_files {
                bound.warnings.push(Warning::NothingMakesFiles(name));
            }
            bound.tools.push(tool);
        }
        Ok(bound)
    }
}

fn choose<'a>(
    tool: Option<&'a Sandbox>,
    agent: Option<&'a Sandbox>,
) -> Result<&'a Sandbox, BindError> {
    let roots = |sandbox: &Sandbox| sandbox.roots().map(String::from).collect();
    match (tool, agent) {
        (Some(tool), Some(agent)) if !tool.is(agent) => Err(BindError::Mismatch {
            tool: roots(tool),
            agent: roots(agent),
        }),
        _ => tool.or(agent).ok_or(BindError::NoSandbox),
    }
}

impl Tool {
    /// What will keep this tool from working. It blocks while it tries a tiny image.
    pub fn warnings(&self) -> Vec<Warning> {
        let (sandbox, name) = (self.sandbox(), || self.name().to_owned());
        let of_files = (!sandbox.reads_files()).then(|| Warning::NoRoots(name()));
        let of_pictures = match sandbox.view_bytes_blocking(None, PROBE, &self.settings().options) {
            Ok(view) => view
                .pictures
                .is_empty()
                .then(|| Warning::ModelCannotSee(name())),
            Err(error) => Some(Warning::NothingFits(name(), error)),
        };
        of_files.into_iter().chain(of_pictures).collect()
    }
}
