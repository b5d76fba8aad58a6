//! The words in a provider's code that a consumer may have to spell alike: values, the keys that are looked up,
//! statuses and headers.

use api_model::{
    Mark, Name,
    http::{header_key, is_header_like},
};
use serde::{Deserialize, Serialize};

use super::{
    Exchange,
    groups::{constants_of, value_in},
    is_shouted,
};
use crate::summary::{Class, Code, Expr, Function, FunctionIndex, FunctionKind, Parameter};

/// What a function tells people or a database is no value on the wire.
#[rustfmt::skip]
const SILENT_CALLS: &[&str] = &[
    "debug", "info", "warn", "warning", "error", "exception", "trace", "print", "println", "_", "gettext", "gettext_lazy",
    "order_by", "select_related", "prefetch_related", "getLogger",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WordRole {
    /// One of an enum's.
    Choice,
    /// Any other constant or string.
    Value,
    Lookup,
    /// A lookup without which the function fails.
    Demand,
    Status,
    Header,
}

pub struct Words {
    pub role: WordRole,
    pub class: Name,
    /// `None` for a class's own.
    pub function: Option<FunctionIndex>,
    pub words: Vec<(Name, Mark)>,
}

pub fn words_of(code: &Code) -> Vec<Words> {
    let mut all = Vec::new();
    for class in &code.classes {
        let role = if is_enum(class) { WordRole::Choice } else { WordRole::Value };
        all.push(Words { role, class: class.name, function: None, words: constants_of(code, class) });
        let words = statuses_in(&Exchange::of_annotations(&class.modifiers));
        all.push(Words { role: WordRole::Status, class: class.name, function: None, words });
    }
    // A function with no name counts as a part of the one around it, which comes before it.
    let mut owners = Vec::from_iter(0..code.functions.len() as FunctionIndex);
    for (index, function) in code.functions.iter().enumerate() {
        let owner = owners[index];
        function.body.iter().for_each(|body| {
            body.walk(&mut |expression| match *expression {
                Expr::Function(inner) if owner > 0 && code.functions[inner as usize].name.is_empty() => {
                    owners[inner as usize] = owner
                }
                _ => {}
            })
        });
        let class = function.class.map(|class| &code.classes[class as usize]);
        if function.kind == FunctionKind::Initializer && class.is_some_and(is_enum) {
            continue;
        }
        let class = class.map(|class| class.name).unwrap_or_default();
        all.extend(words_in(function).map(|(role, words)| Words {
            role,
            class,
            function: Some(owner),
            words,
        }));
    }
    all.retain(|found| !found.words.is_empty());
    all
}

pub(super) fn is_enum(class: &Class) -> bool {
    class.modifiers.has("enum")
        || class.bases.iter().any(|base| base.name.ends_with("Enum") || base.name.ends_with("Choices"))
}

fn statuses_in(exchange: &Exchange<'_>) -> Vec<(Name, Mark)> {
    exchange.statuses.iter().map(|&(code, mark)| (code.to_string().into(), mark)).collect()
}

fn words_in(function: &Function) -> [(WordRole, Vec<(Name, Mark)>); 5] {
    let (exchange, mut strings) = (Exchange::of(function), Vec::new());
    function.body.iter().for_each(|body| add_strings(body, &mut strings));
    let keys = |only_demanded: bool| {
        let lookups = exchange.lookups.iter().filter(|lookup| lookup.is_demanded || !only_demanded);
        Vec::from_iter(lookups.filter_map(|lookup| Some((lookup.key.name()?, lookup.mark))))
    };
    let lookups = [keys(false), function.parameters.iter().filter_map(input_name).collect()].concat();
    let set = exchange.headers.iter().filter_map(|&(key, mark)| Some((key.name()?, mark)));
    let is_header = |(text, _): &(Name, Mark)| is_header_like(text) || text.starts_with("HTTP_X_");
    let named = strings.iter().chain(&lookups).copied().filter(is_header);
    let headers = set
        .chain(named)
        .map(|(name, mark)| (if name.starts_with("HTTP_") { header_key(&name).into() } else { name }, mark))
        .collect();
    strings.retain(|word| !is_header(word) && !lookups.contains(word));
    [
        (WordRole::Value, strings),
        (WordRole::Lookup, lookups.into_iter().filter(|word| !is_header(word)).collect()),
        // Settings and a server's variables are in capitals.
        (
            WordRole::Demand,
            [keys(true), exchange.demanded_members.clone()]
                .into_iter()
                .flatten()
                .filter(|(key, _)| !is_shouted(key))
                .collect(),
        ),
        (WordRole::Status, statuses_in(&exchange)),
        (WordRole::Header, headers),
    ]
}

fn add_strings(expression: &Expr, strings: &mut Vec<(Name, Mark)>) {
    strings.extend(value_in(expression));
    if expression.as_call().is_none_or(|call| !SILENT_CALLS.contains(&call.name())) {
        expression.children().into_iter().for_each(|child| add_strings(child, strings));
    }
}

/// The name under which a parameter is taken from the request, if something marks it so.
fn input_name(parameter: &Parameter) -> Option<(Name, Mark)> {
    let mut markers = parameter
        .modifiers
        .annotations
        .iter()
        .map(|it| &it.call)
        .chain(parameter.default.iter().filter_map(Expr::as_call));
    let is_input = |name: &str| {
        ["Param", "Query", "Form", "Header"].iter().any(|word| name.contains(word)) && !name.contains("Path")
    };
    let marker = markers.find(|marker| {
        is_input(marker.name()) && !matches!(marker.name(), "Param" | "Parameter" | "ApiParam")
    })?;
    let first = marker.first_or(&["value", "name"]).filter(|_| parameter.default.is_none());
    let Expr::Name(own, mark) = parameter.target else { return None };
    Some(marker.named("alias").or(first).and_then(value_in).unwrap_or((own, mark)))
}
