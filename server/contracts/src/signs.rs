//! Tells cheaply whether a file may have to do with HTTP.

use std::sync::LazyLock;

use regex::Regex;

use crate::tables::{ANNOTATIONS, CLIENTS};

/// A quick look for anything that could serve or call an API. An application with none is not analysed.
pub(crate) fn may_touch_http(text: &str) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let clients = CLIENTS
            .rows
            .iter()
            .flat_map(|row| &row.names)
            .filter(|name| **name != "Client" && name.len() > 2);
        let annotations = [&ANNOTATIONS.controllers, &ANNOTATIONS.clients].into_iter().flatten();
        let names: Vec<String> = clients
            .map(|name| regex::escape(name))
            .chain(annotations.map(|name| format!("@{name}")))
            .collect();
        let others = r#"@Path|retrofit|[Ff]ast[Aa][Pp][Ii]|flask|quart|urlpatterns|RouterFunction|(?:openapi|swagger)["']?:"#;
        let by_shape = r#"\.(?:get|post|put|patch|delete|request|route)(?:<[^(]*>)?\((?:[^)\n]*/|[ \r\n]*[{a-zA-Z_.]*(?i-u:url|path|endpoint))"#;
        Regex::new(&format!("{}|{others}|{by_shape}", names.join("|"))).expect("the pattern is valid")
    });
    SIGNS.is_match(text)
}
