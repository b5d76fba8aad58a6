//! One difference between two surfaces, with its rule and its words.

use std::fmt;

use crate::{
    Name,
    surface::{Part, PlaceId},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed {
        to: Name,
    },
    Retyped {
        from: String,
        to: String,
    },
    EndpointAdded,
    EndpointRemoved,
    EndpointMoved {
        to: String,
    },
    NowRequired,
    /// `text` follows the subject's name: "may now be null".
    Altered {
        aspect: Aspect,
        text: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    Presence,
    Nullability,
    Values,
    Constraint,
    Alternative,
    Default,
    Status,
    MediaType,
    Security,
    Style,
    Deprecation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: ChangeKind,
    /// The field, parameter or named schema. Empty for a change to an endpoint or to a whole body.
    pub name: Name,
    /// What declared it, or else the endpoint's label.
    pub owner: Name,
    pub part: Part,
    /// Whether some client that followed the older contract could break.
    pub is_breaking: bool,
    /// Where it stood in the older surface.
    pub old_place: Option<PlaceId>,
    /// The nearest thing to it in the newer one.
    pub new_place: Option<PlaceId>,
    /// The body is built from another class now, so the old declaration may be untouched.
    pub is_other_class: bool,
    /// The values or statuses that are gone.
    pub lost: Vec<Name>,
}

impl ChangeKind {
    pub fn rule(&self) -> &'static str {
        match self {
            Self::Added => "api/added-field",
            Self::Removed => "api/removed-field",
            Self::Renamed { .. } => "api/renamed-field",
            Self::Retyped { .. } => "api/changed-type",
            Self::EndpointAdded => "api/added-endpoint",
            Self::EndpointRemoved => "api/removed-endpoint",
            Self::EndpointMoved { .. } => "api/moved-endpoint",
            Self::NowRequired => "api/required-input",
            Self::Altered { aspect, .. } => match aspect {
                Aspect::Presence => "api/changed-presence",
                Aspect::Nullability => "api/changed-nullability",
                Aspect::Values => "api/changed-enum",
                Aspect::Constraint => "api/changed-constraint",
                Aspect::Alternative => "api/changed-alternative",
                Aspect::Default => "api/changed-default",
                Aspect::Status => "api/changed-status",
                Aspect::MediaType => "api/changed-media-type",
                Aspect::Security => "api/changed-security",
                Aspect::Style => "api/changed-style",
                Aspect::Deprecation => "api/changed-deprecation",
            },
        }
    }

    pub fn is_removal(&self) -> bool {
        matches!(self, Self::Removed | Self::EndpointRemoved)
    }
}

/// `Course.title`, or `teacher.name in the response of GET /courses` where the owner has no name of its own.
pub fn member_label(owner: &str, member: &str) -> String {
    match owner.split_once(" in ") {
        Some((path, rest)) => format!("{path}.{member} in {rest}"),
        None if owner.contains(' ') => format!("{member} in {owner}"),
        None => format!("{owner}.{member}"),
    }
}

impl Change {
    /// What changed, so that it can be told from everything else in the API.
    pub fn subject(&self) -> String {
        let Self { name, owner, part, .. } = self;
        match part {
            Part::Endpoint => owner.to_string(),
            _ if name.is_empty() => format!("the {} of {owner}", part.noun()),
            Part::Response | Part::Body if name != owner => member_label(owner, name),
            Part::Response | Part::Body => name.to_string(),
            _ if owner.contains('/') => format!("the {} {name} of {owner}", part.noun()),
            _ => format!("the {} {name}", part.noun()),
        }
    }

    /// Whether the harm hangs on the values that a consumer sends or expects, which no evidence shows.
    pub fn depends_on_values(&self) -> bool {
        match self.kind {
            ChangeKind::Altered { aspect: Aspect::Status, .. } => false,
            ChangeKind::Altered { aspect: Aspect::Presence | Aspect::Nullability, .. } => {
                self.part.is_input()
            }
            ChangeKind::Altered { .. } => true,
            _ => false,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.subject();
        match &self.kind {
            ChangeKind::Added | ChangeKind::EndpointAdded => write!(f, "added {subject}"),
            ChangeKind::Removed | ChangeKind::EndpointRemoved => write!(f, "removed {subject}"),
            ChangeKind::Renamed { to } => write!(f, "renamed {subject} to {to}"),
            ChangeKind::Retyped { from, to } => write!(f, "changed {subject} from {from} to {to}"),
            ChangeKind::EndpointMoved { to } => write!(f, "moved {subject} to {to}"),
            ChangeKind::NowRequired => write!(f, "began to require {subject}"),
            ChangeKind::Altered { text, .. } => write!(f, "{subject} {text}"),
        }
    }
}
