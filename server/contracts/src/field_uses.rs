//! Who reads which field, and who once did, as plain values for other features.

use precedent_base::{Date, Location, RelPath};
use precedent_project::Standing;

use crate::{Contracts, dependency::Dependency};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldUse {
    pub consumer: String,
    /// `None` for a consumer whose code is elsewhere.
    pub consumer_folder: Option<RelPath>,
    /// Whether an application is still in that folder.
    pub is_consumer_here: bool,
    pub api: String,
    pub field: String,
    /// Where it was read last.
    pub location: Option<Location>,
    /// The day on which a scan saw that the read was gone.
    pub ended: Option<Date>,
}

impl Contracts {
    /// As the saved files have them. Call it after a scan.
    pub fn field_uses(&self) -> Vec<FieldUse> {
        let current = self.remembered.all.values().map(|dependency| (dependency, None));
        let all =
            current.chain(self.remembered.removed.iter().map(|(dependency, day)| (dependency, Some(*day))));
        let field_use = |(dependency, ended): (&Dependency, Option<Date>)| {
            let app = |folder| self.now.app_at(folder).map(|app| self.now.apps[app].name.clone());
            let name_now = dependency.consumer_folder.as_ref().and_then(app);
            Some(FieldUse {
                is_consumer_here: name_now.is_some(),
                consumer: name_now.unwrap_or_else(|| dependency.consumer.clone()),
                consumer_folder: dependency.consumer_folder.clone(),
                api: app(&dependency.provider)?,
                field: dependency.path.last()?.to_string(),
                location: dependency.locations().next().cloned(),
                ended,
            })
        };
        all.filter(|(it, _)| !it.part.is_input()).filter_map(field_use).collect()
    }

    /// Whether the root is checked out at an earlier commit of its default branch, whose files tell nothing new.
    pub fn is_visiting_the_past(&self) -> bool {
        self.checkouts.holding(&RelPath::default()).is_some_and(|it| it.standing == Standing::Visiting)
    }
}
