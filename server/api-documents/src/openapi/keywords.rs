//! Reads the keywords of a schema that constrain its values.

use api_model::{
    Name,
    surface::{Bound, Limits, Retirement},
};
use precedent_formats::{Node, Value};

use super::references::At;

#[rustfmt::skip]
const BOUNDS: &[&str] = &[
    "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
    "minContains", "maxContains",
];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "pattern", "multipleOf", "not", "if", "then", "else", "contains", "propertyNames", "prefixItems",
    "unevaluatedItems", "unevaluatedProperties", "contentEncoding", "contentMediaType", "contentSchema",
];
/// Each of their entries is a condition of its own.
const CONDITION_TABLES: &[&str] =
    &["patternProperties", "dependentRequired", "dependentSchemas", "dependencies"];
#[rustfmt::skip]
const OTHER_MEANINGFUL: &[&str] = &[
    "type", "properties", "required", "items", "additionalProperties", "format", "enum", "const", "default",
    "x-extensible-enum", "exclusiveMinimum", "exclusiveMaximum", "uniqueItems",
];
const ANNOTATIONS: &[&str] = &["description", "title", "example", "examples", "$comment", "externalDocs"];
const ANY_TEXT: &[&str] = &["", ".*", "^.*", ".*$", "^.*$"];

/// Whether a schema says anything of its own about values, beyond naming or combining others.
pub(super) fn constrains(schema: &Node) -> bool {
    let tables = [OTHER_MEANINGFUL, BOUNDS, CONDITIONS, CONDITION_TABLES];
    schema.entries().iter().any(|entry| tables.iter().any(|table| table.contains(&&*entry.key)))
}

/// In a list of types, where people leave the quotes out.
pub(super) fn is_null_type(node: &Node) -> bool {
    matches!(node.text(), Some("null" | "~"))
}

pub(super) fn is_null(node: &Node) -> bool {
    is_null_type(node) && !node.is_quoted
}

/// The type that all the values of an `enum` or a `const` have.
pub(super) fn type_of_values(schema: &Node) -> Option<&'static str> {
    let type_of = |value: &Node| match value.text()? {
        _ if value.is_quoted => Some("string"),
        "true" | "false" => Some("boolean"),
        text => match text.parse::<f64>().ok().filter(|number| number.is_finite()) {
            Some(number) if number.fract() == 0.0 => Some("integer"),
            Some(_) => Some("number"),
            None => Some("string"),
        },
    };
    let mut types =
        schema.items_of("enum").iter().chain(schema.get("const")).filter(|it| !is_null(it)).map(type_of);
    let first = types.next()?;
    first.filter(|_| types.all(|other| other == first))
}

/// `nullable` of 3.0, `x-nullable` of 2.0, and a list of types in 3.1. Each is taken in any version.
pub(super) fn says_nullable(schema: At<'_>) -> bool {
    let is_untyped = schema.get("type").is_none();
    schema.is("nullable")
        || schema.is("x-nullable")
        || schema.node.items_of("type").iter().any(is_null_type)
        || (is_untyped && schema.node.items_of("enum").iter().any(is_null))
}

pub(super) fn retirement<'a>(holders: impl IntoIterator<Item = At<'a>>) -> Retirement {
    let Some(marked) = holders.into_iter().find(|at| at.is("deprecated") || at.is("x-deprecated")) else {
        return Retirement::default();
    };
    let sunset = ["x-sunset", "x-sunset-date"].iter().find_map(|key| marked.get(key));
    Retirement { is_deprecated: true, sunset: sunset.map(|at| canonical(at.node).into()) }
}

