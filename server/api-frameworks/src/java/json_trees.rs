//! The trees of Jackson, Gson, org.json and Fastjson, and the tokens by which they are given generic types.

use api_flow::{Framework, Package, Registry, Role};
use api_source::languages::Dialect;

use crate::common::{functions, methods};

const JSON: Package = Package(
    Dialect::Java,
    &[
        "com.fasterxml.jackson",
        "tools.jackson",
        "com.google.gson",
        "org.json",
        "jakarta.json",
        "javax.json",
        "com.alibaba",
        "io.vertx.core.json",
    ],
);

pub(crate) struct JsonTrees;

impl Framework for JsonTrees {
    fn register(&self, registry: &mut Registry) {
        registry.types(JSON, &["TypeReference", "TypeToken"], Role::Token);
        registry.types(
            JSON,
            &["JsonNode", "ObjectNode", "JSONObject", "JsonObject", "JsonElement"],
            Role::Any,
        );
        registry.function(JSON, &["JSONObject", "JsonObject"], functions::dictionary);
        registry.method(
            JSON,
            &[
                "path",
                "getString",
                "getInt",
                "getLong",
                "getDouble",
                "getBoolean",
                "getJSONObject",
                "getJSONArray",
                "optString",
                "optInt",
                "optLong",
                "optDouble",
                "optBoolean",
                "optJSONObject",
                "optJSONArray",
                "getAsJsonObject",
                "getAsJsonArray",
                "getJsonObject",
                "getJsonArray",
                "required",
                "at",
            ],
            methods::get,
        );
        registry.method(JSON, &["addProperty"], methods::put);
        registry.method(JSON, &["elements"], methods::values);
        registry.method(JSON, &["createObjectNode"], methods::new_dictionary);
    }
}
