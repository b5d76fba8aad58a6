//! The JDK's client, OkHttp and Apache's.

use api_flow::{Client, Framework, Package, Registry, Role};
use api_source::languages::Dialect;

use crate::common::{functions, strings};

const CLIENTS: Package =
    Package(Dialect::Java, &["java.net.http", "okhttp3", "org.apache.http", "org.apache.hc"]);

static CLIENT: Client = Client::new(&["send", "sendAsync", "newCall", "execute"], &[]);

pub(crate) struct HttpClients;

impl Framework for HttpClients {
    fn register(&self, registry: &mut Registry) {
        registry.client(
            CLIENTS,
            &[
                "HttpClient",
                "HttpRequest",
                "OkHttpClient",
                "Request.Builder",
                "HttpGet",
                "HttpPost",
                "CloseableHttpClient",
            ],
            &CLIENT,
        );
        registry.types(CLIENTS, &["HttpResponse", "Response", "Call"], Role::Response);
        registry.function(CLIENTS, &["HttpUrl.parse", "HttpUrl.get"], functions::same);
        registry.method(CLIENTS, &["addPathSegment", "addPathSegments"], strings::add_path);
        registry.method(CLIENTS, &["addQueryParameter"], strings::add_parameter);
        registry.response_members(
            &["body", "string", "getEntity"],
            &["headers", "header", "statusCode", "code", "isSuccessful", "errorBody"],
        );
    }
}
