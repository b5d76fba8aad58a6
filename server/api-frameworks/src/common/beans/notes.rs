//! The annotations that bear on a Java declaration, with the application's own bundles of them opened.

use api_flow::{Machine, Package, is_exact};
use api_model::Name;
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef, Program, Symbol},
    summary::{Call, Expr, Modifiers},
};

#[rustfmt::skip]
const LIBRARIES: Package = Package(Dialect::Java, &[
    "com.fasterxml.jackson", "tools.jackson", "com.google.gson", "com.squareup.moshi", "java.beans", "jakarta", "javax",
    "lombok", "io.swagger", "io.micronaut", "org.eclipse.microprofile", "org.hibernate", "org.jboss.resteasy",
    "org.springframework",
]);
/// An annotation that has one of these stands for the others that it has.
const BUNDLING: &[&str] = &["JacksonAnnotationsInside", "Constraint"];

#[derive(Clone, Copy)]
pub(crate) struct Note<'a> {
    pub(crate) call: &'a Call,
    /// The class in whose scope its arguments are written.
    pub(crate) class: ClassRef,
    pub(crate) origin: Name,
    pub(crate) is_in_type: bool,
}

/// Of two with one name, the earlier counts.
#[derive(Clone, Default)]
pub(crate) struct Notes<'a>(pub(crate) Vec<Note<'a>>);

impl<'a> Notes<'a> {
    pub(crate) fn of(program: &Program<'a>, modifiers: &'a Modifiers, class: ClassRef) -> Self {
        let mut notes = Self::default();
        notes.add(program, modifiers, class, true);
        notes
    }

    fn add(&mut self, program: &Program<'a>, modifiers: &'a Modifiers, class: ClassRef, opens: bool) {
        for annotation in &modifiers.annotations {
            let (origin, is_in_type) = (annotation.origin, annotation.is_in_type);
            match program.symbol(class.file, annotation.name().into()) {
                Some(Symbol::Class(own)) if program.class(own).modifiers.has("@interface") => {
                    let bundled = &program.class(own).modifiers;
                    if opens && !is_in_type && BUNDLING.iter().any(|name| bundled.has_annotation(name)) {
                        self.add(program, bundled, own, false);
                    }
                }
                // Every library has a `@Nullable`, and all mean the same.
                _ if origin.is_empty() || LIBRARIES.holds(&origin) || annotation.name() == "Nullable" => {
                    self.0.push(Note { call: &annotation.call, class, origin, is_in_type });
                }
                _ => {}
            }
        }
    }

    pub(crate) fn all<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = Note<'a>> + 's {
        self.0.iter().copied().filter(|note| !note.is_in_type && names.contains(&note.call.name()))
    }

    pub(crate) fn find(&self, names: &[&str]) -> Option<Note<'a>> {
        self.all(names).next()
    }

    /// Such as `@JsonIgnore`, unless it is `@JsonIgnore(false)`.
    pub(crate) fn has(&self, names: &[&str]) -> bool {
        self.find(names).is_some_and(|note| note.value() != Some(&Expr::Boolean(false)))
    }

    pub(crate) fn flag(&self, name: &str, key: &str) -> Option<bool> {
        self.find(&[name])?.flag(key)
    }

    /// The enum constant that an argument names, or the empty string.
    pub(crate) fn word(&self, name: &str, key: &str) -> &'static str {
        let given = self.find(&[name]).and_then(|note| note.call.named(key)?.last_name());
        given.map_or("", |word| word.as_str())
    }
}

impl<'a> FromIterator<Notes<'a>> for Notes<'a> {
    fn from_iter<I: IntoIterator<Item = Notes<'a>>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|notes| notes.0).collect())
    }
}

impl<'a> Note<'a> {
    pub(crate) fn value(self) -> Option<&'a Expr> {
        self.call.first_or(&["value", "name"])
    }

    pub(crate) fn flag(self, key: &str) -> Option<bool> {
        if let Expr::Boolean(flag) = self.call.named(key)? { Some(*flag) } else { None }
    }

    /// The strings in an argument. `None` if one of them is a constant that the source does not show.
    pub(crate) fn texts(self, machine: &mut Machine<'a>, written: Option<&'a Expr>) -> Option<Vec<Name>> {
        let beside = FunctionRef { file: self.class.file, index: 0 };
        let text =
            |item| machine.constant(item, beside, Some(self.class)).texts().find(|text| is_exact(text));
        written.map(Expr::each).unwrap_or_default().into_iter().map(text).collect()
    }

    /// The name that it gives, if it gives one.
    pub(crate) fn name(self, machine: &mut Machine<'a>) -> Option<Name> {
        self.texts(machine, self.value())?.into_iter().find(|name| !name.is_empty())
    }
}

/// The simple names of the classes in `A.class` or `{A.class, B.class}`.
pub(crate) fn class_names(written: Option<&Expr>) -> Vec<Name> {
    let name = |item: &Expr| if let Expr::Type(ty) = item { Some(ty.simple_name().into()) } else { None };
    written.map(Expr::each).unwrap_or_default().into_iter().filter_map(name).collect()
}
