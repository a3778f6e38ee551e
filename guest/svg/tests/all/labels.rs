//! HTML in `foreignObject`.

use svg::Omission;

use crate::{assert_near, assert_same, ink, open, pixels};

fn object(html: &str) -> String {
    format!(
        "<foreignObject x='100' y='50' width='200' height='100' style='font: 20px/30px Arial'>{html}</foreignObject>"
    )
}

fn lines(anchor: &str, x: u32, lines: &[(u32, &str)]) -> String {
    let line = |(y, words): &(u32, &str)| {
        format!(
            "<text x='{x}' y='{y}' font-size='20' font-family='Arial' text-anchor='{anchor}'>{words}</text>"
        )
    };
    lines.iter().map(line).collect()
}

#[test]
fn text_wraps_breaks_and_aligns() {
    assert_near(
        &object("<div>one two three four five six</div>"),
        &lines(
            "start",
            100,
            &[(72, "one two three four five"), (102, "six")],
        ),
    );
    assert_near(
        &object("<div style='text-align: right'>one<br>three</div>"),
        &lines("end", 300, &[(72, "one"), (102, "three")]),
    );
}

#[test]
fn a_mermaid_label_is_centred_whole_and_styled_by_its_sheet() {
    let words = "a label wider than its own box";
    let label = object(&format!(
        "<div style='display: table-cell; white-space: nowrap; max-width: 200px; text-align: center'><span class='label'><p>{words}</p></span></div>"
    ));
    assert_near(
        &format!("<style>p {{ margin: 0 }}</style>{label}"),
        &lines("middle", 200, &[(72, words)]),
    );

    let styled = open(&format!(
        "<style>.label {{ color: red }} .label p {{ background: blue }}</style>{label}"
    ));
    for colour in [[255, 0, 0, 255], [0, 0, 255, 255]] {
        assert!(pixels(&styled).as_chunks().0.contains(&colour));
    }
}

#[test]
fn a_drawio_label_replaces_its_truncated_fallback_and_the_warning() {
    let feature = "requiredFeatures='http://www.w3.org/TR/SVG11/feature#Extensibility'";
    let file = format!(
        "<switch><foreignObject width='100%' height='100%' {feature} style='overflow: visible'>
           <div style='display: flex; align-items: unsafe center; justify-content: unsafe center; width: 98px; height: 1px; padding-top: 100px; margin-left: 251px'>
             <div style='font-size: 0; text-align: center'>
               <div style='display: inline-block; font-size: 20px; font-family: Helvetica; line-height: 1.2'>Payment service</div>
         </div></div></foreignObject><text y='20'>Payment...</text><image href='fallback.png'/></switch>
         <switch><g {feature}/><text y='190'>Text is not SVG - cannot display</text></switch>"
    );
    assert_near(
        &file,
        &lines("middle", 300, &[(95, "Payment"), (119, "service")]),
    );
    assert_eq!(open(&file).omissions, []);
}

#[test]
fn an_editors_private_object_gives_way_to_the_picture() {
    let shape = "<rect width='9' height='9'/>";
    assert_same(
        &format!("<switch><foreignObject requiredExtensions='urn:editor'/>{shape}</switch>"),
        shape,
    );
}

#[test]
fn table_cells_stand_in_columns() {
    let table = "<table style='width: 200px'><tr><td>b</td><td>b</td></tr><tr><td>b</td><td>b</td></tr></table>";
    assert_near(
        &object(table),
        &(lines("start", 101, &[(73, "b")]) + &lines("start", 201, &[(105, "b")])),
    );
}

#[test]
fn text_that_overflows_is_clipped_as_in_a_browser() {
    assert!(ink(&object(&"word ".repeat(99)))[3] <= 150);
}

#[test]
fn a_label_with_missing_glyphs_is_reported_whole() {
    let drawing = open(&object("<p>Order <b>注文</b></p><video></video>"));
    assert_eq!(
        drawing.omissions,
        [
            Omission::Label("Order 注文".into()),
            Omission::Element("video")
        ]
    );
}
