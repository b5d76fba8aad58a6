//! Abstract values: the set of things that an expression may be.

use api_model::{Mark, Name, Scalar};
use smallvec::SmallVec;

use super::program::{ClassRef, Site};

/// Beyond this, a value takes no more atoms. It bounds the work, at the cost of some reads.
const MAX_ATOMS: usize = 48;

pub(crate) type ObjectId = u32;
pub(crate) type TypeId = u32;
pub(crate) type PayloadId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Atom {
    /// Part of the JSON that a call returned. A list of payloads, or a promise of one, is the same atom.
    Body(PayloadId),
    /// The response around that JSON.
    Response(PayloadId),
    Client(u32),
    Object(ObjectId),
    Function(u32),
    /// A method named but not yet called.
    Bound(u32),
    Class(ClassRef),
    /// A type used as a value, such as `Course.class`.
    Type(TypeId),
    /// A path without its extension.
    Module(Name),
    /// See [`super::text`].
    Text(Name),
    /// Any value of this type.
    Typed(TypeId),
    /// A dotted name from outside the application.
    Library(Name),
    Scalar(Scalar),
    Unknown,
}

impl Atom {
    pub(crate) fn is_payload(self) -> bool {
        matches!(self, Self::Body(_) | Self::Response(_))
    }

    pub(crate) fn is_callable(self) -> bool {
        matches!(self, Self::Function(_) | Self::Bound(_))
    }

    /// Whether more is known of it than a type or a name.
    pub(crate) fn is_traced(self) -> bool {
        !matches!(self, Self::Typed(_) | Self::Library(_) | Self::Scalar(_) | Self::Unknown)
    }
}

/// Empty for null, and for what no code has assigned yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Value(SmallVec<[Atom; 2]>);

impl Value {
    pub(crate) fn unknown() -> Self {
        Atom::Unknown.into()
    }

    pub(crate) fn text(text: &str) -> Self {
        Atom::Text(text.into()).into()
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.0.iter().copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn any(&self, test: impl FnMut(Atom) -> bool) -> bool {
        self.atoms().any(test)
    }

    pub(crate) fn only(&self, mut keep: impl FnMut(Atom) -> bool) -> Self {
        Self(self.atoms().filter(|&atom| keep(atom)).collect())
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = Name> + '_ {
        self.atoms().filter_map(|atom| if let Atom::Text(text) = atom { Some(text) } else { None })
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.atoms().filter_map(|atom| if let Atom::Object(object) = atom { Some(object) } else { None })
    }

    /// Says whether the atom is new.
    pub(crate) fn insert(&mut self, atom: Atom) -> bool {
        match self.0.binary_search(&atom) {
            Err(at) if self.0.len() < MAX_ATOMS => self.0.insert(at, atom),
            _ => return false,
        }
        true
    }

    /// Says whether anything was added.
    pub(crate) fn add(&mut self, other: &Value) -> bool {
        if self.is_empty() {
            self.0.clone_from(&other.0);
            return !other.is_empty();
        }
        other.atoms().fold(false, |grew, atom| self.insert(atom) | grew)
    }

    pub(crate) fn with(mut self, other: &Value) -> Self {
        self.add(other);
        self
    }

    pub(crate) fn or_unknown(self) -> Self {
        if self.is_empty() { Self::unknown() } else { self }
    }
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Self {
        Self(smallvec::smallvec![atom])
    }
}

impl FromIterator<Atom> for Value {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut value = Self::default();
        atoms.into_iter().for_each(|atom| _ = value.insert(atom));
        value
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        values.into_iter().reduce(|all, next| all.with(&next)).unwrap_or_default()
    }
}

/// The evaluated arguments of a call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub(crate) positional: Vec<Value>,
    pub(crate) named: Vec<(Name, Value, Mark)>,
    /// What `**` spreads.
    pub(crate) keywords: Value,
    pub(crate) site: Site,
    /// Where each argument stands, if it is a string: a key is a better place to point at than the call.
    pub(crate) key_marks: Vec<Mark>,
}

impl Arguments {
    pub(crate) fn new(site: Site, positional: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: positional.into_iter().collect(), site, ..Self::default() }
    }

    pub(crate) fn at(&self, index: usize) -> Value {
        self.positional.get(index).cloned().unwrap_or_default()
    }

    pub(crate) fn site_of(&self, index: usize) -> Site {
        self.key_marks.get(index).map_or(self.site, |&mark| Site { mark, ..self.site })
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(key, ..)| key == name).map(|(_, value, _)| value)
    }

    /// The argument at `index`, else the one with one of these names.
    pub(crate) fn at_or(&self, index: usize, names: &[&str]) -> Value {
        self.positional
            .get(index)
            .or_else(|| names.iter().find_map(|name| self.named(name)))
            .cloned()
            .unwrap_or_default()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value, _)| value))
    }

    pub(crate) fn atoms(&self, mut keep: impl FnMut(Atom) -> bool) -> Value {
        self.all().flat_map(Value::atoms).filter(|&atom| keep(atom)).collect()
    }

    pub(crate) fn after(&self, skipped: usize) -> Self {
        Self { positional: self.positional.iter().skip(skipped).cloned().collect(), ..self.clone() }
    }
}
