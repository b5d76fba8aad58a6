//! Whether this workspace may call an LLM, and which.

use std::env;

use precedent_base::RelPath;
use precedent_llm::{Client, Endpoint, NoLlm};
use serde::Deserialize;

use crate::Context;

/// The `[llm]` table of a `precedent.toml`. A project can turn the LLM off, and nothing else.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectLlm {
    /// With `false`, no LLM is called for the files in this folder. Default: `true`.
    enabled: Option<bool>,
}

/// The client for a prompt that holds text from `paths`.
pub(crate) fn client(context: &Context, paths: &[RelPath]) -> Result<Client, NoLlm> {
    for path in paths.iter().chain([&RelPath::default()]) {
        let mut files = context.project_settings(path).into_iter();
        if let Some((folder, _)) = files.find(|(_, settings)| settings.llm.enabled == Some(false)) {
            return Err(NoLlm::TurnedOff(folder.join(precedent_project::settings::PROJECT_FILE)));
        }
    }
    if let Some(error) = context.project_files.borrow().errors().next() {
        return Err(NoLlm::Undecided(error.file.clone()));
    }
    let endpoint = Endpoint::resolve(&context.user.llm, |name| env::var(name).ok()).map_err(NoLlm::Wrong)?;
    let cache_file = context.home.cache_folder(context.root.path()).join("llm.json");
    Ok(Client::new(endpoint.ok_or(NoLlm::NotSetUp)?, cache_file))
}
