//! Interned strings, which are copied and compared as pointers.
//!
//! The `ustr` crate spreads its names over a table of 8 MB, a fifth of an idle server's budget. Others hash
//! a name by its address or number, which would make the order of results differ from run to run.

use std::{
    cell::Cell,
    cmp::Ordering,
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    ops::Deref,
    sync::{Mutex, MutexGuard, PoisonError},
};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Visitor};

pub type NameMap<T> = FxHashMap<Name, T>;
pub type NameSet = FxHashSet<Name>;

/// It is never freed.
#[derive(Clone, Copy)]
pub struct Name(&'static Entry);

struct Entry {
    hash: u64,
    /// The first bytes, which mostly decide the order.
    start: u64,
    text: &'static str,
}

static EMPTY: Entry = Entry { hash: 0, start: 0, text: "" };

/// Several, so that threads seldom wait for each other.
static TABLES: [Mutex<FxHashMap<&str, Name>>; 32] =
    [const { Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }; _];

thread_local! {
    /// Most names are asked for again and again, and here they need no lock.
    static RECENT: [Cell<Name>; 1024] = const { [const { Cell::new(Name(&EMPTY)) }; _] };
}

fn table_for(hash: u64) -> MutexGuard<'static, FxHashMap<&'static str, Name>> {
    // A table uses the lowest and the highest bits itself.
    TABLES[(hash >> 32) as usize % TABLES.len()].lock().unwrap_or_else(PoisonError::into_inner)
}

impl Name {
    #[inline]
    pub fn as_str(&self) -> &'static str {
        self.0.text
    }

    /// For input of any size, which must not add names without end.
    pub fn from_existing(text: &str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::default());
        }
        table_for(FxBuildHasher.hash_one(text)).get(text).copied()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let hash = FxBuildHasher.hash_one(text);
        RECENT.with(|recent| {
            let slot = &recent[hash as usize % recent.len()];
            if slot.get().0.hash != hash || slot.get() != *text {
                slot.set(Self::interned(text, hash));
            }
            slot.get()
        })
    }
}

impl Name {
    fn interned(text: &str, hash: u64) -> Self {
        let mut table = table_for(hash);
        table.get(text).copied().unwrap_or_else(|| {
            let start =
                u64::from_be_bytes(std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0)));
            let name = Self(Box::leak(Box::new(Entry { hash, start, text: text.to_owned().leak() })));
            table.insert(name.as_str(), name);
            name
        })
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl Default for Name {
    fn default() -> Self {
        Self(&EMPTY)
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<str> for Name {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        self.0.start.cmp(&other.0.start).then_with(|| self.as_str().cmp(other.as_str()))
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.as_str())
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Interning;

        impl Visitor<'_> for Interning {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Name, E> {
                Ok(text.into())
            }
        }

        deserializer.deserialize_str(Interning)
    }
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn equal_texts_give_one_name_on_any_thread() {
        let elsewhere = std::thread::spawn(|| Name::from("title".to_owned())).join().unwrap();
        assert_eq!(elsewhere, Name::from("title"));
        assert_eq!(Name::from(""), Name::default());
        assert!(Name::from("zebra") > Name::from("ant"));
    }
}
