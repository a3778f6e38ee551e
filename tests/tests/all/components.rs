//! The components as other hosts see them: what they import and export, and on stock WASI.

use std::sync::LazyLock;

use view_image::bindings::types::{Error, Options};
use view_image::bindings::{Decoders, Image, asynchronous};
use view_image::{Fault, View, components};
use wasmparser::{Parser, Payload};
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, HasSelf, Linker, ResourceTable};
use wasmtime::{Engine, Store};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use crate::disk::{Disk, png};

pub static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::default);
static FILES: LazyLock<Component> =
    LazyLock::new(|| Component::new(&ENGINE, components::FILES.wasm).unwrap());
pub static IMAGES: LazyLock<Component> =
    LazyLock::new(|| Component::new(&ENGINE, components::IMAGES.wasm).unwrap());

/// The imports and the exports: each interface, followed by its functions.
fn surface(component: &Component) -> [Vec<String>; 2] {
    let describe = |name: &str, item: &ComponentItem| {
        let ComponentItem::ComponentInstance(interface) = item else {
            panic!("{name} is not an interface");
        };
        let mut functions: Vec<_> = interface
            .exports(&ENGINE)
            .filter(|(_, export)| matches!(export.ty, ComponentItem::ComponentFunc(_)))
            .map(|(name, _)| name.rsplit('.').next().unwrap())
            .collect();
        functions.sort_unstable();
        format!("{name} {{{}}}", functions.join(" "))
    };
    let component = component.component_type();
    let mut imports: Vec<_> = component
        .imports(&ENGINE)
        .map(|(name, item)| describe(name, &item.ty))
        .collect();
    imports.sort();
    [
        imports,
        component
            .exports(&ENGINE)
            .map(|(name, item)| describe(name, &item.ty))
            .collect(),
    ]
}

#[test]
fn the_decoders_import_no_function() {
    let [imports, exports] = surface(&IMAGES);
    assert_eq!(imports, ["view-image:tool/types@0.1.0 {}"]);
    assert_eq!(exports, ["view-image:tool/images@0.1.0 {render}"]);
}

#[test]
fn conversation_imports_no_function() {
    let [imports, exports] =
        surface(&Component::new(&ENGINE, components::CONVERSATION.wasm).unwrap());
    assert_eq!(imports, ["view-image:tool/types@0.1.0 {}"]);
    let functions = "answer-round define fit plan-request plan-round prepare-request";
    assert_eq!(
        exports,
        [format!(
            "view-image:tool/conversation@0.1.0 {{{functions}}}"
        )]
    );
}

#[test]
fn no_module_of_the_full_decoders_imports_anything() {
    let mut modules = 0;
    for payload in Parser::new(0).parse_all(components::IMAGES_FULL.wasm) {
        match payload.unwrap() {
            Payload::ModuleSection { .. } => modules += 1,
            Payload::ImportSection(imports) => assert_eq!(imports.count(), 0),
            _ => {}
        }
    }
    assert_eq!(modules, 1);
}

#[test]
fn the_lite_decoders_name_the_formats_that_need_the_full_ones() {
    let utf16 = "\u{feff}<?xml version='1.0'?><svg/>".encode_utf16();
    let utf16: Vec<_> = utf16.flat_map(u16::to_be_bytes).collect();
    let doctype = br#"<!-- <html> --><!DOCTYPE svg [<!ENTITY a "<b>">]> <s:svg>"#;
    let gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x06\0\xf9\xff<svg/>";
    for (file, format) in [
        (&b"\xef\xbb\xbf\n<svg\n/>"[..], "SVG"),
        (&utf16, "SVG"),
        (doctype, "SVG"),
        (gzip, "SVG"),
        (b"%PDF-1.7", "PDF"),
        (b"\0\0\0\x14ftypmif1\0\0\0\0avif", "AVIF"),
        (b"\0\0\0\x10ftypheic\0\0\0\0", "HEIC"),
        (b"\xff\x0a", "JPEG XL"),
    ] {
        let error = render(None, &Image::Bytes(file.to_vec()), None)
            .unwrap()
            .unwrap_err();
        assert_eq!(error.kind, Fault::NeedsFullDecoders(format.to_owned()));
    }
}

