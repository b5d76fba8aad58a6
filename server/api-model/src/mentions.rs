//! The names that an application reads and the paths that it writes, whether or not a call was followed to them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    name::{Name, NameMap},
    surface::{Form, PlaceId, Scalar},
};

/// An index into [`Mentions::files`].
pub type FileNumber = u32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mentions {
    pub files: Vec<SourceFile>,
    /// Each comes after its parent.
    pub receivers: Vec<Receiver>,
    pub types: Vec<DeclaredType>,
    /// The members of the replies' classes that have another name on the wire, where all classes agree on it.
    pub wire_names: NameMap<Name>,
    /// Strings that look like paths and are no part of a known call.
    pub paths: Vec<(Name, FileNumber, PlaceId)>,
    /// Those that are a part of a known call's path, and may still be the whole of another's.
    pub pieces: Vec<(Name, FileNumber, PlaceId)>,
    pub handlings: Vec<Handling>,
    /// The reads from something that is first tested for null.
    pub guarded: Vec<PlaceId>,
    pub groups: Vec<Group>,
}

impl Mentions {
    /// What the other files mention. `is_elsewhere` tells the places in those.
    pub fn without(&self, files: &[FileNumber], is_elsewhere: impl Fn(&PlaceId) -> bool) -> Self {
        let is_kept = |file: FileNumber| !files.contains(&file);
        let (mut receivers, mut dropped) = (Vec::with_capacity(self.receivers.len()), 0);
        // A file's receivers stand together, so a parent moves as far as its children.
        for receiver in &self.receivers {
            let parent = receiver
                .parent
                .filter(|_| is_kept(receiver.file))
                .map(|(parent, key)| (parent - dropped, key));
            match is_kept(receiver.file) {
                true => receivers.push(Receiver { parent, ..receiver.clone() }),
                false => dropped += 1,
            }
        }
        Self {
            files: self.files.clone(),
            receivers,
            types: self.types.clone(),
            wire_names: self.wire_names.clone(),
            paths: self.paths.iter().copied().filter(|&(_, file, _)| is_kept(file)).collect(),
            pieces: self.pieces.iter().copied().filter(|&(_, file, _)| is_kept(file)).collect(),
            handlings: self.handlings.iter().filter(|it| is_kept(it.file)).cloned().collect(),
            guarded: self.guarded.iter().copied().filter(is_elsewhere).collect(),
            groups: self.groups.iter().filter(|it| is_kept(it.file)).cloned().collect(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: Name,
    pub language: Name,
    /// Without one, only its words were read.
    pub has_grammar: bool,
    pub is_generated: bool,
    /// The files that it imports, renders or fills in, and those that do so to it.
    pub neighbours: Vec<FileNumber>,
}

/// A variable or a path from one, with the names that are read from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Receiver {
    pub file: FileNumber,
    /// The receiver and the key that it is read from.
    pub parent: Option<(u32, Name)>,
    /// What the code calls it and the things that it comes from.
    pub labels: Vec<Name>,
    pub reads: Vec<(Name, PlaceId)>,
    /// The keys that the consumer itself assigns to it.
    pub written: Vec<Name>,
    /// Its names stand in strings, which may or may not be keys.
    pub is_quoted: bool,
    /// A server reads it while it fills in a page.
    pub is_on_server: bool,
    pub origin: Origin,
    /// An index into [`Mentions::types`].
    pub ty: Option<u32>,
}

/// Where a receiver comes from, besides the replies that were followed to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    Replies,
    /// An object that the application makes itself, or a library's.
    Local,
    Lost(Why),
}

/// Why a value is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Why {
    /// It is worked out from other values, and holds no field.
    Computed,
    /// Nothing was seen assigning it.
    Unset,
    /// It is a parameter that no caller was seen passing.
    Input,
    /// It comes from code that has no model.
    Library,
    Limit,
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Computed => "it is computed",
            Self::Unset => "nothing was seen assigning it",
            Self::Input => "no caller was seen passing it",
            Self::Library => "it comes from code that is not known",
            Self::Limit => "the analysis met a limit",
        })
    }
}

/// Something that code does with a value, which shows what it takes that value to be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handling {
    /// The member that it was read as, or else its variable.
    pub field: Name,
    pub file: FileNumber,
    pub read: Option<PlaceId>,
    pub place: PlaceId,
    pub manner: Manner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Manner {
    /// It takes a member or an element of it, or calls a method.
    Opens { expects: Option<Form>, is_guarded: bool },
    /// It compares it with a string, a number, or a constant whose value is not known.
    Compares(Name),
    /// It asks whether there is one.
    Tests,
    /// It hands it to a function, untested.
    Passes,
}

/// Words that are written together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub file: FileNumber,
    pub role: Grouping,
    pub words: Vec<(Name, PlaceId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    /// The keys that an object, a form or a query string is given.
    Keys,
    /// The keys that are given only under some condition.
    OptionalKeys,
    /// The strings in one list or table.
    Strings,
    /// The values of an enum.
    Constants,
}

/// A consumer's own type.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeclaredType {
    pub name: Name,
    /// By their names on the wire. Empty if its source is not here.
    pub members: Vec<(Name, Option<Scalar>)>,
    /// The calls whose replies are given this type, each with the path at which it stands.
    pub bindings: Vec<(u32, Vec<Name>)>,
    /// The application also makes, stores or receives such values itself.
    pub is_local: bool,
    /// A value that is declared to have it can have no other.
    pub is_enforced: bool,
}
