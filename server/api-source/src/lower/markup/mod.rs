//! Lowers a template to a function of its context: its aliases, the paths that it reads and the components that it fills.
//!
//! One lowering serves Jinja, Django, Thymeleaf, JSP, Angular, AngularJS, Vue, Alpine and Svelte.

mod attributes;
mod blocks;
mod islands;
mod page;
mod snippet;
mod tree;

use std::{ops::Range, sync::LazyLock};

use precedent_base::RelPath;
use precedent_syntax::{Document, Language};
use regex::{Captures, Regex};

use self::{
    page::Page,
    tree::{Element, Node},
};
use super::builder::Builder;
use crate::summary::FunctionIndex;

/// The local that holds whatever the template was rendered with. No source can spell these names.
pub const CONTEXT: &str = "<context>";
/// `INCLUDE(template, aliases)` runs another template, and `WITH(value)` adds to the context.
pub const INCLUDE: &str = "<include>";
pub const WITH: &str = "<with>";
/// `COMPONENT(tag, properties, row)` fills a component, inside one that repeats its content for each `row`.
pub const COMPONENT: &str = "<component>";
/// `CONTROLLER(name)` gives the scope of a named controller.
pub const CONTROLLER: &str = "<controller>";
/// The properties by which a component is given things to repeat its content for.
pub const ROW_PROPERTIES: &[&str] =
    &["data", "dataSource", "rows", "items", "options", "rowData", "value", "list"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// A server may fill it in before a browser does.
    Page,
    /// A browser alone fills it in.
    Component,
    /// As a component, with expressions in single braces.
    Svelte,
}

impl Syntax {
    pub(super) fn of(path: &RelPath) -> Self {
        match path.extension() {
            "vue" => Self::Component,
            "svelte" => Self::Svelte,
            _ => Self::Page,
        }
    }
}

pub(super) struct Markup<'t> {
    text: &'t str,
    start: usize,
    syntax: Syntax,
    nodes: Vec<Node>,
    /// It has tags that only a server's template language has.
    is_served: bool,
    /// The code of each script, and the language that it names.
    scripts: Vec<(Range<usize>, Language)>,
}

static SERVER_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{%.*?%\}|\{\{.*?\}\}|<%.*?%>|\[\[\$.*?\]\]").expect("the pattern is valid")
});

impl<'t> Markup<'t> {
    pub(super) fn parse(text: &'t str, range: Range<usize>, syntax: Syntax) -> Self {
        let islands = islands::find(text, range.clone(), syntax);
        let is_served = islands.iter().any(|island| island.kind == islands::Kind::Statement);
        let mut markup =
            Self { text, start: range.start, syntax, nodes: Vec::new(), is_served, scripts: Vec::new() };
        markup.nodes = tree::parse(text, range, &islands, &mut markup.scripts);
        markup
    }

    /// The page with everything but its scripts blanked out, so that offsets stay as they are.
    pub(super) fn inline_scripts(&self) -> Option<Document> {
        let (mut blanked, mut language) = (String::new(), Language::JavaScript);
        for (code, named) in &self.scripts {
            if *named != Language::JavaScript {
                language = *named;
            }
            blanked.push_str(&"\n".repeat(code.start.saturating_sub(blanked.len())));
            let filler = |found: &Captures<'_>| {
                if found[0].starts_with("{%") { " " } else { "_" }.repeat(found[0].len())
            };
            let code = &self.text[code.clone()];
            blanked.push_str(&if self.syntax == Syntax::Page {
                SERVER_TAG.replace_all(code, filler)
            } else {
                code.into()
            });
        }
        (!blanked.trim().is_empty()).then(|| Document::new(Some(language), &blanked))
    }

    pub(super) fn lower(&self, out: &mut Builder) -> FunctionIndex {
        Page::lower(self, out)
    }
}
