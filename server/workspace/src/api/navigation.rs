//! Finding one's way about the APIs, and renaming on the wire.

use std::path::Path;

use anyhow::Context as _;
use precedent_base::{
    Location, Position, RelPath, short_id,
    words::{count, markdown_text, url_path},
};
use precedent_contracts::{Completion, Contracts, Map, Rename, Symbol};
use precedent_explain::{Page, markdown::bullets};
use precedent_project::{edit, relative_path};
use precedent_syntax::Document;

use crate::{Context, Workspace};

pub const RENAME_COMMAND: &str = "precedent.renameOnWire";

/// As a hover's link has it.
pub(super) fn file_address(context: &Context, at: &Location) -> String {
    let file = context.root.absolute(&at.path);
    let file = dunce::canonicalize(&file).unwrap_or(file).to_string_lossy().replace('\\', "/");
    format!("file:///{}#L{}", url_path(file.trim_start_matches('/')), at.line())
}

impl Workspace {
    pub fn definitions(&mut self, path: &RelPath, position: Position) -> Vec<Location> {
        self.about_file(path, |contracts, document| contracts.definitions(path, document, position))
    }

    pub fn completions(&mut self, path: &RelPath, position: Position) -> Vec<Completion> {
        self.about_file(path, |contracts, document| contracts.completions(path, document, position))
    }

    pub fn symbols(&mut self, query: &str) -> Vec<Symbol> {
        self.features.api.ask(&self.context, |contracts, _| contracts.symbols(query)).unwrap_or_default()
    }

    /// The path by which this workspace knows a file of a checkout that it is linked with.
    pub fn linked_path(&self, file: &Path) -> Option<RelPath> {
        let (root, file) = (self.context.root.path(), dunce::canonicalize(file).ok()?);
        self.link_plan()
            .checkouts(root)
            .iter()
            .any(|it| file.starts_with(it))
            .then(|| relative_path(root, &file))
    }

    pub fn has_links(&self) -> bool {
        !self.link_plan().checkouts(self.context.root.path()).is_empty()
    }

    fn about_file<T>(
        &mut self,
        path: &RelPath,
        question: impl FnOnce(&mut Contracts, &Document) -> Vec<T>,
    ) -> Vec<T> {
        let Some(document) = self.context.with_document(path, Document::clone) else { return Vec::new() };
        self.features
            .api
            .ask(&self.context, |contracts, _| question(contracts, &document))
            .unwrap_or_default()
    }

    /// Changes nothing.
    pub fn rename_on_wire(&mut self, api: &str, field: &str, to: &str) -> anyhow::Result<Rename> {
        self.with_contracts(|contracts, context| {
            contracts.rename(api, field, to, &|path| context.with_document(path, Document::clone))
        })
    }

    /// Every file is read before any is written, so that one which is refused leaves all as they were.
    pub fn write_rename(&self, rename: &mut Rename) -> anyhow::Result<()> {
        let mut texts = Vec::new();
        for fix in &rename.fixes {
            let file = self.context.root.file_to_write(&fix.path)?;
            texts.push((
                edit::changed(&file, |text| fix.apply(text))
                    .with_context(|| format!("cannot change {}", fix.path))?,
                file,
            ));
        }
        for (text, file) in texts {
            edit::write_whole(&file, &text)
                .with_context(|| format!("cannot write {}, so the rename is incomplete", file.display()))?;
        }
        rename.written = true;
        Ok(())
    }

    pub fn map(&mut self) -> anyhow::Result<Map> {
        self.with_contracts(|contracts, _| Ok(contracts.map()))
    }

    /// The map as a picture, with each arrow in words.
    pub fn map_page(&mut self) -> anyhow::Result<Page> {
        let map = self.map()?;

        let arrows = map.dependencies.iter().map(|arrow| {
            let [consumer, provider] = [&arrow.consumer, &arrow.provider].map(|name| markdown_text(name));
            let verb = if arrow.possible { "may use" } else { "uses" };
            format!("**{consumer}** {verb} {} of **{provider}**", count(arrow.endpoints, "endpoint"))
        });
        let arrows = if map.dependencies.is_empty() {
            "No application is known to use another.".to_owned()
        } else {
            bullets(arrows)
        };
        let picture = map.svg();
        let name = format!("map-{}.svg", short_id(&[&picture], 8));
        let page = Page::fixed(
            "Who uses whom",
            format!("# Who uses whom\n\n![The applications]({name})\n\n{arrows}\n"),
        );
        self.context.save_with(&page, &name, &picture)?;
        Ok(page)
    }
}
