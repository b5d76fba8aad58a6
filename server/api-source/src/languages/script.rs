//! JavaScript and TypeScript, whose imports go by `tsconfig.json`, a bundler's aliases and workspaces.

use api_model::Name;
use precedent_base::RelPath;

use super::Rules;
use crate::{
    program::{FileId, Program},
    summary::{Code, Expr, Item, Key},
};

pub(super) static RULES: Rules = Rules {
    name: "JavaScript",
    find_module,
    runs_top_level: true,
    has_default_export: true,
    shares_globals: true,
    has_structural_types: true,
    ..Rules::PLAIN
};

const EXTENSIONS: &[&str] = &[".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte"];

/// Another name for a file or a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    /// What an import starts with. Empty for a base URL, beneath which any import may lie.
    pub prefix: String,
    pub target: RelPath,
    /// The folder whose files it applies to.
    pub scope: RelPath,
}

impl Alias {
    /// `pattern` and `target` may each end in `*`, as in `tsconfig.json`.
    pub fn new(pattern: &str, target: &str, base: &RelPath, scope: &RelPath) -> Self {
        let plain = |text: &str| text.trim_end_matches('*').trim_end_matches('/').to_owned();
        Self {
            prefix: plain(pattern),
            target: base.join(without_extension(&plain(target))),
            scope: scope.clone(),
        }
    }

    fn apply(&self, written: &str) -> Option<RelPath> {
        let rest = written.strip_prefix(&self.prefix)?;
        let is_whole = self.prefix.is_empty() || rest.is_empty() || rest.starts_with('/');
        is_whole.then(|| self.target.join(rest.trim_start_matches('/')))
    }
}

fn without_extension(path: &str) -> &str {
    EXTENSIONS.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path)
}

fn find_module(program: &Program<'_>, file: FileId, written: &str) -> Option<Name> {
    let (here, path) = (program.path(file), without_extension(written.split('?').next()?));
    if path.starts_with('.') {
        return program.existing(here.parent().join(path).as_str());
    }
    let with_file = |candidate: RelPath| {
        program
            .existing(candidate.as_str())
            .filter(|&module| program.module_file(module).is_some_and(|found| found != file))
    };
    let aliases = program.aliases.iter().filter(|alias| here.inside(alias.scope.as_str()).is_some());
    aliases.filter_map(|alias| alias.apply(path)).find_map(with_file).or_else(|| {
        // A framework's command line sets these up with no file to say so.
        let rest = ["@/", "~/", "~~/"].iter().find_map(|start| path.strip_prefix(start)).map(str::to_owned);
        let rest = rest.or_else(|| Some(format!("lib{}", path.strip_prefix("$lib")?)))?;
        let roots = Vec::from_iter(here.folders());
        let candidates = roots
            .iter()
            .rev()
            .flat_map(|root| ["src", ""].map(|inner| RelPath::new(root).join(inner).join(&rest)));
        candidates.into_iter().find_map(with_file)
    })
}

/// The `alias` table of a Vite, webpack or Vue configuration. Each target is the last string in its value.
pub(crate) fn bundler_aliases(path: &RelPath, code: &Code) -> Vec<Alias> {
    if !path.name().contains("config.") && !path.name().starts_with("webpack") {
        return Vec::new();
    }
    let last_text = |value: &Expr| {
        let mut last = None;
        value.walk(&mut |inner| last = inner.text().filter(|text| !text.is_empty()).or(last));
        last
    };
    let mut pairs = Vec::new();
    for body in code.functions.iter().filter_map(|function| function.body.as_ref()) {
        body.walk(&mut |expression| {
            let Expr::Object(entries, _) = expression else { return };
            if let Some((find, replacement)) =
                Item::named(entries, "find").zip(Item::named(entries, "replacement"))
            {
                pairs.extend(find.text().zip(last_text(replacement)));
            }
            let Some(Expr::Object(aliases, _)) = Item::named(entries, "alias") else { return };
            for Item { key, value } in aliases {
                if let Key::Name(name, _) = key {
                    pairs.extend(last_text(value).map(|target| (*name, target)));
                }
            }
        });
    }
    // A configuration may be kept in a folder of its own, beside the sources.
    let folders = [path.parent(), path.parent().parent()];
    let alias = |(name, target): (Name, Name)| {
        folders
            .each_ref()
            .map(|folder| Alias::new(&name, target.trim_start_matches('/'), folder, &folders[1]))
    };
    pairs.into_iter().flat_map(alias).collect()
}