/// What all of the parts demand together.
pub(super) fn limits(parts: &[At<'_>], is_input: bool) -> Limits {
    let mut limits = Limits::default();
    for part in parts {
        for entry in part.node.entries() {
            let (keyword, value) = (&*entry.key, &entry.node);
            match keyword {
                "format" => limits.format = limits.format.or(value.text().map(Name::from)),
                "default" if !is_null(value) => {
                    limits.default = limits.default.or_else(|| Some(canonical(value).into()))
                }
                "enum" | "x-extensible-enum" if !value.items().is_empty() => {
                    limits.is_extensible |= keyword != "enum";
                    restrict(&mut limits, value.items());
                }
                "const" => restrict(&mut limits, std::slice::from_ref(value)),
                "exclusiveMinimum" => bound(&mut limits, "minimum", value, true),
                "exclusiveMaximum" => bound(&mut limits, "maximum", value, true),
                // Before 3.1, `exclusiveMinimum` is a flag on `minimum`.
                "minimum" => bound(&mut limits, keyword, value, part.is("exclusiveMinimum")),
                "maximum" => bound(&mut limits, keyword, value, part.is("exclusiveMaximum")),
                _ if BOUNDS.contains(&keyword) => bound(&mut limits, keyword, value, false),
                "pattern" if value.text().is_some_and(|text| ANY_TEXT.contains(&text)) => {}
                "uniqueItems" if part.is(keyword) => condition(&mut limits, keyword, value),
                // A response may always gain a field, so only a request can be closed.
                "additionalProperties" if is_input && value.text() == Some("false") => {
                    condition(&mut limits, keyword, value)
                }
                _ if CONDITIONS.contains(&keyword) => condition(&mut limits, keyword, value),
                _ if CONDITION_TABLES.contains(&keyword) => {
                    for inner in value.entries() {
                        condition(&mut limits, &format!("{keyword} for {}", inner.key), &inner.node);
                    }
                }
                _ => {}
            }
        }
    }
    limits
}

fn restrict(limits: &mut Limits, listed: &[Node]) {
    let mut values =
        Vec::from_iter(listed.iter().filter(|node| !is_null(node)).map(|node| Name::from(&canonical(node))));
    values.sort();
    values.dedup();
    values.retain(|value| limits.values.as_ref().is_none_or(|earlier| earlier.contains(value)));
    limits.values = Some(values);
}

fn bound(limits: &mut Limits, keyword: &str, written: &Node, is_exclusive: bool) {
    let value = written.text().and_then(|text| text.parse::<f64>().ok()).filter(|value| value.is_finite());
    // A count cannot be negative anyway.
    let says_nothing =
        |value: &f64| *value == 0.0 && matches!(keyword, "minLength" | "minItems" | "minProperties");
    if let Some(new) = value.filter(|value| !says_nothing(value)).map(|value| Bound { value, is_exclusive }) {
        let held = limits.bounds.entry(keyword.into()).or_insert(new);
        if Bound::is_tighter(keyword, new, *held) {
            *held = new;
        }
    }
}

fn condition(limits: &mut Limits, keyword: &str, value: &Node) {
    let text = canonical(value);
    let held = limits.conditions.entry(keyword.into()).or_insert_with(|| text.as_str().into());
    if *held != *text {
        *held = format!("{} and {}", held.as_str().min(&text), held.as_str().max(&text)).into();
    }
}

/// The same text for the same value, whatever its keys' order, its descriptions or its numbers' spelling.
pub fn canonical(node: &Node) -> String {
    match &node.value {
        Value::Scalar(text) => {
            let whole = text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
            whole.unwrap_or(text).to_owned()
        }
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(canonical)).join(", ")),
        Value::Map(entries) => {
            let is_annotation = |entry: &&precedent_formats::Entry| {
                ANNOTATIONS.contains(&&*entry.key) && entry.node.entries().is_empty()
            };
            let kept = entries.iter().filter(|entry| !is_annotation(entry));
            let mut pairs =
                Vec::from_iter(kept.map(|entry| format!("{}: {}", entry.key, canonical(&entry.node))));
            pairs.sort();
            format!("{{{}}}", pairs.join(", "))
        }
    }
}
