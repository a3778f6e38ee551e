//! The tool and the guard, with the real decoders behind them.

use std::mem;

use conversation::Component;
use conversation::wit::{
    CallState, Dialect, Failure, Guard, Guest, Job, Origin, Outcome, Piece, Reply, Retention,
    Settings, Span, ToolCall, Viewed,
};
use images::Image;

use crate::image::render;

pub const DIALECTS: [Dialect; 7] = [
    Dialect::OpenaiChat,
    Dialect::OpenaiResponses,
    Dialect::Anthropic,
    Dialect::Gemini,
    Dialect::Bedrock,
    Dialect::Ollama,
    Dialect::Mcp,
];

/// What every path leads to.
const FILE: &[u8] = b"P2 3 2 9 0 1 2 7 8 9";

/// Settings that vary with the length of `input`.
pub fn settings(dialect: Dialect, input: &str) -> Settings {
    let retentions = [Retention::Keep, Retention::Last(1), Retention::NextCall];
    Settings {
        dialect,
        name: None,
        description: None,
        max_paths: None,
        options: None,
        retention: Some(retentions[input.len() % retentions.len()]),
        lifting: None,
        lifting_exempt: None,
    }
}

/// The reply to one call of the tool called `name`. It must be JSON in every dialect.
pub fn answer(name: &str, state: CallState) -> Reply {
    let (CallState::Arguments(text) | CallState::Output(text) | CallState::Failed(text)) = &state;
    let settings = settings(DIALECTS[text.len() % DIALECTS.len()], text);
    let calls = vec![ToolCall {
        id: "1".to_owned(),
        name: name.to_owned(),
        state,
    }];
    let jobs = Component::plan_round(settings.clone(), calls.clone()).unwrap();
    let (outcomes, data) = run(jobs, "");
    let mut answer = Component::answer_round(settings, calls, outcomes).unwrap();
    let messages = join(&answer.messages, "", &data);
    serde_json::from_str::<Vec<serde_json::Value>>(&messages).expect(&messages);
    assert_eq!(answer.replies.len(), 1);
    answer.replies.remove(0)
}

/// The guarded request, unless it is refused.
pub fn prepare(settings: &Settings, request: &str) -> Option<String> {
    let guard = Guard {
        repair: None,
        image_tokens: None,
        reads_files: Some(true),
    };
    let jobs = Component::plan_request(settings.clone(), guard, request.to_owned()).ok()?;
    let (outcomes, data) = run(jobs, request);
    let prepared = Component::prepare_request(settings.clone(), guard, request.into(), outcomes);
    Some(join(&prepared.unwrap().body, request, &data))
}

/// Each job's outcome, and the data of its pictures.
fn run(jobs: Vec<Job>, request: &str) -> (Vec<Outcome>, Vec<Vec<String>>) {
    let run_one = |mut job: Job| {
        let image = match job.origin {
            Origin::Path(_) => Image::Bytes(FILE.to_vec()),
            Origin::Span(span) => Image::Base64(slice(request, span).to_owned()),
            Origin::Base64(text) => Image::Base64(text),
        };
        // A zoom would be slow to encode.
        job.options.max_side = Some(64);
        match render(image, job.options) {
            Ok(mut view) => {
                let pictures = view.pictures.iter_mut();
                let data: Vec<_> = pictures.map(|it| mem::take(&mut it.data)).collect();
                let viewed = Viewed {
                    view,
                    lengths: data.iter().map(|data| data.len() as u32).collect(),
                    digest: Some("0".to_owned()),
                };
                (Ok(viewed), data)
            }
            Err(error) => {
                let (kind, message) = ("corrupt".to_owned(), error.message);
                (Err(Failure { kind, message }), Vec::new())
            }
        }
    };
    jobs.into_iter().map(run_one).unzip()
}

fn join(pieces: &[Piece], request: &str, data: &[Vec<String>]) -> String {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Span(span) => slice(request, *span),
        Piece::Data(index) => &data[index.job as usize][index.picture as usize],
    });
    texts.collect()
}

fn slice(request: &str, span: Span) -> &str {
    &request[span.start as usize..span.end as usize]
}
