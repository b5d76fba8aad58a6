//! Go.

use super::{Rules, java::lowered};
use crate::summary::Type;

pub(super) static RULES: Rules = Rules {
    name: "Go",
    has_packages: true,
    packages_are_folders: true,
    has_implicit_this: true,
    has_functional_interfaces: true,
    enforces_types: true,
    has_several_results: true,
    has_zero_values: true,
    binds_in_any_case: true,
    key_of_member: lowered,
    ..Rules::PLAIN
};

const MAX_DEPTH: usize = 16;

/// The name by which code knows an import: `chi` for `github.com/go-chi/chi/v5`.
pub(crate) fn package_name(path: &str) -> &str {
    let is_version = |word: &&str| word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|word| !is_version(word)).unwrap_or(path);
    last.trim_start_matches("go-").split('.').next().unwrap_or(last)
}

/// A pointer stands for what it points to. A function's results are written as its parameters are.
pub(crate) fn parse_type(text: &str) -> Type {
    parse_within(text, 0)
}

fn parse_within(text: &str, depth: usize) -> Type {
    let text = text.trim().trim_start_matches(['*', '.']);
    let inner = |text| parse_within(text, depth + 1);
    if depth > MAX_DEPTH
        || text.starts_with("func(")
        || text.starts_with("interface")
        || text.contains("chan ")
    {
        return Type::default();
    }
    if let Some(list) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        let is_named = listed(list).any(|result| result.contains(' '));
        let unnamed = |result: &str| {
            let written = result.split_once(' ').map(|(_, ty)| ty);
            parse_within(if is_named { written.unwrap_or_default() } else { result }, depth + 1)
        };
        let mut results = Vec::from_iter(listed(list).map(unnamed));
        if results.len() > 1 && results.last().is_some_and(|last| last.name == "error" || last.name == "bool")
        {
            results.pop();
        }
        return if results.len() == 1 { results.remove(0) } else { Type::of(Type::TUPLE, results) };
    }
    match text.split_once('[').map(|(name, rest)| (name, rest.split_at(closing(rest)))) {
        None => Type::named(text.into()),
        // Bytes are written as one string, and often hold any JSON.
        Some(("", (_, "]byte"))) => Type::default(),
        Some(("", (_, rest))) => Type::of(Type::ARRAY, [inner(rest.get(1..).unwrap_or_default())]),
        Some((Type::MAP, (key, rest))) => {
            Type::of(Type::MAP, [inner(key), inner(rest.get(1..).unwrap_or_default())])
        }
        Some((name, (arguments, _))) => Type::of(name, listed(arguments).map(inner)),
    }
}

/// Where the bracket that is open before the text closes.
fn closing(text: &str) -> usize {
    let mut open = 1;
    let closes = |c| {
        open += i32::from(c == '[') - i32::from(c == ']');
        open == 0
    };
    text.find(closes).unwrap_or(text.len())
}

fn listed(text: &str) -> impl Iterator<Item = &str> {
    let mut open = 0;
    let separates = move |c| {
        open += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && open == 0
    };
    text.split(separates).map(str::trim).filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use super::{Type, package_name, parse_type};

    #[test]
    fn types_read_as_in_other_languages() {
        for (go, same) in [
            ("[]*model.Course", "model.Course[]"),
            ("map[string][3]Page[Course, int]", "map<string, Page<Course, int>[]>"),
            ("(list []Course, err error)", "Course[]"),
            ("(*Course, error)", "Course"),
        ] {
            assert_eq!(parse_type(go), Type::parse(same), "{go}");
        }
        assert_eq!(parse_type("(int, Course, error)").arguments.len(), 2);
        assert_eq!(package_name("github.com/go-chi/chi/v5"), "chi");
    }
}
