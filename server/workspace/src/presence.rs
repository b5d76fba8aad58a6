//! Which features have something for this person in this workspace, so that an editor can leave out the others.

use precedent_base::words::count;
use precedent_memory::{Memory, browse};
use serde::{Deserialize, Serialize};

use crate::{Workspace, settings::Switches};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presence {
    /// By their names in the settings.
    pub shown: Vec<String>,
    pub off: Vec<String>,
    /// "Indexed 120 files: 3 applications with 14 endpoints."
    pub indexed: String,
}

impl Workspace {
    /// Call it after a scan.
    pub fn presence(&mut self) -> Presence {
        let extent = self.features.api.ask(&self.context, |contracts, _| contracts.extent()).flatten();
        let kinds = |memory: &Memory| memory.read(browse::kinds).unwrap_or_default();
        let has_mistakes = self.progress().is_ok_and(|it| !it.mistakes.is_empty() || it.unexplained > 0);
        let stored = kinds(&self.context.memory);
        let has_promises = self.features.promises.concern_me(&self.context);
        let has_answers = stored.iter().any(|kind| precedent_answers::KINDS.contains(&kind.as_str()));
        let has_days = kinds(&self.context.personal).iter().any(|kind| kind != "owner");
        let Switches { apis, tutor, promises, answers, brief } = self.features.switches;
        let all = [
            ("apis", apis, extent.is_some()),
            ("tutor", tutor, self.context.user.learner || has_mistakes),
            ("promises", promises, has_promises),
            ("answers", answers, has_answers),
            ("brief", brief, has_days || has_promises),
        ];
        let files = count(self.context.listing.files.len(), "file");
        Presence {
            shown: all
                .iter()
                .filter(|&&(_, switch, has_some)| switch.unwrap_or(has_some))
                .map(|it| it.0.to_owned())
                .collect(),
            off: all
                .iter()
                .filter(|(_, switch, _)| *switch == Some(false))
                .map(|it| it.0.to_owned())
                .collect(),
            indexed: match extent {
                _ if !self.is_enabled() => "Precedent is turned off.".to_owned(),
                _ if self.is_lone() => "No folder is open, so only the open files are read.".to_owned(),
                Some(extent) => format!("Indexed {files}: {extent}."),
                None => format!("Indexed {files}."),
            },
        }
    }
}
