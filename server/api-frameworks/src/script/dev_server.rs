//! The proxies of development servers, which say where a front end's API is.

use api_source::{
    languages::Dialect,
    summary::{Code, Expr, Item, Key},
};

/// Requests that start with `prefix` go to `target`.
pub struct Proxy {
    pub prefix: String,
    /// Empty if it is computed.
    pub target: String,
    pub strips_prefix: bool,
}

/// The `proxy` table of a Vite, webpack or Vue configuration.
pub fn proxies(code: &Code) -> Vec<Proxy> {
    let mut all = Vec::new();
    for body in code
        .functions
        .iter()
        .filter_map(|function| function.body.as_ref())
        .filter(|_| code.dialect == Dialect::Script)
    {
        body.walk(&mut |expression| {
            let Expr::Object(options, _) = expression else { return };
            let Some(Expr::Object(rules, _)) = Item::named(options, "proxy") else { return };
            for Item { key, value } in rules {
                let (Key::Name(prefix, _), settings) =
                    (key, if let Expr::Object(settings, _) = value { &**settings } else { &[] })
                else {
                    continue;
                };
                let target =
                    Item::named(settings, "target").unwrap_or(value).text().unwrap_or_default().to_string();
                let strips_prefix =
                    ["rewrite", "pathRewrite"].iter().any(|key| Item::named(settings, key).is_some());
                all.push(Proxy { prefix: prefix.trim_start_matches('^').to_owned(), target, strips_prefix });
            }
        });
    }
    all.retain(|proxy| proxy.prefix.starts_with('/'));
    all
}
