//! Lowers a language that has no grammar here to its strings and dotted names, for the index alone.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::builder::Builder;
use crate::{languages::Dialect, summary::Expr};

/// A string, a line's comment, or a word with the members after it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""(?:[^"\\\n]|\\.)*"|'[^'"\n]*'|//.*|[A-Za-z_][A-Za-z0-9_]*(?:(?:[?!]*\.|->)[A-Za-z_][A-Za-z0-9_]*){0,8}"#;
    Regex::new(pattern).expect("the pattern is valid")
});
const MAX_TEXT: usize = 200;

/// Each is kept once. A word that stands alone may declare a field, so it counts as a string.
pub(super) fn lower(text: &str, out: &mut Builder) {
    out.code.dialect = Dialect::Tokens;
    let (mut seen, mut items) = (FxHashSet::default(), Vec::new());
    for token in TOKEN.find_iter(text) {
        let written = token.as_str();
        if written.starts_with("//") || written.len() > MAX_TEXT || written.len() < 3 || !seen.insert(written)
        {
            continue;
        }
        if written.starts_with(['"', '\'']) {
            let inside = &written[1..written.len() - 1];
            if !inside.contains(' ') {
                items.push(Expr::Text(inside.into(), out.mark(token.start() + 1..token.end() - 1)));
            }
            continue;
        }
        let (mut path, mut start) = (None, token.start());
        for word in written.split(['.', '?', '!', '-', '>']) {
            if !word.is_empty() {
                let mark = out.mark(start..start + word.len());
                path = Some(match path {
                    Some(object) => Expr::Member(Box::new(object), word.into(), mark),
                    None if word.len() == written.len() => Expr::Text(word.into(), mark),
                    None => Expr::Name(word.into(), mark),
                });
            }
            start += word.len() + 1;
        }
        items.extend(path);
    }
    out.current().body = Some(Expr::Effects(items.into()));
}
