//! The declarations and expressions of a source file or a template.

use api_model::{Mark, Name, Scalar};
use serde::{Deserialize, Serialize};

use super::Type;
use crate::languages::Dialect;

/// An index into [`Code::functions`]. The first function is the file's own top level.
pub type FunctionIndex = u32;
pub type ClassIndex = u32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub dialect: Dialect,
    pub package: Name,
    pub imports: Vec<Import>,
    /// The modules that a script loads by a call.
    pub required: Vec<Name>,
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
    /// The function that stands for the file's markup.
    pub template: Option<FunctionIndex>,
    /// The scripts that the markup loads.
    pub scripts: Vec<Name>,
    /// The marks of the expressions that a server fills in before a browser sees the page.
    pub server_marks: Vec<std::ops::Range<Mark>>,
    /// A generated client has a method for every endpoint and copies every field, whatever is used.
    pub is_generated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// `None` imports everything.
    pub local: Option<Name>,
    pub module: Name,
    /// `None` imports the module itself.
    pub member: Option<Name>,
}

/// The variable that holds an export, where the module also imports something under that name.
pub fn exported(name: Name) -> Name {
    format!("export {name}").into()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Modifiers {
    /// Such as `static`, `public` or `record`.
    pub keywords: Box<[Name]>,
    pub annotations: Box<[Annotation]>,
}

/// An annotation or a decorator, as a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// The module that its name is imported from. Empty if no import names it.
    pub origin: Name,
    /// It stands inside the declaration's type, as in `List<@Valid Line>`.
    pub is_in_type: bool,
    pub call: Call,
}

