//! The page of settings, from the types that the settings files are read into.
//!
//! A field's doc comment is its description. A last sentence such as "Default: `3`." fills that column.

use std::{
    fs,
    path::{Path, PathBuf},
};

use syn::{Attribute, Expr, ExprLit, GenericArgument, Item, ItemStruct, Lit, Meta, PathArguments, Type};

use super::row;
use crate::support::repository;

const HEADER: &str = "| Key | Type | Default | Meaning |\n|---|---|---|---|\n";

struct Key {
    name: String,
    kind: String,
    default: String,
    meaning: String,
    inner: Vec<Key>,
}

pub(super) fn page() -> String {
    let mut page = "# Settings\n\nNone is needed. [The command line](../command-line.md#settings) says where the two files are.\n"
        .to_owned();
    let source = repository().join("server/workspace/src/settings.rs");
    for (file, name) in [("precedent.toml", "ProjectSettings"), ("config.toml", "UserSettings")] {
        let (_, keys) = describe(&syn::parse_str(name).unwrap(), &source, "");
        let (plain, tables): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| key.inner.is_empty());
        page += &format!("\n## {file}\n\n{HEADER}{}", rows(&plain));
        for Key { name, meaning, inner, .. } in tables {
            page += &format!("\n### `[{name}]` in {file}\n\n{meaning}\n\n{HEADER}{}", rows(&inner));
        }
    }
    page
}

fn rows(keys: &[Key]) -> String {
    let with_inner = |key: &Key| {
        row(&[&format!("`{}`", key.name), &key.kind, &key.default, &key.meaning]) + &rows(&key.inner)
    };
    keys.iter().map(with_inner).collect()
}

/// A type in a user's words, and the keys beneath it. `file` is where it is used.
fn describe(of: &Type, file: &Path, prefix: &str) -> (String, Vec<Key>) {
    let Type::Path(of) = of else { panic!("the type of `{prefix}` has no name") };
    let last = of.path.segments.last().unwrap();
    let argument = |prefix: &str| {
        let PathArguments::AngleBracketed(list) = &last.arguments else { unreachable!() };
        let Some(GenericArgument::Type(inner)) = list.args.last() else { unreachable!() };
        describe(inner, file, prefix)
    };
    let within = |outer: &str, (kind, keys)| (format!("{outer}, each {kind}"), keys);
    let plain = match last.ident.to_string().as_str() {
        "Option" => return argument(prefix),
        "Vec" => return within("a list", argument(prefix)),
        "BTreeMap" => return within("named entries", argument(&format!("{prefix}NAME."))),
        "bool" => "a boolean",
        "String" => "a string",
        "PathBuf" => "a path",
        "Date" => "a date",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number",
        "NonZeroU32" => "a whole number above 0",
        name => match definition(name, &of.path.segments[0].ident.to_string(), file) {
            (Item::Struct(table), file) => return ("a table".to_owned(), keys_of(&table, &file, prefix)),
            (Item::Enum(choice), _) => {
                let names = choice.variants.iter().map(|variant| spelt(&variant.ident, &choice.attrs));
                let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
                return (format!("one of {}", names.join(", ")), Vec::new());
            }
            _ => unreachable!(),
        },
    };
    (plain.to_owned(), Vec::new())
}

fn keys_of(table: &ItemStruct, file: &Path, prefix: &str) -> Vec<Key> {
    let key = |field: &syn::Field| {
        let name = format!("{prefix}{}", spelt(field.ident.as_ref().unwrap(), &table.attrs));
        let comment = doc_comment(&field.attrs);
        assert!(!comment.is_empty(), "the setting `{name}` needs a doc comment in {}", file.display());
        let options = serde_options(&field.attrs);
        let changes_key = ["rename", "flatten", "skip"].iter().any(|option| options.contains(option));
        assert!(!changes_key, "teach this page what `{options}` does to `{name}`");
        let is_optional = (options + &serde_options(&table.attrs)).contains("default")
            || matches!(&field.ty, Type::Path(it) if it.path.segments[0].ident == "Option");
        let (meaning, default) =
            comment.split_once(" Default: ").unwrap_or((&comment, if is_optional { "" } else { "required" }));
        let (kind, inner) = describe(&field.ty, file, &format!("{name}."));
        Key { name, kind, default: default.trim_end_matches('.').into(), meaning: meaning.into(), inner }
    };
    table.fields.iter().map(key).collect()
}

/// Looks in the crate that the type's path starts with; or else in this file, its crate, and then all crates.
fn definition(name: &str, path_start: &str, file: &Path) -> (Item, PathBuf) {
    let server = repository().join("server");
    let places = match path_start.strip_prefix("precedent_") {
        Some(other) => vec![server.join(other)],
        None => vec![file.into(), file.ancestors().find(|it| it.ends_with("src")).unwrap().into(), server],
    };
    let defined_in = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        ["struct", "enum"].iter().find(|word| text.contains(&format!("{word} {name} {{")))?;
        let item = syn::parse_file(&text).unwrap().items.into_iter().find(|item| match item {
            Item::Struct(it) => it.ident == name,
            Item::Enum(it) => it.ident == name,
            _ => false,
        });
        Some((item?, file))
    };
    let found = places.iter().map(|place| Vec::from_iter(sources(place).into_iter().filter_map(defined_in)));
    let mut found = found.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    assert_eq!(found.len(), 1, "`{name}`, used in {}, must have one definition", file.display());
    found.remove(0)
}

fn sources(place: &Path) -> Vec<PathBuf> {
    match fs::read_dir(place) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(place.extension().filter(|it| *it == "rs").map(|_| place.to_owned())),
    }
}

/// A field or a variant as a settings file has it.
fn spelt(name: &syn::Ident, of_type: &[Attribute]) -> String {
    let (name, options) = (name.to_string(), serde_options(of_type));
    match options.split_once("rename_all").and_then(|(_, rest)| rest.split('"').nth(1)) {
        None => name,
        Some("lowercase") => name.to_lowercase(),
        Some("kebab-case") if !name.contains(char::is_uppercase) => name.replace('_', "-"),
        Some(case) => panic!("teach this page to write `{name}` in {case}"),
    }
}

fn serde_options(attributes: &[Attribute]) -> String {
    let lists = attributes.iter().filter(|it| it.path().is_ident("serde"));
    lists.map(|it| it.meta.require_list().unwrap().tokens.to_string()).collect()
}

fn doc_comment(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(line).collect::<String>().trim().to_owned()
}
