//! Choosing a profile by name or model id.

use profiles::Profile;

use crate::profile;

#[test]
fn a_model_is_recognised_however_its_platform_spells_it() {
    for (name, ids) in [
        (
            "claude",
            "claude-3-5-sonnet-20241022 claude-sonnet-4-20250514 claude-opus-4-1@20250805",
        ),
        (
            "claude",
            "anthropic/claude-sonnet-4.5 claude-4.6-opus claude-haiku-4-5 anthropic sonnet",
        ),
        (
            "claude",
            "eu.anthropic.claude-3-7-sonnet-20250219-v1:0 claude-mythos-preview",
        ),
        (
            "claude-4.7",
            "claude-opus-4-7 anthropic/claude-opus-4.7 claude-opus-4-8[1m] claude-opus-5",
        ),
        (
            "claude-5.1",
            "global.anthropic.claude-sonnet-5-5-v1:0 Claude-Fable-5-2 claude-5-3",
        ),
        ("gpt-6-astra", "gpt-6-astra openai/gpt-6-astra-2026-10-01"),
        (
            "gpt-5.6",
            "gpt-5.6-sol gpt-5.6-luna gpt-6-sol gpt-6.2 openai.gpt-5.6-terra",
        ),
        ("gpt-5.4", "gpt-5.5 gpt-5.4-mini azure/gpt-5.4-nano"),
        ("gpt-5.2", "gpt-5.2-2025-12-11"),
        ("gpt-5", "gpt-5-2025-08-07 gpt-5.1 gpt-5-chat-latest"),
        ("gpt-5-mini", "gpt-5-mini-2025-08-07 gpt-5.1-codex-mini"),
        ("gpt-5-nano", "openai:gpt-5-nano"),
        ("gpt-4.1-mini", "gpt-4.1-mini-2025-04-14"),
        ("gpt-4.1-nano", "openai/gpt-4.1-nano"),
        (
            "gpt-4o",
            "GPT-4o gpt-4o-2024-08-06 chatgpt-4o-latest gpt-4.1",
        ),
        ("gpt-4o-mini", "gpt-4o-mini-2024-07-18"),
        ("o1", "o1-pro o3 openai/o3-2025-04-16"),
        ("o4-mini", "o4-mini-2025-04-16"),
        ("openai", "gpt-5.3-codex"),
        (
            "gemini",
            "gemini-2.5-flash models/gemini-2.0-flash gemini-flash-latest",
        ),
        (
            "gemini-3",
            "gemini-3-pro-preview google/gemini-3.5-flash gemini-4-pro",
        ),
        (
            "qwen2-vl",
            "Qwen/Qwen2.5-VL-7B-Instruct qwen2.5vl:7b Qwen2-VL-2B",
        ),
        ("qwen3-vl", "qwen3-vl:8b qwen.qwen3-vl-235b-a22b qwen3.5:9b"),
        ("nova", "us.amazon.nova-pro-v1:0 amazon.nova-2-lite-v1:0"),
        (
            "llama-4",
            "us.meta.llama4-scout-17b-instruct-v1:0 meta-llama/Llama-4-Maverick",
        ),
        (
            "mllama",
            "llama3.2-vision:11b meta-llama/Llama-3.2-11B-Vision-Instruct",
        ),
        (
            "mistral",
            "pixtral-large-latest mistralai/Mistral-Small-3.2",
        ),
        ("ollama-tools", "gemma4:e4b glm-ocr"),
        (
            "text-only",
            "gpt-3.5-turbo gpt-oss:20b o3-mini amazon.nova-micro-v1:0",
        ),
        (
            "bedrock",
            "arn:aws:bedrock:us-east-1:1:application-inference-profile/abcdef",
        ),
        (
            "portable",
            "llava:13b my-model gpt-50 gpt-4-1106-vision-preview 模型",
        ),
    ] {
        for id in ids.split(' ') {
            assert_eq!(profile(id).name, name, "{id}");
        }
    }
}

#[test]
fn every_built_in_name_resolves_to_itself_and_is_documented() {
    let docs = include_str!("../../../../docs/profiles.md");
    for name in profiles::names() {
        assert_eq!(profile(name).name, name);
        assert!(docs.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn the_default_is_portable() {
    let default = Profile::resolve(None).unwrap();
    assert_eq!(default, profile(" portable\n"));
    assert!(default.vision && default.accepts_format("jpeg") && !default.accepts_format("webp"));
    assert_eq!((default.max_bytes, default.max_images), (3_750_000, 20));
    assert!(!profile("text-only").vision);
}

#[test]
fn a_model_on_bedrock_keeps_its_rules_within_the_platforms_limits() {
    let claude = profile("us.anthropic.claude-opus-4-7-v1:0");
    assert_eq!(claude, profile("claude-opus-4-7").on_bedrock());
    assert_eq!(
        (claude.max_images, claude.max_request_bytes),
        (20, 20_000_000)
    );
    assert!(claude.nests_in("bedrock"));
    let gpt = profile("openai.gpt-5.6-sol");
    assert_eq!(gpt.max_bytes, 3_750_000);
    assert!(!gpt.nests_in("bedrock"));
}

#[test]
fn only_newer_gemini_models_take_images_in_a_tool_result() {
    assert!(profile("gemini-3-flash").nests_in("gemini"));
    assert!(!profile("gemini-2.5-flash").nests_in("gemini"));
}