impl std::ops::Deref for Annotation {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl Modifiers {
    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|held| held == keyword)
    }

    /// For those that belong to the language. A library's are found through its package.
    pub fn has_annotation(&self, name: &str) -> bool {
        self.annotations.iter().any(|annotation| annotation.name() == name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// Empty for an anonymous class.
    pub name: Name,
    pub modifiers: Modifiers,
    pub variables: Vec<Name>,
    pub bases: Vec<Type>,
    /// Python's keywords after the bases.
    pub options: Vec<Item>,
    pub fields: Vec<Field>,
    pub methods: Vec<FunctionIndex>,
    pub outer: Option<ClassIndex>,
    /// The function in whose body it stands.
    pub scope: FunctionIndex,
    pub mark: Mark,
    /// It holds a syntax error, and recovery can drop fields that are still there.
    pub broken: bool,
}

impl Class {
    /// The name of the class that holds a file's own functions and variables, where those are its package's.
    pub const OF_FILE: &str = "(file)";
    /// What the name of a struct that is written in place starts with.
    pub const IN_PLACE: &str = "struct$";

    /// Empty where the code gives it none.
    pub fn written_name(&self) -> Name {
        if self.name == Self::OF_FILE || self.name.starts_with(Self::IN_PLACE) {
            Name::default()
        } else {
            self.name
        }
    }

    /// Whether it only describes values, and is nothing at run time.
    pub fn is_type(&self) -> bool {
        self.modifiers.has("interface") || self.modifiers.has("type")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: Name,
    pub modifiers: Modifiers,
    pub ty: Option<Type>,
    /// A function that returns the initial value.
    pub initial: Option<FunctionIndex>,
    pub mark: Mark,
    pub extent: Mark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    #[default]
    Plain,
    Method,
    Constructor,
    /// Keeps the `this` of the code around it.
    Lambda,
    Initializer,
    Template,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: Name,
    pub kind: FunctionKind,
    pub modifiers: Modifiers,
    pub variables: Box<[Name]>,
    pub parameters: Box<[Parameter]>,
    pub returns: Option<Type>,
    pub body: Option<Expr>,
    pub locals: Vec<Name>,
    /// The nearest class around it.
    pub class: Option<ClassIndex>,
    /// Whether other functions can see its locals.
    pub encloses: bool,
    pub mark: Mark,
    pub extent: Mark,
}

impl Function {
    /// Whether its first parameter is the receiver of a call.
    pub fn is_extension(&self) -> bool {
        self.modifiers.has("extension")
    }

    /// The expression, where the body does nothing but return one.
    pub fn only_result(&self) -> Option<&Expr> {
        match self.body.as_ref()? {
            Expr::Return(result) => Some(result),
            Expr::Effects(statements) => match &**statements {
                [Expr::Return(result)] => Some(result),
                _ => None,
            },
            _ => None,
        }
    }

    /// What a variable is set to, where only one statement sets it.
    pub fn assigned(&self, name: Name) -> Option<&Expr> {
        let (mut pending, mut found) = (Vec::from_iter(&self.body), None);
        while let Some(statement) = pending.pop() {
            match statement {
                Expr::Effects(statements) => pending.extend(statements),
                Expr::Maybe(code) => pending.push(code),
                Expr::When(parts) => pending.push(&parts[2]),
                Expr::Assign(assign) if matches!(assign.target, Expr::Name(target, _) if target == name) => {
                    found = Some(found.is_none().then_some(&assign.value)?);
                }
                _ => {}
            }
        }
        found
    }

    /// The field, where the body does nothing but return one.
    pub fn returned_field(&self) -> Option<Name> {
        match self.only_result()? {
            Expr::Name(name, _) => Some(*name),
            Expr::Member(object, name, _) if **object == Expr::This => Some(*name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// A name, or a pattern to unpack into.
    pub target: Expr,
    pub gathers: Gathers,
    pub modifiers: Modifiers,
    pub ty: Option<Type>,
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gathers {
    One,
    Rest,
    Keywords,
}

impl Parameter {
    /// The names of those that are not written: an extension's receiver, and a lambda's only one.
    pub const RECEIVER: &str = "this";
    pub const IMPLICIT: &str = "it";

    pub fn name(&self) -> Name {
        self.target.last_name().unwrap_or_default()
    }
}

/// Statements are expressions too. Assignment targets reuse `Name`, `Member`, `Index`, `Object` and `List`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    #[default]
    Unknown,
    Null,
    Boolean(bool),
    Integer(u32),
    Scalar(Scalar),
    Text(Name, Mark),
    Name(Name, Mark),
    This,
    Super,
    Type(Box<Type>),
    Function(FunctionIndex),
    Class(ClassIndex),
    Member(Box<Expr>, Name, Mark),
    Index(Box<[Expr; 2]>, Mark),
    Call(Box<Call>),
    New(Box<New>),
    /// Java's `object::name`.
    Reference(Box<Expr>, Name, Mark),
    Cast(Box<(Expr, Type)>),
    Object(Box<[Item]>, Mark),
    List(Box<[Item]>, Mark),
    Tuple(Box<[Item]>, Mark),
    /// Pieces of a string, or collections to merge.
    Join(Box<[Expr]>, Mark),
    Either(Box<[Expr]>),
    /// Two values, and whether the test is that they are equal or the first is in the second. A test of one value
    /// is a comparison with `Null`.
    Compare(Box<[Expr; 2]>, bool, Mark),
    /// Evaluates each in turn and gives the last.
    Then(Box<[Expr]>),
    /// Evaluates each in turn and gives a value of which nothing is known.
    Effects(Box<[Expr]>),
    /// Code that may not run.
    Maybe(Box<Expr>),
    /// A member, the values that it is compared with, and the code that runs if it is one of them.
    When(Box<[Expr; 3]>),
    /// Any one element of a collection.
    Element(Box<Expr>),
    Assign(Box<Assign>),
    Delete(Box<[Expr; 2]>),
    Return(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assign {
    pub target: Expr,
    pub ty: Option<Type>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub callee: Expr,
    pub arguments: Box<[Item]>,
    /// The first type argument: `Course` in `get<Course>(url)`.
    pub ty: Option<Box<Type>>,
    pub mark: Mark,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct New {
    pub ty: Type,
    pub arguments: Box<[Item]>,
    /// Of a literal, whose type says whether they are fields, keys or elements.
    pub entries: Option<Box<[Item]>>,
    pub body: Option<ClassIndex>,
    pub mark: Mark,
}

/// An argument, a list's element or an object's entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub key: Key,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Key {
    None,
    Name(Name, Mark),
    Computed(Box<Expr>),
    Spread,
    /// Python's `**`.
    SpreadKeywords,
}

impl From<Expr> for Item {
    fn from(value: Expr) -> Self {
        Self { key: Key::None, value }
    }
}

impl Item {
    pub fn named<'a>(items: &'a [Item], name: &str) -> Option<&'a Expr> {
        items.iter().find(|item| matches!(item.key, Key::Name(key, _) if key == name)).map(|item| &item.value)
    }
}

impl Call {
    /// The last part of the callee: `get` for `router.get`.
    pub fn name(&self) -> &'static str {
        self.callee.last_name().map_or("", |name| name.as_str())
    }

    pub fn named(&self, name: &str) -> Option<&Expr> {
        Item::named(&self.arguments, name)
    }

    /// The first argument without a name, else the first of those with one of these names.
    pub fn first_or(&self, names: &[&str]) -> Option<&Expr> {
        let unnamed = self.arguments.iter().find(|item| item.key == Key::None).map(|item| &item.value);
        unnamed.or_else(|| names.iter().find_map(|name| self.named(name)))
    }
}

impl Expr {
    pub fn call(callee: Expr, arguments: impl IntoIterator<Item = Expr>, mark: Mark) -> Self {
        Self::Call(Box::new(Call {
            callee,
            arguments: arguments.into_iter().map(Item::from).collect(),
            ty: None,
            mark,
        }))
    }

    pub fn assign(target: Expr, value: Expr) -> Self {
        Self::Assign(Box::new(Assign { target, ty: None, value }))
    }

    pub fn last_name(&self) -> Option<Name> {
        match self {
            Self::Name(name, _) | Self::Member(_, name, _) => Some(*name),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<Name> {
        match self {
            Self::Text(text, _) => Some(*text),
            _ => None,
        }
    }

    /// Whether one of the things that it may be is written as null.
    pub fn may_be_null(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Either(options) => options.iter().any(Self::may_be_null),
            Self::Then(steps) => steps.last().is_some_and(Self::may_be_null),
            Self::Call(call) => call.name() == "orElse" && call.first_or(&[]) == Some(&Self::Null),
            _ => false,
        }
    }

    /// Whether it is named as constants are: `READY` or `Status.Ready`.
    pub fn is_constant(&self) -> bool {
        match self {
            Self::Name(name, _) => name.starts_with(char::is_uppercase),
            Self::Member(holder, name, _) => {
                name.starts_with(char::is_uppercase)
                    || matches!(**holder, Self::Name(..)) && holder.is_constant()
            }
            _ => false,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The elements of a literal list, or else this expression alone.
    pub fn each(&self) -> Vec<&Expr> {
        match self {
            Self::List(items, _) | Self::Tuple(items, _) => items.iter().map(|item| &item.value).collect(),
            single => vec![single],
        }
    }

    /// Whether evaluating it can read, call or change nothing. A path is kept for the index.
    pub fn is_inert(&self) -> bool {
        use Expr::*;
        match self {
            Text(text, _) => !text.starts_with('/'),
            other => matches!(
                other,
                Unknown | Null | Boolean(_) | Integer(_) | Scalar(_) | Name(..) | This | Type(_)
            ),
        }
    }

    /// The expressions directly inside it. A function's body is not among them.
    pub fn children(&self) -> Vec<&Expr> {
        fn of_items(items: &[Item]) -> impl Iterator<Item = &Expr> {
            items.iter().flat_map(|item| {
                let key = if let Key::Computed(key) = &item.key { Some(&**key) } else { None };
                key.into_iter().chain([&item.value])
            })
        }
        match self {
            Self::Member(inner, ..)
            | Self::Reference(inner, ..)
            | Self::Maybe(inner)
            | Self::Element(inner)
            | Self::Return(inner) => vec![inner],
            Self::Index(parts, _) | Self::Delete(parts) | Self::Compare(parts, ..) => parts.iter().collect(),
            Self::When(parts) => parts.iter().collect(),
            Self::Call(call) => [&call.callee].into_iter().chain(of_items(&call.arguments)).collect(),
            Self::New(new) => {
                of_items(&new.arguments).chain(new.entries.iter().flat_map(|it| of_items(it))).collect()
            }
            Self::Cast(cast) => vec![&cast.0],
            Self::Object(items, _) | Self::List(items, _) | Self::Tuple(items, _) => {
                of_items(items).collect()
            }
            Self::Join(parts, _) | Self::Either(parts) | Self::Then(parts) | Self::Effects(parts) => {
                parts.iter().collect()
            }
            Self::Assign(assign) => vec![&assign.value, &assign.target],
            _ => Vec::new(),
        }
    }

    /// Visits it and everything inside it, in the order of the source.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}
