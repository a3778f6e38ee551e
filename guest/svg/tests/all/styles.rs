//! CSS and fonts.

use crate::{assert_same, ink, open};

const RED: &str = "<rect width='9' height='9' fill='#f00'/>";

#[test]
fn modern_colours_are_resolved() {
    for fill in [
        "var(--a)",
        "var(--none, var(--a))",
        "var(--loop, red)",
        "light-dark(rgb(255, 0, 0), var(--none, blue))",
        "hsl(0deg 100% 50% / 1)",
        "color-mix(in srgb, red 100%, blue)",
        "rgb(from blue b g r)",
        "color(from cyan srgb calc(1 - r) clamp(0,(0.5*g - 0.6)*1e9,1) calc(1 + -1*b) / alpha)",
    ] {
        let sheet = "<style>:root { --a: var(--b); --b: red; --loop: var(--loop) }</style>";
        assert_same(
            &format!("{sheet}<rect width='9' height='9' fill='{fill}'/>"),
            RED,
        );
    }
}

#[test]
fn the_cascade_picks_what_a_browser_picks() {
    for sheet in [
        "rect { fill: red } rect:hover, rect::after { fill: blue }",
        "#a-b { fill: red } g .x.y { fill: blue }",
        "rect { fill: red !important } #a-b { fill: blue }",
        "[id$='-b'] { fill: red }",
        "svg > g rect:nth-child(2):last-child:not(.z) { fill: red }",
        "desc + rect { fill: red } desc ~ .z { fill: blue }",
        "rect { /* ; } */ fill: red; fill: undefined; 1: 2 }",
        "@media screen { rect { fill: red } } @media (prefers-color-scheme: dark) { rect { fill: blue } }",
        "rect { fill: red; opacity: 0; animation: in 1s forwards } @keyframes in { to { opacity: 1 } }",
    ] {
        let rect = "<g><desc/><rect id='a-b' class='x y' width='9' height='9' fill='green'/></g>";
        assert_same(&format!("<style>{sheet}</style>{rect}"), RED);
    }
}

fn set(family: &str, words: &str) -> String {
    format!(r#"<text y="100" font-size="100" font-family="{family}">{words}</text>"#)
}

#[test]
fn stand_ins_have_the_widths_of_arial_times_and_courier() {
    for (family, advance) in [
        ("Helvetica", 556),
        ("Times,serif", 500),
        ("Consolas", 600),
        ("No Such 3D", 556),
    ] {
        let grown = ink(&set(family, "000000"))[2] - ink(&set(family, "0"))[2];
        assert!(grown.abs_diff(advance / 2) <= 1, "{family}: {grown}");
    }
}

#[test]
fn symbols_and_scripts_have_glyphs_and_leave_their_neighbours_alone() {
    assert_eq!(open(&set("Arial", "Ωж ⇒∀∮ ✓⚠️🚀 שלום مرحبا")).omissions, []);
    assert_same(
        &set("Arial", "0000000000000⇒"),
        &set("Arial", "0000000000000"),
    );
}

#[test]
fn an_embedded_font_is_used() {
    let font = include_bytes!("../../fonts/LiberationMono-Regular.woff2");
    let data: String = font.iter().map(|byte| format!("%{byte:02x}")).collect();
    let sheet = format!(
        "<style>@font-face {{ font-family: Own; src: url(data:font/woff2,{data}) }}</style>"
    );
    assert_same(&(sheet + &set("Own", "Hill")), &set("Courier", "Hill"));
}
