//! The tool in a `rig` agent, on the Responses API, which takes pictures inside tool results.
//!
//! `OPENAI_API_KEY=… OPENAI_BASE_URL=… rig-agent MODEL QUESTION`

use anyhow::{Result, bail};
use rig_agent::AgentBuilder;
use rig_core::message::{ImageDetail, ImageMediaType, MimeType, ToolName, ToolResultContent};
use rig_core::providers::openai::OpenAI;
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::Value;
use view_image::{Dialect, Engine, Part, Tool, ToolSettings};

const MAX_STEPS: usize = 20;

#[tokio::main]
async fn main() -> Result<()> {
    let [_, model, question] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: rig-agent MODEL QUESTION");
    };
    let sandbox = Engine::new()?
        .sandbox()
        .mount(".", "/workspace")
        .profile(model)
        .build()?;
    let tool = Tool::new(&sandbox, Dialect::OpenaiResponses, ToolSettings::default())?;

    let agent = AgentBuilder::new(OpenAI::from_env()?.responses(model))
        .preamble(tool.guidance())
        .dynamic_tool(for_rig(tool)?)
        .build();
    println!(
        "{}",
        agent.prompt(question.as_str()).max_turns(MAX_STEPS).await?
    );
    Ok(())
}

fn for_rig(tool: Tool) -> Result<DynamicTool> {
    let name = ToolName::new(tool.name())?;
    let (description, schema) = (tool.description().to_owned(), tool.schema().clone());
    Ok(DynamicTool::new(
        name,
        description,
        schema,
        move |arguments| Box::pin(call(tool.clone(), arguments)),
    ))
}

/// rig writes the messages itself, so this takes the reply's parts. A failure is one of its texts.
async fn call(tool: Tool, arguments: Value) -> Result<ToolOutput, ToolExecutionError> {
    let answer = tool.call("", &arguments.to_string()).await;
    let replies = answer.map_err(ToolExecutionError::from_error)?.replies;
    let parts = replies.into_iter().flat_map(|reply| reply.parts);
    ToolOutput::content(parts.map(content).collect())
}

fn content(part: Part) -> ToolResultContent {
    match part {
        Part::Text(text) => ToolResultContent::text(text),
        Part::Picture(picture) => {
            let media_type = ImageMediaType::from_mime_type(&picture.mime);
            ToolResultContent::image_base64(picture.data, media_type, Some(ImageDetail::High))
        }
    }
}
