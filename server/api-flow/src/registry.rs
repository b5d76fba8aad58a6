//! What frameworks tell the evaluator: the meaning of each library name, and hooks for what they do unseen.

use std::sync::LazyLock;

use api_model::{
    Name, NameSet, Scalar,
    surface::{Part, SlashRule},
};
use api_source::{
    languages::Dialect,
    program::{ClassRef, File, FileId, FunctionRef, Site},
    summary::{Annotation, Code, Field, Import, Modifiers, Parameter},
};
use rustc_hash::FxHashMap;

use crate::{
    arguments::Arguments,
    http::Client,
    machine::Machine,
    model::Model,
    routing::Handler,
    value::{Atom, ObjectId, TypeId, Value},
};

/// A framework or a library. Each knows nothing of the others.
pub trait Framework {
    fn register(&self, registry: &mut Registry);
}

pub type Builtin = fn(&mut Machine<'_>, &Arguments) -> Value;
/// Takes the receiver. `None` leaves the call to the next method of that name.
pub type Method = fn(&mut Machine<'_>, &Value, &Arguments) -> Option<Value>;

/// The modules under which a library's names are imported.
#[derive(Clone, Copy)]
pub struct Package(pub Dialect, pub &'static [&'static str]);

impl Package {
    pub fn holds(self, path: &str) -> bool {
        let is_within = |rest: &str| rest.is_empty() || rest.starts_with(['.', '/']);
        self.1.iter().any(|root| path.strip_prefix(root).is_some_and(is_within))
    }

    /// Whether `path` is this package's `member`. A name that no import explains may be anybody's.
    pub fn names(self, path: &str, member: &str) -> bool {
        // A class that comes with its whole package has no import of its own.
        let is_bare_class = |rest: &str| {
            self.0.rules().has_packages
                && rest.starts_with(char::is_uppercase)
                && rest.split_once('.').is_some_and(|(_, after)| after.is_empty())
        };
        match member.strip_prefix('*') {
            Some(ending) => path.ends_with(ending) && (self.holds(path) || !path.contains('.')),
            None => path.strip_suffix(member).is_some_and(|rest| {
                rest.is_empty() || (rest.ends_with(['.', '/']) && self.holds(path)) || is_bare_class(rest)
            }),
        }
    }

    pub fn annotation<'m>(self, modifiers: &'m Modifiers, names: &[&str]) -> Option<&'m Annotation> {
        modifiers.annotations.iter().find(|annotation| self.is_among(annotation, names))
    }

    pub fn is_among(self, annotation: &Annotation, names: &[&str]) -> bool {
        names.contains(&annotation.name()) && (annotation.origin.is_empty() || self.holds(&annotation.origin))
    }
}

/// What a library's type is on the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Other,
    /// It is its last argument.
    Wrapper,
    /// It is its first argument, and the others are remarks.
    Annotated,
    /// A wrapper that may hold nothing.
    Optional,
    /// A wrapper that also holds the status and the headers.
    Response,
    List,
    Map,
    Union,
    /// An object type that is written in place.
    Record,
    /// One of the constants that are its arguments.
    Literal,
    /// No value at all.
    Empty,
    /// Anything at all.
    Any,
    /// An instance of it stands for its argument.
    Token,
    /// A base that adds nothing to the wire. Any other library base may add fields that the source does not show.
    Plain,
    /// It has fields of its own, which a framework's model gives.
    Envelope,
    Scalar(Scalar),
}

