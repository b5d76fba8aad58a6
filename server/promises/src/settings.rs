//! The `[promises]` tables.

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// Folders whose notes are read when they are saved, relative to the settings file.
    pub notes: Vec<String>,
    /// With `false`, TODO comments and Markdown tasks are left alone. Default: `true`.
    pub todos: Option<bool>,
    /// How many days before its date a promise is due soon. Default: `3`.
    pub due_soon_days: Option<u16>,
    /// Whether an overdue promise fails `check`. Default: `false`.
    pub fail_overdue: Option<bool>,
}

impl ProjectSettings {
    /// `self` with what a settings file in a folder beneath it says.
    pub fn refined(self, inner: &Self) -> Self {
        Self {
            notes: Vec::new(),
            todos: inner.todos.or(self.todos),
            due_soon_days: inner.due_soon_days.or(self.due_soon_days),
            fail_overdue: inner.fail_overdue.or(self.fail_overdue),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    /// Who "I" is, where git's `user.name` is not the name that notes use.
    pub me: Option<String>,
    /// Folders whose notes are read when they are saved, relative to the root of every workspace.
    pub notes: Vec<String>,
}
