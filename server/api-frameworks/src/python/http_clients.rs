//! requests, httpx, aiohttp and urllib.

use api_flow::{Client, Framework, Package, Registry, Role};
use api_source::languages::Dialect;

const CLIENTS: Package =
    Package(Dialect::Python, &["requests", "httpx", "aiohttp", "niquests", "urllib3", "urllib"]);

static CLIENT: Client =
    Client::new(&["get", "post", "put", "patch", "delete", "request", "stream", "send"], &[]);
static URLLIB: Client = Client::new(&["urlopen"], &[]);

pub(crate) struct HttpClients;

impl Framework for HttpClients {
    fn register(&self, registry: &mut Registry) {
        registry.client(
            CLIENTS,
            &[
                "requests",
                "httpx",
                "aiohttp",
                "niquests",
                "urllib3",
                "AsyncClient",
                "ClientSession",
                "httpx.Client",
                "requests.Session",
            ],
            &CLIENT,
        );
        registry.client(CLIENTS, &["urllib.request"], &URLLIB);
        registry.types(CLIENTS, &["Response", "ClientResponse"], Role::Response);
        registry.response_members(
            &["json", "text", "content", "data", "read"],
            &["headers", "status", "status_code", "ok", "cookies", "raise_for_status"],
        );
    }
}
