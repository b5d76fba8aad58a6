//! Marks a field as deprecated, or gives it another name on the wire, in its own framework's way.

use precedent_base::{Position, RelPath, Span};
use precedent_syntax::{Document, Language};

use crate::{
    lower::summarize,
    summary::{Dialect, Expr, Field, Name, Summary},
    surface,
};

const JSON_PROPERTY: &str = "com.fasterxml.jackson.annotation.JsonProperty";

struct Source<'t> {
    text: &'t str,
    summary: Summary,
}

impl<'t> Source<'t> {
    fn new(path: &RelPath, text: &'t str) -> Self {
        Self { text, summary: summarize(path, &Document::new(Language::of(path), text)) }
    }

    fn field(&self, is_wanted: impl Fn(Name, &Field) -> bool) -> Option<(Dialect, &Field)> {
        let code = self.summary.code()?;
        let field = code
            .classes
            .iter()
            .find_map(|class| class.fields.iter().find(|field| is_wanted(class.name, field)))?;
        Some((code.dialect, field)).filter(|_| field.ty.is_some())
    }

    fn replaced(&self, span: Span, with: &str) -> String {
        let mut text = self.text.to_owned();
        text.replace_range(span.bytes(), with);
        text
    }

    /// On a line of its own if the declaration starts one, and otherwise just before it.
    fn with_annotation(&self, field: &Field, annotation: &str) -> String {
        let start = self.summary.span(field.extent).start;
        let before = self.text[..start as usize].rsplit('\n').next().unwrap_or_default();
        let gap = if before.trim().is_empty() { format!("\n{before}") } else { " ".to_owned() };
        self.replaced(Span { start, end: start }, &format!("{annotation}{gap}"))
    }

    /// Adds an option to a Pydantic field's `Field(...)`, writing that call if there is none.
    fn with_field_option(&self, field: &Field, option: &str) -> Option<String> {
        let (code, extent) = (self.summary.code()?, self.summary.span(field.extent));
        let source = &self.text[extent.bytes()];
        let initial = field.initial.and_then(|index| code.functions[index as usize].only_result());
        let (rewritten, is_imported) =
            match (source.rfind("Field("), source.split_once('=').filter(|_| initial.is_some())) {
                (Some(_), _)
                    if initial.and_then(Expr::as_call).is_some_and(|call| call.name() == "Field") =>
                {
                    let arguments = source.strip_suffix(')')?.trim_end().trim_end_matches(',');
                    (
                        format!("{arguments}{}{option})", if arguments.ends_with('(') { "" } else { ", " }),
                        true,
                    )
                }
                (None, Some((declaration, default))) => {
                    (format!("{declaration}= Field(default={}, {option})", default.trim()), false)
                }
                (_, None) => (format!("{source} = Field({option})"), false),
                _ => return None,
            };
        let text = self.replaced(extent, &rewritten);
        if is_imported || code.imports.iter().any(|import| import.local.is_some_and(|local| local == "Field"))
        {
            return Some(text);
        }
        let from_pydantic = text
            .lines()
            .find(|line| line.starts_with("from pydantic import ") && !line.contains(['(', '#', '\\']));
        Some(match from_pydantic {
            Some(line) => text.replacen(line, &format!("{line}, Field"), 1),
            None => with_line_before(&text, "from pydantic import Field", |line| {
                (line.starts_with("from ") && !line.contains("__future__"))
                    || line.starts_with("import ")
                    || line.starts_with("class ")
            }),
        })
    }
}

fn with_line_before(text: &str, added: &str, is_next: impl Fn(&str) -> bool) -> String {
    let at: usize = text.split_inclusive('\n').take_while(|line| !is_next(line)).map(str::len).sum();
    let is_among_imports = text[at..].starts_with("import ") || text[at..].starts_with("from ");
    format!("{}{added}\n{}{}", &text[..at], if is_among_imports { "" } else { "\n" }, &text[at..])
}

pub(super) fn deprecated(path: &RelPath, text: &str, served: &surface::Field) -> Option<String> {
    let source = Source::new(path, text);
    match source
        .field(|owner, field| owner == served.owner && field.name == served.code_name)
        .filter(|_| !served.retirement.is_deprecated)
    {
        Some((Dialect::Java, field)) => Some(source.with_annotation(field, "@Deprecated")),
        Some((_, field)) => source.with_field_option(field, "deprecated=True"),
        // A dictionary has no way to say it but a comment.
        None if path.extension() == "py" => {
            let is_entry = |line: &&str| {
                line.trim_start().trim_start_matches(['"', '\'']).starts_with(served.name.as_str())
                    && !line.contains('#')
            };
            let mut entries = text.lines().filter(is_entry);
            let line = entries.next().filter(|_| entries.next().is_none())?;
            Some(text.replacen(line, &format!("{line}  # Deprecated"), 1))
        }
        None => None,
    }
}

/// `at` is where the renamed field or key stands.
pub(super) fn with_wire_name(
    path: &RelPath,
    text: &str,
    at: Position,
    current: &str,
    wanted: &str,
) -> Option<String> {
    let source = Source::new(path, text);
    let offset = source.summary.lines.offset(text, at);
    let quoted = serde_json::to_string(wanted).ok()?;
    let Some((dialect, field)) = source.field(|_, field| source.summary.span(field.mark).start == offset)
    else {
        let key = Span { start: offset, end: offset + current.len() as u32 };
        return (text.get(key.bytes()) == Some(current) && path.extension() != "java")
            .then(|| source.replaced(key, wanted));
    };
    let extent = source.summary.span(field.extent);
    if let Some(given) = text[extent.bytes()].find(&format!("\"{current}\"")) {
        let start = extent.start + given as u32;
        return Some(source.replaced(Span { start, end: start + current.len() as u32 + 2 }, &quoted));
    }
    if dialect != Dialect::Java {
        return source.with_field_option(field, &format!("serialization_alias={quoted}"));
    }
    let annotated = source.with_annotation(field, &format!("@JsonProperty({quoted})"));
    if text.contains(JSON_PROPERTY) || text.contains("com.fasterxml.jackson.annotation.*") {
        return Some(annotated);
    }
    let has_package = text.lines().any(|line| line.starts_with("package "));
    let header = if has_package { annotated.find("package ")? } else { 0 };
    let is_next = |line: &str| !line.trim().is_empty() && !line.starts_with("package ");
    Some(format!(
        "{}{}",
        &annotated[..header],
        with_line_before(&annotated[header..], &format!("import {JSON_PROPERTY};"), is_next)
    ))
}
