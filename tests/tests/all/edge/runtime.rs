//! What `wasmtime serve` does for each request, with a count of the linear memories.

use std::sync::LazyLock;

use futures::{Stream, StreamExt, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper::{HeaderMap, Request, http};
use serde_json::Value;
use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime::{Engine, ResourceLimiter, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::p2::bindings::ProxyPre;
use wasmtime_wasi_http::p2::bindings::http::types::Scheme;
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

pub const MIB: usize = 1 << 20;
/// No request may take more, whatever its answer.
const PROMISED_BYTES: usize = 100 * MIB;

static HANDLER: LazyLock<ProxyPre<Host>> = LazyLock::new(|| {
    let engine = Engine::default();
    let file = view_image_builder::made("view-image-http");
    let component = Component::from_file(&engine, file).unwrap();
    // Only the `proxy` world, as without `-Scli`.
    let mut linker = Linker::new(&engine);
    wasmtime_wasi_http::p2::add_to_linker_async(&mut linker).unwrap();
    ProxyPre::new(linker.instantiate_pre(&component).unwrap()).unwrap()
});

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// The sum of all linear memories at the end.
    pub memory: usize,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The status, and the kind of error if there is one.
    pub fn outcome(&self) -> String {
        let json = self.json();
        let kind = json["error"]["kind"].as_str().unwrap_or("ok");
        format!("{} {kind}", self.status)
    }
}

/// With a declared length.
pub fn post(target: &str, body: impl AsRef<[u8]>) -> Reply {
    let length = body.as_ref().len();
    send(
        Request::post(target).header("content-length", length),
        chunks(body.as_ref()),
    )
}

pub fn chunks(body: &[u8]) -> impl Stream<Item = Result<Bytes, Error>> + Send + use<> {
    let chunks: Vec<_> = body.chunks(50_000).map(Bytes::copy_from_slice).collect();
    stream::iter(chunks).map(Ok)
}

pub fn send(
    head: http::request::Builder,
    body: impl Stream<Item = Result<Bytes, Error>> + Send + 'static,
) -> Reply {
    let body = StreamBody::new(body.map(|chunk| chunk.map(Frame::data)));
    let request = head.header("host", "localhost").body(body).unwrap();
    let host = Host {
        wasi: WasiCtx::builder().build(),
        http: WasiHttpCtx::new(),
        table: ResourceTable::new(),
        hooks: NoNetwork,
        memory: 0,
    };
    let mut store = Store::new(HANDLER.engine(), host);
    store.limiter(|host| host);
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let mut http = store.data_mut().http();
    let request = http.new_incoming_request(Scheme::Http, request).unwrap();
    let out = http.new_response_outparam(sender).unwrap();

    let handle = async {
        let proxy = HANDLER.instantiate_async(&mut store).await.unwrap();
        let handler = proxy.wasi_http_incoming_handler();
        handler.call_handle(&mut store, request, out).await.unwrap();
    };
    let receive = async {
        let (head, body) = receiver.await.unwrap().unwrap().into_parts();
        (head, body.collect().await.unwrap().to_bytes())
    };
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build().unwrap();
    let ((), (head, body)) = runtime.block_on(futures::future::join(handle, receive));

    let memory = store.data().memory;
    assert!(memory <= PROMISED_BYTES, "it took {} MiB", memory / MIB);
    assert_eq!(head.headers["content-type"], "application/json");
    Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        body,
        memory,
    }
}

struct Host {
    wasi: WasiCtx,
    http: WasiHttpCtx,
    table: ResourceTable,
    hooks: NoNetwork,
    memory: usize,
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}

impl WasiHttpView for Host {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView {
            ctx: &mut self.http,
            table: &mut self.table,
            hooks: &mut self.hooks,
        }
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        from: usize,
        to: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.memory += to - from;
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

struct NoNetwork;

type Task<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

impl WasiHttpHooks for NoNetwork {
    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Task<()>,
    ) -> Task<(hyper::Response<WasiBody>, Task<()>)> {
        panic!("the handler asked for {}", request.uri());
    }
}
