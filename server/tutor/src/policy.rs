//! What the settings files, taken together, say about one file.

use precedent_base::RelPath;

use crate::{Hints, ProjectSettings, Rung};

pub struct Policy {
    pub hints: Hints,
    pub highest: Rung,
    pub muted: Vec<String>,
    pub exercise: String,
    pub input: Option<RelPath>,
    pub expect: Option<RelPath>,
}

impl Policy {
    /// `files` are the settings along `path`, each with its folder, outermost first.
    pub fn of<'f>(
        path: &RelPath,
        files: impl Iterator<Item = (&'f RelPath, &'f ProjectSettings)>,
        user: Option<Hints>,
    ) -> Self {
        let (exercise, muted) = (path.as_str().to_owned(), Vec::new());
        let mut policy =
            Self { hints: Hints::Auto, highest: Rung::Step, muted, exercise, input: None, expect: None };
        for (folder, tutor) in files {
            policy.hints = tutor.hints.unwrap_or(policy.hints);
            policy.highest = policy.highest.min(tutor.max_hint.unwrap_or(Rung::Step));
            policy.muted.extend_from_slice(&tutor.mute);
            let within = |name: &String| folder.join(&name.replace('\\', "/"));
            for (_, exercise) in
                tutor.exercises.iter().filter(|(name, _)| path.inside(within(name).as_str()).is_some())
            {
                policy.exercise = exercise.name.clone().unwrap_or(policy.exercise);
                policy.input = exercise.input.as_ref().map(within).or(policy.input);
                policy.expect = exercise.expect.as_ref().map(within).or(policy.expect);
            }
        }
        // Either the user or the project can turn hints off, and the other cannot turn them back on.
        if policy.hints != Hints::Off {
            policy.hints = user.unwrap_or(policy.hints);
        }
        policy
    }
}
