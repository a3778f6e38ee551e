//! The released files, as a registry and its tools read them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use view_image_builder::made;
use wasm_metadata::Payload;
use wit_component::DecodedWasm;

const TYPES: &str = "view-image:tool/types@0.1.0 {}";
const IMAGES: &str = "view-image:tool/images@0.1.0 {render}";
const CONVERSATION: &str = "view-image:tool/conversation@0.1.0 \
    {answer-round define fit plan-request plan-round prepare-request}";

fn read(name: &str) -> Vec<u8> {
    fs::read(made(name)).unwrap()
}

/// The imports and the exports: each interface, followed by its functions.
fn surface(name: &str) -> [Vec<String>; 2] {
    let DecodedWasm::Component(resolve, world) = wit_component::decode(&read(name)).unwrap() else {
        panic!("{name} is not a component");
    };
    let describe = |key| {
        let name = resolve.name_world_key(key);
        let (_, interface) = (resolve.interfaces.iter())
            .find(|(id, _)| resolve.id_of(*id).as_ref() == Some(&name))
            .unwrap_or_else(|| panic!("{name} is not an interface"));
        let functions = interface.functions.keys();
        let functions = functions.map(|name| name.rsplit(']').next().unwrap());
        let functions = Vec::from_iter(BTreeSet::from_iter(functions));
        format!("{name} {{{}}}", functions.join(" "))
    };
    let world = &resolve.worlds[world];
    [&world.imports, &world.exports]
        .map(|items| Vec::from_iter(BTreeSet::from_iter(items.keys().map(describe))))
}

#[test]
fn view_image_imports_only_functions_that_read() {
    let [imports, exports] = surface("view-image");
    assert_eq!(
        imports,
        [
            TYPES,
            "wasi:clocks/wall-clock@0.2.0 {}",
            "wasi:filesystem/preopens@0.2.0 {get-directories}",
            "wasi:filesystem/types@0.2.0 {descriptor.open-at descriptor.read \
             descriptor.read-directory descriptor.readlink-at descriptor.stat descriptor.stat-at \
             directory-entry-stream.read-directory-entry}",
        ]
    );
    assert_eq!(
        exports,
        [
            CONVERSATION,
            IMAGES,
            "view-image:tool/remote@0.1.0 {next-step}",
            "view-image:tool/view-image@0.1.0 {view}",
        ]
    );
}

#[test]
fn core_and_lite_import_no_function() {
    for name in ["view-image-core", "view-image-lite"] {
        let [imports, exports] = surface(name);
        assert_eq!(imports, [TYPES], "{name}");
        assert_eq!(exports, [CONVERSATION, IMAGES], "{name}");
    }
}

#[test]
fn the_handler_can_answer_a_request_but_not_make_one() {
    let [imports, exports] = surface("view-image-http");
    assert_eq!(
        imports,
        [
            TYPES,
            "wasi:http/types@0.2.0 {fields.from-list fields.get incoming-body.stream \
             incoming-request.consume incoming-request.headers incoming-request.method \
             incoming-request.path-with-query outgoing-body.finish outgoing-body.write \
             outgoing-response outgoing-response.body outgoing-response.set-status-code \
             response-outparam.set}",
            "wasi:io/error@0.2.0 {}",
            "wasi:io/poll@0.2.0 {pollable.block}",
            "wasi:io/streams@0.2.0 {input-stream.blocking-read output-stream.blocking-flush \
             output-stream.check-write output-stream.subscribe output-stream.write}",
        ]
    );
    assert_eq!(exports, ["wasi:http/incoming-handler@0.2.0 {handle}"]);
}

#[test]
fn lite_is_at_most_one_and_a_half_megabytes_gzipped() {
    let gzip = Command::new("gzip")
        .arg("--stdout")
        .arg(made("view-image-lite"))
        .output()
        .unwrap();
    assert!(gzip.status.success());
    assert!(gzip.stdout.len() <= 1_500_000, "{}", gzip.stdout.len());
}

#[test]
fn each_artifact_names_itself_and_the_licences_of_what_it_holds() {
    for (name, has_fonts) in [
        ("view-image", true),
        ("view-image-core", true),
        ("view-image-lite", false),
        ("view-image-http", false),
    ] {
        let wasm = read(name);
        let payload = Payload::from_binary(&wasm).unwrap();
        let metadata = payload.metadata();
        assert_eq!(metadata.name.as_deref(), Some(name));
        let version = metadata.version.as_ref().unwrap().to_string();
        assert_eq!(version, env!("CARGO_PKG_VERSION"));
        let description = metadata.description.as_ref().unwrap().to_string();
        assert!(description.contains("vision model"), "{description}");

        let licences = metadata.licenses.as_ref().unwrap().to_string();
        assert!(licences.starts_with("Apache-2.0 AND "), "{licences}");
        assert_eq!(licences.contains("OFL-1.1"), has_fonts, "{name}");

        let wasm = String::from_utf8_lossy(&wasm);
        let (_, texts) = wasm.rsplit_once("third-party-licenses").unwrap();
        assert!(texts.contains("\npng 0."), "{name}");
        assert!(texts.contains("Permission is hereby granted"), "{name}");
        for font in ["Reserved Font Name Liberation", "Bitstream, Inc."] {
            assert_eq!(texts.contains(font), has_fonts, "{name}: {font}");
        }
    }
}
