//! What each grammar spells in its own way, beyond what its query can say.

use precedent_syntax::Language;

use crate::{
    languages::{Dialect, go},
    summary::Type,
};

pub(super) struct Spelling {
    pub(super) dialect: Dialect,
    pub(super) parse_type: fn(&str) -> Type,
    /// Functions and variables outside any class are members of their package.
    pub(super) has_package_members: bool,
    /// An import that names nothing binds the last word of its path.
    pub(super) imports_paths: bool,
    /// Its grammar stumbles over valid code, so an error costs only the statement that has it.
    pub(super) is_lenient: bool,
}

impl Spelling {
    pub(super) fn of(language: Language) -> Self {
        let plain = |dialect| Self {
            dialect,
            parse_type: Type::parse,
            has_package_members: false,
            imports_paths: false,
            is_lenient: false,
        };
        match language {
            Language::Java => plain(Dialect::Java),
            Language::Python => plain(Dialect::Python),
            Language::JavaScript | Language::TypeScript | Language::Tsx => plain(Dialect::Script),
            // It has Java's libraries, and the two see each other's types.
            Language::Kotlin => Self {
                parse_type: |text| if text.contains("->") { Type::default() } else { Type::parse(text) },
                has_package_members: true,
                is_lenient: true,
                ..plain(Dialect::Java)
            },
            Language::Go => Self {
                parse_type: go::parse_type,
                has_package_members: true,
                imports_paths: true,
                is_lenient: true,
                dialect: Dialect::Go,
            },
            Language::CSharp => Self { is_lenient: true, ..plain(Dialect::CSharp) },
        }
    }
}
