//! What the finding of applications needs to know of a file. An edit that keeps these leaves them as they are.

use api_documents::openapi;
use api_frameworks::{OTHER_CHANNELS, REGISTRY, proxies, starts_server};
use api_source::summary::{Code, Content};
use precedent_base::RelPath;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Traits {
    pub(super) has_main: bool,
    pub(super) imports_server: bool,
    /// Ways of talking to others that are not HTTP.
    pub(super) channels: Vec<String>,
    /// A development server's: each prefix, its target, and whether the prefix is taken off.
    pub(super) proxies: Vec<(String, String, bool)>,
    /// A digest of whatever else in it counts.
    rest: u64,
}

impl Traits {
    pub(crate) fn of(content: &Content, meaning: u64) -> Self {
        match content {
            Content::Code(code) => Self::of_code(code),
            Content::Spec(node) => {
                let title = node.get("info").and_then(|info| info.text_of("title"));
                // A reference is relative, and a summary serves the same content in any folder.
                let files = openapi::referenced_files(&RelPath::new(&"_/".repeat(32)).join("_"), node);
                let servers = [
                    node.get("host").into_iter().collect::<Vec<_>>(),
                    node.items_of("servers").iter().collect(),
                ];
                let text = format!(
                    "{:?}",
                    (
                        openapi::is_api(node),
                        title,
                        files,
                        servers.concat().into_iter().map(openapi::canonical).collect::<Vec<_>>()
                    )
                );
                Self { rest: xxhash_rust::xxh3::xxh3_64(text.as_bytes()), ..Self::default() }
            }
            _ => Self { rest: meaning, ..Self::default() },
        }
    }

    fn of_code(code: &Code) -> Self {
        let is_within = |imported: &str, module: &str| {
            imported.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
        };
        let imports = |module: &&str| code.imports.iter().any(|import| is_within(&import.module, module));
        Self {
            has_main: starts_server(code),
            imports_server: REGISTRY.is_server_imported_by(code),
            channels: OTHER_CHANNELS
                .iter()
                .filter(|(_, modules)| modules.iter().any(imports))
                .map(|&(name, _)| name.to_owned())
                .collect(),
            proxies: proxies(code)
                .into_iter()
                .map(|it| (it.prefix, precedent_memory::scrub(&it.target).into_owned(), it.strips_prefix))
                .collect(),
            rest: 0,
        }
    }
}
