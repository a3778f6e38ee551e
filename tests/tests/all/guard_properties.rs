//! What holds for every request that `prepare` returns, over generated conversations.

use std::sync::LazyLock;

use serde_json::{Value, json};
use view_image::{Action, Engine, PrepareOptions, Prepared, Retention, Tool, ToolSettings};
use view_image_tests::fixtures::{png, scene};
use view_image_tests::provider::script::{self, BROKEN, SOUND, Script};
use view_image_tests::provider::{
    self, ALL, ANTHROPIC, BEDROCK, Item, OPENAI_CHAT, Provider, Role, Turn, write,
};

const SEEDS: u64 = 8;
const STEPS: usize = 18;
/// A parser that read this and printed it again would change its order, numbers or escapes.
const UNKNOWN_FIELD: &str =
    r#""x_vendor":{"z":1.50,"a":123456789012345678901234567890,"e":1E2,"s":"\u00e9\/"}"#;

/// An agent that keeps its history as it came, and guards each request.
struct Agent {
    provider: Provider,
    tool: Tool,
    history: Vec<Value>,
    /// The messages of the last request.
    sent: Vec<Value>,
    removed: usize,
}

/// One request that the provider accepted.
struct Exchange {
    prepared: Prepared,
    turns: Vec<Turn>,
    breaks_prefix: bool,
    cuts: bool,
}

impl Agent {
    fn new(provider: Provider, retention: Retention) -> Self {
        static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new().unwrap());
        let settings = ToolSettings {
            retention,
            ..ToolSettings::default()
        };
        let tool = Tool::new(
            &ENGINE.sandbox().build().unwrap(),
            provider.dialect,
            settings,
        )
        .unwrap();
        Self {
            provider,
            tool,
            history: Vec::new(),
            sent: Vec::new(),
            removed: 0,
        }
    }

    fn add(&mut self, turns: &[Turn]) {
        let dialect = self.provider.dialect;
        self.history
            .extend(turns.iter().flat_map(|turn| write::messages(dialect, turn)));
    }

    fn body(&self) -> String {
        let request = self
            .provider
            .request(&self.history, &[self.tool.definition().clone()]);
        format!("{{{UNKNOWN_FIELD},{}", &request.to_string()[1..])
    }

    fn prepare(&self, body: &str) -> Prepared {
        self.tool
            .prepare_blocking(body, &PrepareOptions::default())
            .unwrap()
    }

    fn send(&mut self, case: &str) -> Exchange {
        let prepared = self.prepare(&self.body());
        let turns = self
            .provider
            .accept(&prepared.body)
            .unwrap_or_else(|why| panic!("{case}: {why:#}"));
        let request = serde_json::from_str(&prepared.body).unwrap();
        let sent = provider::history(self.provider.dialect, &request).to_vec();
        let changes = prepared.report.changes.iter();
        let removed = changes
            .filter(|change| change.action == Action::Removed)
            .count();
        let (breaks_prefix, cuts) = (!sent.starts_with(&self.sent), removed > self.removed);
        (self.sent, self.removed) = (sent, removed);
        Exchange {
            prepared,
            turns,
            breaks_prefix,
            cuts,
        }
    }
}

/// Plays every script to every provider, which must accept each request, and calls `check` on it.
fn for_each_request(retention: Retention, check: impl Fn(&Agent, &Script, &Exchange, &str)) {
    for (provider, first) in ALL.into_iter().zip((0..).step_by(SEEDS as usize)) {
        for seed in first..first + SEEDS {
            let (mut agent, mut script) = (Agent::new(provider, retention), Script::new(seed));
            agent.add(&[script.user()]);
            for step in 0..STEPS {
                let case = format!(
                    "{} as {}, seed {seed}, step {step}",
                    provider.model, provider.dialect
                );
                let exchange = agent.send(&case);
                check(&agent, &script, &exchange, &case);
                agent.add(&script.step(provider::signature(&agent.sent)));
            }
        }
    }
}

fn assert_idempotent(agent: &Agent, _: &Script, exchange: &Exchange, case: &str) {
    let again = agent.prepare(&exchange.prepared.body);
    assert!(
        again.body == exchange.prepared.body,
        "{case}: {}",
        again.report
    );
}

#[test]
fn every_request_is_accepted_and_a_second_pass_changes_nothing() {
    for_each_request(Retention::Keep, assert_idempotent);
}

#[test]
fn that_also_holds_for_the_last_few_images() {
    for_each_request(Retention::Last(2), assert_idempotent);
}

#[test]
fn that_also_holds_for_images_shown_to_the_next_call_only() {
    for_each_request(Retention::NextCall, assert_idempotent);
}

#[test]
fn the_prefix_breaks_and_images_are_lost_only_when_a_limit_forces_a_cut() {
    for_each_request(Retention::Keep, |agent, script, exchange, case| {
        assert!(exchange.cuts || !exchange.breaks_prefix, "{case}");
        if script.images <= agent.provider.max_images {
            let shown = provider::images(&exchange.turns).len();
            assert!(!exchange.cuts, "{case}");
            assert!(
                (script.sound_images..=script.images).contains(&shown),
                "{case}: {shown} of {}",
                script.sound_images
            );
        }
    });
}

