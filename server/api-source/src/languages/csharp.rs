//! C#.

use api_model::Name;

use super::Rules;

pub(super) static RULES: Rules = Rules {
    name: "C#",
    has_packages: true,
    imports_for_all_files: true,
    runs_top_level: true,
    has_implicit_this: true,
    has_overloads: true,
    has_functional_interfaces: true,
    enforces_types: true,
    binds_in_any_case: true,
    key_of_member: camel_case,
    ..Rules::PLAIN
};

/// As .NET's serializers make it: `URLValue` is `urlValue`.
pub fn camel_case(name: &str) -> Name {
    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
    let starts_word = capitals > 1 && name[capitals..].starts_with(|c: char| !c.is_uppercase());
    let (start, rest) = name.split_at(capitals - usize::from(starts_word));
    format!("{}{rest}", start.to_ascii_lowercase()).into()
}
