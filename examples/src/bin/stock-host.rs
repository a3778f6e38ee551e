//! Views a file with only `wasmtime`, `wasmtime-wasi` and the WIT.

#![allow(missing_docs, reason = "generated code")]

use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime::{Engine, Store};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

wasmtime::component::bindgen!({ path: "../wit", world: "with-files" });

struct Host(WasiCtx, ResourceTable);

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let Self(ctx, table) = self;
        WasiCtxView { ctx, table }
    }
}

fn main() -> wasmtime::Result<()> {
    let [_, wasm, root, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        wasmtime::bail!("usage: stock-host view-image.wasm DIRECTORY PATH");
    };
    let engine = Engine::default();
    let component = Component::from_file(&engine, wasm)?;
    let mut linker = Linker::new(&engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;

    let mut wasi = WasiCtx::builder();
    wasi.preopened_dir(root, "/workspace", FsPerms::ReadOnly)?;
    let mut store = Store::new(&engine, Host(wasi.build(), ResourceTable::new()));
    let instance = WithFiles::instantiate(&mut store, &component, &linker)?;

    let tool = instance.view_image_tool_view_image();
    let view = tool.call_view(&mut store, path, None)??;
    println!("{}", view.text);
    for picture in view.pictures {
        println!("data:{};base64,{}", picture.mime, picture.data);
    }
    Ok(())
}
