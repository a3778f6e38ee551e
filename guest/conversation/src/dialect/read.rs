//! Finds the turns of a request, and the parts of each.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::{Call, Holder, ImagePart, Layout, Owner, Part, Role, Turn};
use crate::Result;
use crate::json::Json;
use crate::wit::Dialect;
use crate::wording::BRIDGE;

pub fn read<'a>(dialect: Dialect, request: Json<'a>) -> Result<Vec<Turn<'a>>> {
    let request = match dialect {
        Dialect::Mcp => request.get("result").unwrap_or(request),
        _ => request,
    };
    let list = request.get(dialect.list());
    let is_valid = match dialect {
        // Its input may be one string, or come from a stored prompt.
        Dialect::OpenaiResponses => {
            let is_stored =
                || ["prompt", "previous_response_id", "conversation"].map(|key| request.get(key));
            list.is_some_and(|list| list.is_array() || list.is_string())
                || list.is_none() && is_stored().iter().any(Option::is_some)
        }
        Dialect::Gemini => list.is_some_and(|list| list.is_array() || list.is_object()),
        _ => list.is_some_and(Json::is_array),
    };
    if !is_valid {
        return Err(format!(
            "the request is not in the {} dialect: it must be an object with a list \"{}\"",
            dialect.name(),
            dialect.list()
        ));
    }

    let mut reader = Reader {
        dialect,
        open_calls: VecDeque::new(),
    };
    let mut turns = Vec::new();
    if dialect == Dialect::Mcp {
        turns.extend(list.map(|content| mcp_result(request, content)));
        return Ok(turns);
    }
    let system = either(request, "systemInstruction", "system_instruction");
    if let Some(system) = system
        .and_then(|system| system.get("parts"))
        .or(request.get("system"))
    {
        let mut turn = Turn::new(system, None, Role::Other);
        reader.content(&mut turn, system);
        turns.push(turn);
    }
    for (index, message) in list.into_iter().flat_map(Json::items).enumerate() {
        turns.push(reader.turn(message, index));
    }
    turns.extend(list.filter(|list| list.is_object()).map(|only| Turn {
        is_unlisted: true,
        ..reader.turn(only, 0)
    }));
    Ok(turns)
}

struct Reader<'a> {
    dialect: Dialect,
    /// The id and tool of each call that has no result yet.
    open_calls: VecDeque<(Cow<'a, str>, Cow<'a, str>)>,
}

impl<'a> Turn<'a> {
    fn new(json: Json<'a>, index: Option<usize>, role: Role) -> Self {
        Self {
            json,
            index,
            is_unlisted: false,
            role,
            content: None,
            holders: Vec::new(),
            reasoning: Vec::new(),
            last_result: None,
        }
    }
}

