//! The memory view: the newest facts of each kind or the best matches, and a page on each.

use heck::ToTitleCase;
use precedent_base::words::markdown_code;
use precedent_explain::{
    Page, State,
    markdown::{bullets, code_block, prose},
};
use precedent_memory::{Fact, Facts, Filter, Memory, Query, browse};
use serde_json::json;

use super::{Row, line_in};
use crate::{
    Command, Context, Workspace,
    inspect::{find, place_of},
};

pub const FACT_PAGE_COMMAND: &str = "precedent.memory.page";

/// Of each kind, and of a search.
const MOST_FACTS: usize = 50;

pub(super) fn rows(context: &Context, query: Option<&str>) -> anyhow::Result<Vec<Row>> {
    if let Some(text) = query {
        let query = Query {
            text,
            filter: Filter::default(),
            limit: MOST_FACTS,
            tokens: None,
            today: context.today(),
        };
        // By words alone, since this runs as the user types.
        let hits = context.memory.read(|db| precedent_memory::search(db, &query))?;
        return Ok(context
            .search_both(&query, hits)
            .0
            .iter()
            .map(|hit| fact_row(context, &hit.fact))
            .collect());
    }
    let (mut groups, (personal, note)) =
        (kinds(context, &context.memory)?, context.ask_personal(|it| kinds(context, it)));
    let personal = personal.unwrap_or_default();
    if !personal.is_empty() || note.is_some() {
        let (label, description) =
            ("Personal".to_owned(), note.unwrap_or("shared by all workspaces".to_owned()));
        groups.push(Row { label, description, icon: "person", children: personal, ..Row::default() });
    }
    Ok(groups)
}

fn kinds(context: &Context, memory: &Memory) -> anyhow::Result<Vec<Row>> {
    let mut groups = Vec::new();
    for (kind, total) in memory.read(|db| browse::list(db, &Filter::default(), 0, 0))?.kinds {
        let filter = Filter { kinds: vec![kind.clone()], ..Filter::default() };
        let facts = memory.read(|db| browse::list(db, &filter, MOST_FACTS, 0))?.facts;
        let is_cut = facts.len() < total as usize;
        groups.push(Row {
            label: plural(&kind.to_title_case()),
            description: if is_cut {
                format!("the newest {} of {total}", facts.len())
            } else {
                total.to_string()
            },
            icon: "archive",
            expanded: total <= 10,
            children: facts.iter().map(|fact| fact_row(context, fact)).collect(),
            ..Row::default()
        });
    }
    Ok(groups)
}

fn fact_row(context: &Context, fact: &Fact) -> Row {
    let (path, line) = place_of(&fact.source);
    Row {
        label: fact.text.lines().next().unwrap_or_default().to_owned(),
        description: fact.valid_from.to_string(),
        tooltip: format!("{}\n\nSince {}, from {}", fact.text, fact.valid_from, fact.source),
        icon: "note",
        location: line_in(context, None, path, line),
        details: Some(fact_command(&fact.id)),
        fact: Some(fact.id.clone()),
        ..Row::default()
    }
}

pub(super) fn fact_command(id: &str) -> Command {
    Command { title: "Show the evidence".to_owned(), name: FACT_PAGE_COMMAND, arguments: json!({ "id": id }) }
}

fn plural(noun: &str) -> String {
    match (noun.strip_suffix("sis"), noun.strip_suffix('y')) {
        (Some(stem), _) => format!("{stem}ses"),
        (_, Some(stem)) => format!("{stem}ies"),
        _ => format!("{noun}s"),
    }
}

impl Workspace {
    /// A fact with its source and every value that it has had.
    pub fn fact_page(&self, id: &str) -> anyhow::Result<Page> {
        let Ok((fact, memory)) = find(&self.context, id) else {
            anyhow::bail!("that is no longer in the memory");
        };
        let source = |fact: &Fact| format!("Learnt on {} from {}.", fact.learnt, markdown_code(&fact.source));
        let timeline = memory.read(|db| db.timeline(&fact.kind, &fact.key))?.into_iter().map(|value| {
            let span = match value.valid_to.zip(State::of(&value).warning()) {
                Some((end, state)) => format!("{} to {end}, {state}", value.valid_from),
                None => format!("Since {}", value.valid_from),
            };
            format!("**{span}:** {} {}", prose(&value.text), source(&value))
        });
        let title = format!("{} {}", fact.kind.to_title_case(), fact.id);
        let (timeline, data) = (bullets(timeline), code_block("json", &format!("{:#}", fact.data)));
        let text =
            format!("{}\n\n## Timeline\n\n{timeline}\n\n## As it is stored\n\n{data}\n", prose(&fact.text));
        Ok(Page::fixed(&title, format!("# {}\n\n{text}", prose(&title))))
    }
}
