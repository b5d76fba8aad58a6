//! One description for each language: how it finds modules, and what its names and calls mean.
//!
//! The evaluator asks a description, and never which language it has.

mod csharp;
pub(crate) mod go;
mod java;
mod python;
mod script;
mod tokens;

use api_model::Name;
use serde::{Deserialize, Serialize};

use crate::program::{FileId, Program};

pub(crate) use self::script::bundler_aliases;
pub use self::{
    csharp::camel_case,
    java::{accessed_names, property_of_getter},
    script::Alias,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dialect {
    /// Java and Kotlin.
    Java,
    Python,
    Go,
    CSharp,
    /// JavaScript, TypeScript and templates.
    #[default]
    Script,
    /// A language with no grammar here. Only its words are known.
    Tokens,
}

pub struct Rules {
    pub name: &'static str,
    /// The module that a file means by an import, unless that is a library.
    pub(crate) find_module: fn(&Program<'_>, FileId, &str) -> Option<Name>,
    /// Imports name classes by their packages, and the classes of a package see each other.
    pub has_packages: bool,
    /// A package is a folder, and an import ends with its path.
    pub packages_are_folders: bool,
    /// A class may be imported by another file, or by the build.
    pub imports_for_all_files: bool,
    /// A file's top level runs, and so do its decorators.
    pub runs_top_level: bool,
    /// A module is also the one value that it exports.
    pub has_default_export: bool,
    /// A name that nothing declares is a variable of the whole application.
    pub shares_globals: bool,
    /// A bare name can be a member of a class around it.
    pub has_implicit_this: bool,
    /// A method's first parameter is its instance.
    pub passes_self: bool,
    /// Methods of one name are told apart by their number of arguments, and constructors are not inherited.
    pub has_overloads: bool,
    /// `getTitle()` and `title()` stand for a field, even where no such method is written.
    pub has_accessors: bool,
    /// Calling any method of a function calls the function.
    pub has_functional_interfaces: bool,
    /// A value is of the type that is declared for it, so that type decides how JSON is bound.
    pub enforces_types: bool,
    /// Types are only descriptions of plain objects, whose members are the keys of their JSON.
    pub has_structural_types: bool,
    /// Options are keyword arguments, and what is assigned to an instance hides its class's attribute.
    pub has_keyword_arguments: bool,
    /// A type that allows null says so.
    pub declares_null: bool,
    /// `a, b = f()` takes a function's results, and does not unpack a collection.
    pub has_several_results: bool,
    /// A member that was given nothing still holds a value of its type, which other code may fill in place.
    pub has_zero_values: bool,
    /// A key is bound to a member whatever its case.
    pub binds_in_any_case: bool,
    /// The likeliest key for a member whose declaration is not known.
    pub key_of_member: fn(&str) -> Name,
}

impl Rules {
    const PLAIN: Self = Self {
        name: "",
        find_module: |_, _, _| None,
        has_packages: false,
        runs_top_level: false,
        has_default_export: false,
        shares_globals: false,
        has_implicit_this: false,
        passes_self: false,
        has_overloads: false,
        has_accessors: false,
        has_functional_interfaces: false,
        enforces_types: false,
        has_structural_types: false,
        has_keyword_arguments: false,
        declares_null: false,
        packages_are_folders: false,
        imports_for_all_files: false,
        has_several_results: false,
        has_zero_values: false,
        binds_in_any_case: false,
        key_of_member: |name| name.into(),
    };
}

impl Dialect {
    pub fn rules(self) -> &'static Rules {
        match self {
            Self::Java => &java::RULES,
            Self::Python => &python::RULES,
            Self::Go => &go::RULES,
            Self::CSharp => &csharp::RULES,
            Self::Script => &script::RULES,
            Self::Tokens => &tokens::RULES,
        }
    }
}
