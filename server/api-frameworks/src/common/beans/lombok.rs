//! What Lombok adds to a class: accessors, constructors and the modifiers of fields.

use api_flow::Machine;
use api_source::{
    program::{ClassRef, Program},
    summary::Expr,
    version::Version,
};

use super::{Access, Kind, Member, Note, Notes, capitalized};
use crate::common::annotated::SPRING_BOOT;

/// Lombok did so until 1.18.40, which is older than Spring Boot 4.
#[rustfmt::skip]
const COPIED_TO_SETTERS: &[&str] = &[
    "JsonAlias", "JsonDeserialize", "JsonFormat", "JsonIgnore", "JsonIgnoreProperties", "JsonProperty", "JsonSetter",
    "JsonTypeInfo", "JsonUnwrapped", "JsonView",
];

pub(super) struct Lombok<'a> {
    on_class: Notes<'a>,
    /// `@Accessors` on the class and on those around it.
    options: Notes<'a>,
}

impl<'a> Lombok<'a> {
    pub(super) fn of(program: &Program<'a>, class: ClassRef) -> Self {
        let notes = |class| Notes::of(program, &program.class(class).modifiers, class);
        let around = std::iter::successors(Some(class), |&inner| program.outer_of(inner));
        Self { on_class: notes(class), options: around.map(notes).collect() }
    }

    /// Of a field that states none. Lombok passes over those whose names start with `$`.
    pub(super) fn access(&self, name: &str, field: &Notes<'_>) -> Access {
        match self.on_class.word("FieldDefaults", "level") {
            _ if name.starts_with('$') || field.has(&["PackagePrivate"]) => Access::Package,
            "" if self.on_class.has(&["Value"]) => Access::Private,
            word => level(word).unwrap_or(Access::Package),
        }
    }

    pub(super) fn makes_final(&self, name: &str, field: &Notes<'_>) -> bool {
        let stated = self.on_class.flag("FieldDefaults", "makeFinal");
        stated.unwrap_or(self.on_class.has(&["Value"])) && !field.has(&["NonFinal"]) && !name.starts_with('$')
    }

    /// A method that is written under one of an accessor's possible names, in any case, takes its place.
    pub(super) fn accessors(
        &self,
        machine: &mut Machine<'a>,
        field: &Member<'a>,
        written: &[Member<'a>],
    ) -> Vec<Member<'a>> {
        let options = || field.notes.all(&["Accessors"]).chain(self.options.all(&["Accessors"]));
        let is_fluent = options().find_map(|note| note.flag("fluent")) == Some(true);
        let prefixes =
            options().find_map(|note| note.call.named("prefix")).map(Expr::each).unwrap_or_default();
        let Some(base) = without_prefix(&field.name, &prefixes) else { return Vec::new() };
        let is_flag = machine.ty(field.ty).name == "boolean";
        let bare =
            base.strip_prefix("is").filter(|rest| is_flag && rest.starts_with(|c: char| !c.is_lowercase()));
        let stems = [capitalized(bare.unwrap_or(&base)), capitalized(&base)];
        let getters: &[&str] = if is_flag { &["is", "get"] } else { &["get"] };
        let mut members = Vec::new();
        for (kind, own, implying, verbs) in [
            (Kind::Getter, "Getter", &["Data", "Value"][..], getters),
            (Kind::Setter, "Setter", &["Data"][..], &["set"][..]),
        ] {
            let on_class = || self.on_class.find(&[own]).or(self.on_class.find(implying));
            let note =
                field.notes.find(&[own]).or_else(|| on_class().filter(|_| !field.name.starts_with('$')));
            let Some(note) = note.filter(|_| kind == Kind::Getter || !field.is_final) else { continue };
            let stated = note.value().and_then(Expr::last_name);
            let Some(access) = stated.map_or(Some(Access::Public), |word| level(&word)) else { continue };
            let spelt = verbs.iter().flat_map(|verb| stems.iter().map(move |stem| format!("{verb}{stem}")));
            let names = if is_fluent { vec![base.clone()] } else { spelt.collect() };
            let is_taken = |it: &Member<'_>| names.iter().any(|name| name.eq_ignore_ascii_case(&it.name));
            if written.iter().any(|method| method.kind == kind && is_taken(method)) {
                continue;
            }
            let mut notes = on_method(note);
            if kind == Kind::Setter && machine.program.environment.version(SPRING_BOOT) < Some(Version(4, 0))
            {
                notes.0.extend(field.notes.all(COPIED_TO_SETTERS));
            }
            let name = names[0].as_str().into();
            members.push(Member { kind, name, access, notes, is_transient: false, ..field.clone() });
        }
        members
    }

    /// The fields that each generated constructor takes. A builder for Jackson is the only one that counts.
    pub(super) fn constructors<'f>(
        &self,
        fields: &'f [Member<'a>],
        has_written: bool,
    ) -> Vec<Vec<&'f Member<'a>>> {
        let has = |name| self.on_class.has(&[name]);
        let fields = || fields.iter().filter(|field| !field.name.starts_with('$'));
        let all = Vec::from_iter(fields().filter(|field| !field.is_final || field.initial.is_none()));
        let is_required =
            |it: &&Member<'_>| it.initial.is_none() && (it.is_final || it.notes.has(&["NonNull"]));
        let required = Vec::from_iter(fields().filter(is_required));
        if has("Jacksonized") {
            return vec![all];
        }
        let stated = [
            ("NoArgsConstructor", Vec::new()),
            ("AllArgsConstructor", all.clone()),
            ("RequiredArgsConstructor", required.clone()),
        ];
        let stated = Vec::from_iter(stated.into_iter().filter(|(name, _)| has(name)).map(|(_, taken)| taken));
        match () {
            () if has_written || !stated.is_empty() => stated,
            () if has("Value") || has("Builder") => vec![all],
            () if has("Data") => vec![required],
            () => Vec::new(),
        }
    }
}

/// `None` for `AccessLevel.NONE`.
fn level(word: &str) -> Option<Access> {
    match word {
        "PUBLIC" => Some(Access::Public),
        "PROTECTED" => Some(Access::Protected),
        "PACKAGE" | "MODULE" => Some(Access::Package),
        "PRIVATE" => Some(Access::Private),
        _ => None,
    }
}

/// Where prefixes are given, a field that has none of them gets no accessor.
fn without_prefix(name: &str, prefixes: &[&Expr]) -> Option<String> {
    let stripped = |prefix: &&Expr| {
        let prefix = prefix.text()?;
        let rest = name.strip_prefix(prefix.as_str())?;
        let first = rest.chars().next()?;
        if prefix.is_empty() {
            return Some(name.to_owned());
        }
        let is_one_word = prefix.ends_with(char::is_alphabetic) && first.is_lowercase();
        (!is_one_word).then(|| first.to_lowercase().chain(rest.chars().skip(1)).collect())
    };
    if prefixes.is_empty() { Some(name.to_owned()) } else { prefixes.iter().find_map(stripped) }
}

/// The annotations in `onMethod_ = {...}` or `onMethod = @__(...)`.
fn on_method(note: Note<'_>) -> Notes<'_> {
    let given =
        note.call.named("onMethod_").or_else(|| note.call.named("onMethod")?.as_call()?.first_or(&[]));
    let calls = given.map(Expr::each).unwrap_or_default().into_iter().filter_map(Expr::as_call);
    Notes(calls.map(|call| Note { call, ..note }).collect())
}
