//! Abstract values: the set of things that an expression may be.

use api_model::{Name, Scalar, mentions::Why};
use api_source::program::{ClassRef, Site};
use smallvec::SmallVec;

/// Beyond this, a value takes no more atoms, and says that it met a limit.
const MAX_ATOMS: usize = 48;
/// A value that may be so many replies tells nothing of any, and each read of it multiplies them.
const MAX_PAYLOADS: usize = 16;

pub type ObjectId = u32;
pub type TypeId = u32;
pub(crate) type PayloadId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// Part of the JSON that a call returned. A list of payloads, or a promise of one, is the same atom.
    Body(PayloadId),
    /// The response around that JSON.
    Response(PayloadId),
    Client(u32),
    Object(ObjectId),
    Function(u32),
    /// A method named but not yet called.
    Bound(u32),
    /// A function that a library made. See [`crate::Native`].
    Native(ObjectId),
    Class(ClassRef),
    /// A type used as a value, such as `Course.class`.
    Type(TypeId),
    /// A path without its extension.
    Module(Name),
    /// See [`crate::text`].
    Text(Name),
    /// Any value of this type.
    Typed(TypeId),
    /// A dotted name from outside the application.
    Library(Name),
    /// A long-lived object of a library that has no model, by where it is made.
    Foreign(Site),
    Scalar(Scalar),
    Unknown(Why),
}

impl Atom {
    pub fn is_payload(self) -> bool {
        matches!(self, Self::Body(_) | Self::Response(_))
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function(_) | Self::Bound(_) | Self::Native(_))
    }

    /// A function, or a class that can be called as one.
    pub fn is_code(self) -> bool {
        self.is_callable() || matches!(self, Self::Class(_))
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    /// Whether more is known of it than a type or a name.
    pub fn is_traced(self) -> bool {
        !matches!(
            self,
            Self::Typed(_) | Self::Library(_) | Self::Foreign(_) | Self::Scalar(_) | Self::Unknown(_)
        )
    }
}

/// Empty for null, and for what no code has assigned yet.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(SmallVec<[Atom; 2]>);

/// The derived one would copy atom by atom.
impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Value {
    /// What code that has no model gives.
    pub fn unknown() -> Self {
        Atom::Unknown(Why::Library).into()
    }

    pub fn unknown_as(why: Why) -> Self {
        Atom::Unknown(why).into()
    }

    /// What an operator or a statement gives.
    pub fn computed() -> Self {
        Atom::Unknown(Why::Computed).into()
    }

    pub fn text(text: &str) -> Self {
        Atom::Text(text.into()).into()
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn any(&self, test: impl FnMut(Atom) -> bool) -> bool {
        self.atoms().any(test)
    }

    pub fn only(&self, mut keep: impl FnMut(Atom) -> bool) -> Self {
        let mut kept = self.clone();
        kept.0.retain(|atom| keep(*atom));
        kept
    }

    pub fn texts(&self) -> impl Iterator<Item = Name> + '_ {
        self.atoms().filter_map(|atom| if let Atom::Text(text) = atom { Some(text) } else { None })
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.atoms().filter_map(|atom| if let Atom::Object(object) = atom { Some(object) } else { None })
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassRef> + '_ {
        self.atoms().filter_map(|atom| if let Atom::Class(class) = atom { Some(class) } else { None })
    }

    pub fn functions(&self) -> Self {
        self.only(Atom::is_callable)
    }

    pub fn without(&self, mut drop: impl FnMut(Atom) -> bool) -> Self {
        self.only(|atom| !drop(atom))
    }

    /// Whether it may have refused a payload.
    pub fn is_full(&self) -> bool {
        self.0.len() > MAX_ATOMS || self.has_most_payloads()
    }

    /// Payloads sort first.
    fn has_most_payloads(&self) -> bool {
        self.0.get(MAX_PAYLOADS - 1).is_some_and(|atom| atom.is_payload())
    }

    /// Says whether the value changed.
    pub fn insert(&mut self, atom: Atom) -> bool {
        if self.0.len() > MAX_ATOMS {
            return false;
        }
        let is_last = self.0.last().is_none_or(|last| *last < atom);
        match if is_last { Err(self.0.len()) } else { self.0.binary_search(&atom) } {
            Err(at) if self.0.len() < MAX_ATOMS && !(atom.is_payload() && self.has_most_payloads()) => {
                self.0.insert(at, atom)
            }
            // It sorts last.
            Err(_) if self.0.last() != Some(&Atom::Unknown(Why::Limit)) => {
                self.0.push(Atom::Unknown(Why::Limit))
            }
            _ => return false,
        }
        true
    }

    /// Says whether anything was added.
    pub fn add(&mut self, other: &Value) -> bool {
        if self.is_empty() {
            *self = other.clone();
            return !other.is_empty();
        }
        if self.0.len() > MAX_ATOMS {
            return false;
        }
        // Both are in order, and most of what is added is there already.
        let (mut at, mut has_grown) = (0, false);
        for atom in other.atoms() {
            match self.0[at..].iter().position(|held| *held == atom) {
                Some(ahead) => at += ahead + 1,
                None => has_grown |= self.insert(atom),
            }
        }
        has_grown
    }

    pub fn with(mut self, other: &Value) -> Self {
        self.add(other);
        self
    }

    pub fn or_unknown(self) -> Self {
        if self.is_empty() { Self::unknown_as(Why::Unset) } else { self }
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
        values
            .into_iter()
            .reduce(|all, next| if all.is_empty() { next } else { all.with(&next) })
            .unwrap_or_default()
    }
}