#[test]
fn all_other_content_is_untouched() {
    for_each_request(Retention::Keep, |agent, script, exchange, case| {
        let body = &exchange.prepared.body;
        assert!(body.contains(UNKNOWN_FIELD), "{case}");
        assert!(
            body.contains(&agent.tool.definition().to_string()),
            "{case}"
        );
        let mut rest = body.as_str();
        for text in &script.kept {
            (_, rest) = rest
                .split_once(text)
                .unwrap_or_else(|| panic!("{case}: {text:.40} is lost"));
        }
        if agent.removed == 0 {
            let is_the_model_s = |it: &&Value| {
                matches!(it["role"].as_str(), Some("assistant" | "model"))
                    || it["type"] == "reasoning"
            };
            for message in agent.history.iter().filter(is_the_model_s) {
                assert!(body.contains(&message.to_string()), "{case}: {message}");
            }
            let links = |body: &str| body.matches("https://example.com/").count();
            assert_eq!(links(body), links(&agent.body()), "{case}");
        }
    });
}

fn user(items: Vec<Item>) -> Turn {
    Turn {
        role: Role::User,
        items,
    }
}

/// A call and its result.
fn round(signature: String, id: String, items: Vec<Item>) -> [Turn; 2] {
    let call = vec![Item::Reasoning(signature), Item::Call(id.clone())];
    let result = vec![Item::Result {
        id,
        is_error: false,
        items,
    }];
    [
        Turn {
            role: Role::Assistant,
            items: call,
        },
        Turn {
            role: Role::Tool,
            items: result,
        },
    ]
}

#[test]
fn two_hundred_screenshots_break_the_prefix_once_for_each_cut() {
    for provider in ALL {
        let mut agent = Agent::new(provider, Retention::Keep);
        agent.add(&[user(vec![Item::Text("Book a table.".into())])]);
        agent.send(provider.model);
        let mut breaks = 0;
        for step in 0..200 {
            let screen = script::image("png", &png::plain(scene::flat(64, 64, [step, 0, 0])));
            let signature = provider::signature(&agent.sent);
            agent.add(&round(
                signature,
                format!("call_{step}"),
                vec![Item::Image(screen.clone())],
            ));
            let case = format!("{} as {}, step {step}", provider.model, provider.dialect);
            let exchange = agent.send(&case);
            assert_eq!(exchange.breaks_prefix, exchange.cuts, "{case}");
            assert_eq!(
                provider::images(&exchange.turns).last().unwrap().data,
                screen.data,
                "{case}"
            );
            breaks += usize::from(exchange.breaks_prefix);
        }
        // A cut frees half of the room.
        let limit = provider.max_images;
        let most = 200_usize.saturating_sub(limit).div_ceil(limit / 2);
        println!(
            "{} as {}: {breaks} breaks",
            provider.model, provider.dialect
        );
        assert!(
            breaks <= most && (breaks > 0) == (most > 0),
            "{provider:?}: {breaks}"
        );
    }
}

#[test]
fn the_stand_in_refuses_each_kind_of_bad_request() {
    let verdict = |provider: Provider, turns: &[Turn]| {
        let messages: Vec<_> = turns
            .iter()
            .flat_map(|turn| write::messages(provider.dialect, turn))
            .collect();
        let verdict = provider.accept(&provider.request(&messages, &[]).to_string());
        verdict.map_or_else(|why| format!("{why:#}"), |_| "accepted".to_owned())
    };
    let showing = |image: &provider::Image, count| user(vec![Item::Image(image.clone()); count]);
    let signed = || provider::signature(&[]);
    let [call, result] = round(signed(), "a".into(), vec![Item::Image(SOUND[0].clone())]);
    let hello = user(vec![Item::Text("Hello".into())]);
    let cases = [
        (ANTHROPIC, vec![showing(&SOUND[0], 1)], "accepted"),
        (ANTHROPIC, vec![showing(&SOUND[2], 1)], "labelled"),
        (ANTHROPIC, vec![showing(&SOUND[3], 1)], "not supported"),
        (ANTHROPIC, vec![showing(&SOUND[5], 1)], "upright"),
        (ANTHROPIC, vec![showing(&SOUND[6], 1)], "animated"),
        (ANTHROPIC, vec![showing(&SOUND[7], 1)], "opaque"),
        (ANTHROPIC, vec![showing(&SOUND[8], 1)], "16x14"),
        (ANTHROPIC, vec![showing(&SOUND[10], 20)], "accepted"),
        (ANTHROPIC, vec![showing(&SOUND[10], 21)], "2560x200"),
        (ANTHROPIC, vec![showing(&SOUND[11], 1)], "100x9000"),
        (ANTHROPIC, vec![showing(&BROKEN[1], 1)], "does not decode"),
        (ANTHROPIC, vec![showing(&BROKEN[4], 1)], "not base64"),
        (ANTHROPIC, vec![call.clone(), result.clone()], "accepted"),
        (
            ANTHROPIC,
            vec![hello.clone(), call.clone(), result.clone()],
            "different conversation",
        ),
        (BEDROCK, vec![showing(&SOUND[0], 21)], "too many"),
        (BEDROCK, vec![hello.clone(), hello.clone()], "alternate"),
        (
            OPENAI_CHAT,
            vec![call.clone(), result.clone()],
            "result holds an image",
        ),
        (
            OPENAI_CHAT,
            vec![call.clone(), hello, result],
            "results must come first",
        ),
        (OPENAI_CHAT, vec![call], "no result"),
    ];
    for (provider, turns, expected) in cases {
        let verdict = verdict(provider, &turns);
        assert!(verdict.contains(expected), "{expected}: {verdict}");
    }
    let huge = json!({"messages": [], "pad": "a".repeat(20_000_000)}).to_string();
    assert!(
        BEDROCK
            .accept(&huge)
            .unwrap_err()
            .to_string()
            .contains("bytes")
    );
}
