//! Java.

use api_model::Name;

use super::Rules;

pub(super) static RULES: Rules = Rules {
    name: "Java",
    has_packages: true,
    has_implicit_this: true,
    has_overloads: true,
    has_accessors: true,
    has_functional_interfaces: true,
    enforces_types: true,
    ..Rules::PLAIN
};

fn stem_of<'m>(method: &'m str, prefixes: &[&str]) -> Option<&'m str> {
    let rest = prefixes.iter().find_map(|prefix| method.strip_prefix(prefix))?;
    rest.starts_with(|c: char| !c.is_lowercase()).then_some(rest)
}

pub(super) fn lowered(stem: &str) -> Name {
    let mut letters = stem.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect::<String>().into()
}

/// The fields that an accessor of this name could stand for.
pub fn accessed_names(method: Name) -> Vec<Name> {
    match stem_of(&method, &["get", "set", "is", "with"]) {
        Some(stem) => vec![method, lowered(stem), stem.into(), format!("is{stem}").into()],
        None => vec![method],
    }
}

/// `title` for `getTitle`.
pub fn property_of_getter(method: &str) -> Option<Name> {
    stem_of(method, &["get", "is"]).map(lowered)
}