#[test]
fn files_imports_only_the_decoders_and_functions_that_read() {
    let [imports, exports] = surface(&FILES);
    assert_eq!(
        imports,
        [
            "view-image:tool/images@0.1.0 {render}",
            "view-image:tool/types@0.1.0 {}",
            "wasi:clocks/wall-clock@0.2.0 {}",
            "wasi:filesystem/preopens@0.2.0 {get-directories}",
            "wasi:filesystem/types@0.2.0 {open-at read read-directory read-directory-entry readlink-at stat stat-at}",
        ]
    );
    assert_eq!(
        exports,
        [
            "view-image:tool/view-image@0.1.0 {view}",
            "view-image:tool/remote@0.1.0 {next-step}"
        ]
    );
}

#[test]
fn no_path_of_the_build_machine_is_in_a_component() {
    let checkout = env!("CARGO_MANIFEST_DIR").trim_end_matches("tests");
    let guests = format!("{checkout}guest/");
    for part in [
        &components::CONVERSATION,
        &components::FILES,
        &components::IMAGES,
        &components::IMAGES_FULL,
    ] {
        let text = String::from_utf8_lossy(part.wasm);
        for path in [guests.as_str(), "/.cargo/", "/registry/src/"] {
            assert!(!text.contains(path), "{} holds {path}", part.name);
        }
    }
}

pub(crate) fn render(
    name: Option<&str>,
    image: &Image,
    options: Option<&Options>,
) -> wasmtime::Result<Result<View, Error>> {
    let mut store = Store::new(&ENGINE, ());
    let decoders = Decoders::instantiate(&mut store, &IMAGES, &Linker::new(&ENGINE))?;
    decoders
        .view_image_tool_images()
        .call_render(&mut store, name, image, options)
}

#[test]
fn the_decoders_run_with_an_empty_linker() {
    let image = Image::Base64(base64_simd::STANDARD.encode_to_string(png(41)));
    assert_eq!(
        render(None, &image, None).unwrap().unwrap().source.width,
        41
    );
}

struct StockHost {
    wasi: WasiCtx,
    table: ResourceTable,
}

impl WasiView for StockHost {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}

impl asynchronous::images::Host for StockHost {
    async fn render(
        &mut self,
        name: Option<String>,
        image: asynchronous::images::Image,
        options: Option<Options>,
    ) -> wasmtime::Result<Result<View, Error>> {
        render(name.as_deref(), &image.into(), options.as_ref())
    }
}

#[tokio::test]
async fn files_runs_on_stock_wasi_which_refuses_absolute_links() -> wasmtime::Result<()> {
    let disk = Disk::new();
    // Stock WASI reads 64 KiB at a time.
    let large = [b"P5 600 600 255\n".to_vec(), vec![128; 360_000]].concat();
    disk.link("absolute.pgm", &disk.file("a b.pgm", &large));
    disk.link("relative.pgm", "a b.pgm");

    let mut linker = Linker::new(&ENGINE);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    asynchronous::images::add_to_linker::<_, HasSelf<_>>(&mut linker, |host| host)?;
    let wasi = WasiCtx::builder()
        .preopened_dir(&disk.top, ".", FsPerms::ReadOnly)?
        .build();
    let mut store = Store::new(
        &ENGINE,
        StockHost {
            wasi,
            table: ResourceTable::new(),
        },
    );
    let files = asynchronous::Files::instantiate_async(&mut store, &FILES, &linker).await?;
    let tool = files.view_image_tool_view_image();

    let expected = render(Some("a b.pgm"), &Image::Bytes(large), None)?
        .unwrap()
        .pictures[0]
        .data
        .clone();
    for path in ["a b.pgm", "'A B.pgm'", "relative.pgm"] {
        assert_eq!(
            tool.call_view(&mut store, path, None)
                .await?
                .unwrap()
                .pictures[0]
                .data,
            expected
        );
    }
    for path in ["absolute.pgm", "../a b.pgm", "/a b.pgm"] {
        let error = tool.call_view(&mut store, path, None).await?.unwrap_err();
        assert_eq!(error.kind, Fault::OutsideRoots(vec![".".to_owned()]));
    }
    Ok(())
}