impl<'a> Reader<'a> {
    fn turn(&mut self, message: Json<'a>, index: usize) -> Turn<'a> {
        let kind = message.text("type");
        let role = match &*message.text("role") {
            "assistant" | "model" => Role::Model,
            "tool" | "function" => Role::Results,
            "system" | "developer" => Role::Other,
            "" if kind.ends_with("_output") => Role::Results,
            "" if self.dialect == Dialect::OpenaiResponses => Role::Model,
            _ => Role::User,
        };
        let mut turn = Turn::new(message, Some(index), role);
        let calls_before = self.open_calls.len();
        for call in message.get("tool_calls").into_iter().flat_map(Json::items) {
            let tool = either(call, "function", "custom").unwrap_or(call);
            self.open(call.text("id"), tool.text("name"));
        }

        let key = if self.dialect == Dialect::Gemini {
            "parts"
        } else {
            "content"
        };
        match (self.dialect, role, message.get(key)) {
            (Dialect::OpenaiResponses, ..) if kind.contains("_call") => {
                turn.holders.extend(self.responses_item(message, &kind));
            }
            (Dialect::Ollama, ..) => turn.holders.push(self.ollama_message(message, role)),
            (Dialect::OpenaiChat, Role::Results, Some(content)) => {
                let call = self.close(message.text("tool_call_id"), message.text("name"), false);
                turn.holders.push(mixed(Owner::Tool(call), content));
            }
            (_, _, Some(content)) => self.content(&mut turn, content),
            _ => {}
        }

        let says_only_the_bridge = |holder: &Holder| matches!(holder.parts[..], [Part::Text(text)] if text.escaped() == BRIDGE);
        if role == Role::Model
            && self.open_calls.len() == calls_before
            && turn.reasoning.is_empty()
            && turn.holders.iter().any(says_only_the_bridge)
        {
            turn.role = Role::Other;
        }
        turn
    }

    /// Reads a message's string or blocks.
    fn content(&mut self, turn: &mut Turn<'a>, content: Json<'a>) {
        turn.content = Some(content);
        for block in content.items() {
            let kind = block.text("type");
            if let Some(result) = self.result_block(block, &kind) {
                turn.holders.extend(result);
                (turn.role, turn.last_result) = (Role::Results, Some(block));
            } else if kind == "tool_use" {
                self.open(block.text("id"), block.text("name"));
            } else if let Some(call) = block.get("toolUse") {
                self.open(call.text("toolUseId"), call.text("name"));
            } else if let Some(call) = either(block, "functionCall", "function_call") {
                self.open(call.text("id"), call.text("name"));
            } else if kind == "document" {
                let pages = block.get("source").and_then(|source| source.get("content"));
                turn.holders
                    .extend(pages.map(|pages| mixed(Owner::Message, pages)));
            } else if self.dialect.results_are_blocks()
                && (kind.ends_with("thinking") || block.get("reasoningContent").is_some())
            {
                turn.reasoning.push(block);
            }
        }

        // Only now is the role known, since a result makes any message a turn of results.
        let is_model = turn.role == Role::Model;
        let owner = match turn.role {
            Role::User | Role::Results => Owner::Message,
            Role::Model if self.dialect == Dialect::Gemini => Owner::Message,
            _ => Owner::TextOnly { is_model },
        };
        let mut own = mixed(owner, content);
        // Gemini signs each part alone, and a signed one must come back as it was.
        own.parts.retain(|part| match part {
            Part::Image(image) => {
                either(image.json, "thoughtSignature", "thought_signature").is_none()
            }
            Part::Text(_) => true,
        });
        turn.holders.push(own);
    }

    /// If `block` is a tool's result, its contents if it has any.
    fn result_block(&mut self, block: Json<'a>, kind: &str) -> Option<Option<Holder<'a>>> {
        let (result, id, is_error) = if kind == "tool_result" {
            let is_error = block.is_true("is_error") || block.text("status") == "error";
            (block, "tool_use_id", is_error)
        } else if let Some(result) = block.get("toolResult") {
            (result, "toolUseId", result.text("status") == "error")
        } else {
            let result = either(block, "functionResponse", "function_response")?;
            let call = self.close(result.text("id"), result.text("name"), false);
            let texts = result.get("response").into_iter().flat_map(Json::strings);
            let images = result.get("parts").into_iter().flat_map(Json::items);
            let images = images.filter_map(ImagePart::read).map(Part::Image);
            return Some(Some(Holder {
                owner: Owner::Tool(call),
                layout: Layout::Apart(result, "parts"),
                parts: texts.map(Part::Text).chain(images).collect(),
            }));
        };
        let call = self.close(result.text(id), Cow::default(), is_error);
        Some(
            result
                .get("content")
                .map(|content| mixed(Owner::Tool(call), content)),
        )
    }

    fn responses_item(&mut self, item: Json<'a>, kind: &str) -> Option<Holder<'a>> {
        if !kind.ends_with("_output") {
            self.open(item.text("call_id"), item.text("name"));
            return None;
        }
        let owner = Owner::Tool(self.close(item.text("call_id"), item.text("name"), false));
        let output = item.get("output")?;
        match kind {
            "function_call_output" | "custom_tool_call_output" => Some(mixed(owner, output)),
            "computer_call_output" => Some(Holder {
                owner,
                layout: Layout::Screenshot,
                parts: vec![Part::Image(ImagePart::read(output)?)],
            }),
            _ => None,
        }
    }

    fn ollama_message(&mut self, message: Json<'a>, role: Role) -> Holder<'a> {
        let owner = match role {
            Role::Results => {
                let name = either(message, "tool_name", "name").and_then(Json::string);
                Owner::Tool(self.close(
                    message.text("tool_call_id"),
                    name.unwrap_or_default(),
                    false,
                ))
            }
            _ => Owner::Message,
        };
        let text = message.get("content").filter(|content| content.is_string());
        let images = message.get("images").into_iter().flat_map(Json::items);
        let images = images.map(ImagePart::bare).map(Part::Image);
        Holder {
            owner,
            layout: Layout::Apart(message, "images"),
            parts: text.map(Part::Text).into_iter().chain(images).collect(),
        }
    }

    fn open(&mut self, id: Cow<'a, str>, name: Cow<'a, str>) {
        /// More than a model makes in one turn. It keeps unanswered calls from slowing the search.
        const MAX_OPEN: usize = 1024;
        if self.open_calls.len() == MAX_OPEN {
            self.open_calls.pop_front();
        }
        self.open_calls.push_back((id, name));
    }

    /// Pairs a result with its call: by id, else by name, else in order.
    fn close(&mut self, id: Cow<'a, str>, name: Cow<'a, str>, is_error: bool) -> Call<'a> {
        let mut open = self.open_calls.iter();
        let index = if id.is_empty() {
            open.position(|(_, tool)| name.is_empty() || *tool == name)
        } else {
            open.position(|(open_id, _)| *open_id == id)
        };
        let called = index.and_then(|index| self.open_calls.remove(index));
        Call {
            id,
            name: called
                .filter(|_| name.is_empty())
                .map_or(name, |(_, tool)| tool),
            is_error,
        }
    }
}

fn mcp_result<'a>(result: Json<'a>, content: Json<'a>) -> Turn<'a> {
    let call = Call {
        id: Cow::default(),
        name: Cow::default(),
        is_error: result.is_true("isError"),
    };
    let mut holder = mixed(Owner::Tool(call), content);
    let structured = result
        .get("structuredContent")
        .into_iter()
        .flat_map(Json::strings);
    holder.parts.extend(structured.map(Part::Text));
    let mut turn = Turn::new(result, None, Role::Results);
    turn.holders.push(holder);
    turn
}

fn mixed<'a>(owner: Owner<'a>, content: Json<'a>) -> Holder<'a> {
    let mut parts = Vec::new();
    parts.extend(content.is_string().then_some(Part::Text(content)));
    for item in content.items() {
        match ImagePart::read(item) {
            Some(image) => parts.push(Part::Image(image)),
            None => {
                let texts = either(item, "text", "json")
                    .into_iter()
                    .flat_map(Json::strings);
                parts.extend(texts.map(Part::Text));
            }
        }
    }
    Holder {
        owner,
        layout: Layout::Mixed(content),
        parts,
    }
}

fn either<'a>(object: Json<'a>, key: &str, other_key: &str) -> Option<Json<'a>> {
    object.get(key).or_else(|| object.get(other_key))
}
