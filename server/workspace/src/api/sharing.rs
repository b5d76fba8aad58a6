//! Links, manifests, syncing and waivers, with this workspace's settings.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use precedent_base::Date;
use precedent_contracts::{
    Manifest, Remembered, Sync, Synced,
    sharing::{self, Exported, Hindsight, LinkPlan, Linking, Links, Waived},
};
use precedent_project::origin_of;

use crate::{Context, Workspace};

pub const WAIVE_COMMAND: &str = "precedent.waive";

impl Workspace {
    fn linking(&self) -> Linking<'_> {
        let Context { root, home, user, .. } = &self.context;
        Linking { root, home, user: &user.api, other_folders: &self.options.other_folders }
    }

    pub(crate) fn link_plan(&self) -> LinkPlan {
        self.linking().plan()
    }

    /// Gives whether they changed.
    pub fn set_other_folders(&mut self, folders: Vec<PathBuf>) -> bool {
        std::mem::replace(&mut self.options.other_folders, folders.clone()) != folders
    }

    pub fn link(&mut self, typed: &Path) -> anyhow::Result<()> {
        self.linking().link(typed).map(|()| self.refresh())
    }

    pub fn unlink(&mut self, typed: &Path) -> anyhow::Result<()> {
        self.linking().unlink(typed).map(|()| self.refresh())
    }

    /// Call it after a scan.
    pub fn links(&mut self) -> Links {
        let consumers = self.known_consumers();
        self.linking().list(consumers)
    }

    pub fn manifests(&mut self, app: Option<&str>) -> anyhow::Result<Vec<Manifest>> {
        self.with_contracts(|contracts, context| contracts.export(app, context.today()))
    }

    pub fn export_manifests(&mut self, app: Option<&str>, out: &Path) -> anyhow::Result<Exported> {
        sharing::export(self.manifests(app)?, out)
    }

    pub fn share(&self, remembered: &mut Remembered) -> anyhow::Result<()> {
        sharing::share(&self.context.root, remembered)
    }

    /// With no `consumers`, for each one that the finding has now.
    pub fn waive(
        &mut self,
        id: &str,
        consumers: &[String],
        reason: &str,
        expires: Option<Date>,
    ) -> anyhow::Result<Waived> {
        let waivers =
            self.with_contracts(|contracts, _| contracts.waivers_for(id, consumers, reason, expires))?;
        sharing::waive(&self.context.root, waivers)
    }

    pub fn sync(&mut self, pushes: bool) -> anyhow::Result<Synced> {
        let file = self.context.home.settings_file();
        let advice = || {
            format!(
                "no server is set. Put its address as `url` under [api.sync] in {}, or in PRECEDENT_SYNC_URL",
                file.display()
            )
        };
        let server = Hindsight::new(&self.context.user.api)?.with_context(advice)?;
        let root = self.context.root.path();
        let repository = origin_of(root)
            .unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy().into_owned());
        self.with_contracts(|contracts, context| {
            contracts.sync(&Sync {
                server: &server,
                repository: &repository,
                pushes,
                memory: &context.memory,
                today: context.today(),
            })
        })
    }
}