/// A package, one of its members, and what that means.
type Row<T> = (Package, &'static str, T);

/// Meanings by qualified name.
pub(crate) struct Table<T>(FxHashMap<(Dialect, &'static str), Vec<Row<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

fn last_word(path: &str) -> &str {
    path.rsplit(['.', '/']).next().unwrap_or(path)
}

impl<T: Copy> Table<T> {
    fn add(&mut self, package: Package, members: &[&'static str], meaning: T) {
        for member in members {
            self.0.entry((package.0, last_word(member))).or_default().push((package, member, meaning));
        }
    }

    /// Of several that fit, the longest name, and then the first registered.
    pub(crate) fn get(&self, dialect: Dialect, path: Name) -> Option<T> {
        let fitting = self
            .0
            .get(&(dialect, last_word(path.as_str())))?
            .iter()
            .filter(|(package, member, _)| package.names(&path, member));
        fitting.min_by_key(|(_, member, _)| std::cmp::Reverse(member.len())).map(|&(.., meaning)| meaning)
    }
}

/// A decorator at work.
pub struct Decoration<'d> {
    pub annotation: &'d Annotation,
    /// `router` in `@router.get`.
    pub receiver: Value,
    pub arguments: Arguments,
    pub target: Value,
}

/// A call of a method that has no body.
pub struct AbstractCall<'c> {
    pub method: FunctionRef,
    pub receiver: TypeId,
    pub returned: Option<TypeId>,
    pub arguments: &'c Arguments,
}

/// A read of a declared field.
pub struct FieldRead<'a> {
    /// The type of the instance.
    pub ty: TypeId,
    /// The class that declares it.
    pub owner: ClassRef,
    pub field: &'a Field,
    /// What the code is seen to give it.
    pub value: Value,
}

/// Where a hook gives an option, the first that gives something decides.
#[derive(Default)]
#[expect(clippy::type_complexity, reason = "each signature is the hook's documentation")]
pub struct Hooks {
    /// Finds the handlers that are declared, as opposed to registered by running code.
    pub handlers: Vec<fn(&mut Machine<'_>) -> Vec<Handler>>,
    /// The routers that are served as they are, once all code has run, each with its rule for a last slash.
    pub applications: Vec<fn(&mut Machine<'_>) -> Vec<(Value, SlashRule)>>,
    /// The handlers of a view class whose library base brings some. It is given one with the paths.
    pub view: Vec<fn(&mut Machine<'_>, ClassRef, &Handler) -> Option<Vec<Handler>>>,
    /// Adds what the decorators of a registered handler say of its request and its reply.
    pub describe: Vec<fn(&mut Machine<'_>, &mut Handler, FunctionRef)>,
    /// The properties that a type has on the wire.
    pub model: Vec<fn(&mut Machine<'_>, TypeId) -> Option<Model>>,
    /// What is written in place of an instance.
    pub serialize: Vec<fn(&mut Machine<'_>, Atom, Site) -> Option<Value>>,
    /// Makes something else than an instance.
    pub construct: Vec<fn(&mut Machine<'_>, TypeId, &Arguments) -> Option<Value>>,
    /// Does what the constructor of a library's base class does.
    pub initialise: Vec<fn(&mut Machine<'_>, ObjectId, TypeId, &Arguments)>,
    /// What an instance or a class has without declaring it.
    pub member: Vec<fn(&mut Machine<'_>, ObjectId, TypeId, Name) -> Option<Value>>,
    pub method: Vec<fn(&mut Machine<'_>, ObjectId, TypeId, &Arguments) -> Option<Value>>,
    pub static_member: Vec<fn(&mut Machine<'_>, ClassRef, Name, Site) -> Option<Value>>,
    pub static_method: Vec<fn(&mut Machine<'_>, ClassRef, &Arguments) -> Option<Value>>,
    /// Implements a method that has no body, before the application's own implementations are sought.
    pub implement: Vec<fn(&mut Machine<'_>, &AbstractCall<'_>) -> Option<Value>>,
    /// The same, if the application has none.
    pub generate: Vec<fn(&mut Machine<'_>, &AbstractCall<'_>) -> Option<Value>>,
    /// What is injected into a parameter that no caller fills, into a field, or for a client's type and a name.
    pub parameter: Vec<for<'a> fn(&mut Machine<'a>, FunctionRef, &'a Parameter) -> Option<Value>>,
    pub field: Vec<for<'a> fn(&mut Machine<'a>, &FieldRead<'a>) -> Option<Value>>,
    pub instance: Vec<fn(&mut Machine<'_>, TypeId, Name, Site) -> Option<Value>>,
    /// Each with the names of the decorators that it is for.
    pub decorator: Vec<(&'static [&'static str], fn(&mut Machine<'_>, &Decoration<'_>))>,
    /// Each is called for the object literals that have its key.
    pub options: Vec<(&'static str, fn(&mut Machine<'_>, ObjectId, Site))>,
    /// Adds to what a template can see.
    pub page: Vec<fn(&mut Machine<'_>, Site) -> Value>,
    /// The objects that take the properties of a tag.
    pub component: Vec<fn(&mut Machine<'_>, Name, Site) -> Value>,
    /// Recognises a call of something unknown by its arguments.
    pub unknown_call: Vec<fn(&mut Machine<'_>, &Arguments) -> Option<Value>>,
    /// Whether what a function returns leaves the application, though not over HTTP.
    pub publishes: Vec<fn(&Modifiers) -> bool>,
    /// Whether a class's instances come from a database.
    pub is_stored: Vec<fn(&Modifiers) -> bool>,
}

#[derive(Default)]
pub struct Registry {
    pub(crate) functions: Table<Builtin>,
    pub(crate) values: Table<fn(&mut Machine<'_>, Name, Site) -> Value>,
    pub(crate) clients: Table<&'static Client>,
    pub(crate) roles: Table<Role>,
    pub(crate) methods: FxHashMap<(Dialect, Name), Vec<Method>>,
    pub(crate) globals: FxHashMap<(Dialect, Name), Name>,
    pub(crate) hooks: FxHashMap<Dialect, Hooks>,
    /// The members of a response that are its body, and those that are something else.
    pub(crate) body_members: NameSet,
    pub(crate) metadata_members: NameSet,
    /// The members of a request in which a handler looks keys up.
    request_members: FxHashMap<(Dialect, Name), Part>,
    /// Functions and methods that are given paths, and request nothing.
    pub(crate) not_requests: NameSet,
    /// Methods that look at an object as a whole, so that what they read is no use of a field.
    pub(crate) inert_methods: NameSet,
    /// Words that only code which serves or calls an API has.
    pub signs: Vec<&'static str>,
    /// The packages that an application imports to serve HTTP.
    pub servers: Vec<Package>,
    /// Each says whether a server runs a file because of its place.
    pub served_files: Vec<fn(&str) -> bool>,
}

impl Registry {
    pub fn function(&mut self, package: Package, members: &[&'static str], function: Builtin) {
        self.functions.add(package, members, function);
    }

    /// Something that is used without being called.
    pub fn value(
        &mut self,
        package: Package,
        members: &[&'static str],
        value: fn(&mut Machine<'_>, Name, Site) -> Value,
    ) {
        self.values.add(package, members, value);
    }

    pub fn client(&mut self, package: Package, members: &[&'static str], client: &'static Client) {
        self.clients.add(package, members, client);
        self.signs.extend(members.iter().filter(|member| member.len() > 2 && **member != "Client"));
    }

    pub fn types(&mut self, package: Package, members: &[&'static str], role: Role) {
        self.roles.add(package, members, role);
    }

    /// A method of a library's value. Its type is seldom known, so the name alone decides.
    pub fn method(&mut self, package: Package, names: &[&str], method: Method) {
        names.iter().for_each(|&name| self.methods.entry((package.0, name.into())).or_default().push(method));
    }

    /// The names under which a library is used where it is loaded and not imported.
    pub fn global(&mut self, package: Package, names: &[&str]) {
        self.globals.extend(names.iter().map(|&name| ((package.0, name.into()), package.1[0].into())));
    }

    pub fn response_members(&mut self, body: &[&str], metadata: &[&str]) {
        self.body_members.extend(body.iter().map(|&name| Name::from(name)));
        self.metadata_members.extend(metadata.iter().map(|&name| Name::from(name)));
    }

    /// `args` in `request.args.get("q")`, or `getHeader` in `request.getHeader("X-Key")`.
    pub fn request_members(&mut self, package: Package, part: Part, names: &[&str]) {
        self.request_members.extend(names.iter().map(|&name| ((package.0, name.into()), part)));
    }

    /// The part of a request that these names lead to.
    pub fn part_at(&self, dialect: Dialect, source: &[Name]) -> Option<Part> {
        let [.., request, member] = source else { return None };
        let request = request.to_lowercase();
        let is_request = request.ends_with("request") || request == "req";
        self.request_members.get(&(dialect, *member)).copied().filter(|_| is_request)
    }

    /// What a library's type is on the wire, by its name alone.
    pub fn role_named(&self, dialect: Dialect, name: Name) -> Option<Role> {
        self.roles.get(dialect, name)
    }

    /// Whether a file imports something with which to serve HTTP.
    pub fn is_server_imported_by(&self, code: &Code) -> bool {
        let servers = || self.servers.iter().filter(|package| package.0 == code.dialect);
        let is_server = |import: &Import| {
            servers().any(|package| {
                package.holds(&import.module)
                    || import.member.is_some_and(|member| {
                        package.1.iter().any(|root| root.rsplit_once('.') == Some((&import.module, &member)))
                    })
            })
        };
        code.imports.iter().any(is_server)
            || code.required.iter().any(|name| servers().any(|package| package.holds(name)))
    }

    pub fn is_served(&self, file: &File<'_>) -> bool {
        self.is_server_imported_by(file.code)
            || self.served_files.iter().any(|is_served| is_served(file.path.as_str()))
    }

    pub fn inert_methods(&mut self, names: &[&str]) {
        self.inert_methods.extend(names.iter().map(|&name| Name::from(name)));
    }

    pub fn not_requests(&mut self, names: &[&str]) {
        self.not_requests.extend(names.iter().map(|&name| Name::from(name)));
    }

    pub fn hooks(&mut self, package: Package) -> &mut Hooks {
        self.hooks.entry(package.0).or_default()
    }
}

impl<'a> Machine<'a> {
    pub fn hooks(&self, file: FileId) -> &'a Hooks {
        self.hooks_for(self.program.code(file).dialect)
    }

    pub(crate) fn hooks_for(&self, dialect: Dialect) -> &'a Hooks {
        static NONE: LazyLock<Hooks> = LazyLock::new(Hooks::default);
        self.registry.hooks.get(&dialect).unwrap_or(&NONE)
    }
}
