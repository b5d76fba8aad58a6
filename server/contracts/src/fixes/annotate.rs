//! Marks a field as deprecated, or gives it another name on the wire, in its own framework's way.

use api_frameworks::NAMING;
use api_model::{Name, surface};
use api_source::{
    languages::Dialect,
    lower::summarize,
    summary::{Expr, Field, Summary},
};
use precedent_base::{Location, Position, RelPath, Span, text::pattern};
use precedent_syntax::{Document, Language};
use regex::Regex;

use super::{respell, serializer::Serializer};

const JSON_PROPERTY: &str = "com.fasterxml.jackson.annotation.JsonProperty";
const SERIALIZED_NAME: &str = "com.google.gson.annotations.SerializedName";

struct Source<'t> {
    text: &'t str,
    document: Document,
    summary: Summary,
}

impl<'t> Source<'t> {
    fn new(path: &RelPath, text: &'t str) -> Self {
        let document = Document::new(Language::of(path), text);
        Self { text, summary: summarize(path, &document), document }
    }

    fn field(&self, is_wanted: impl Fn(Name, &Field) -> bool) -> Option<(Dialect, &Field)> {
        let code = self.summary.code()?;
        let field = code
            .classes
            .iter()
            .find_map(|class| class.fields.iter().find(|field| is_wanted(class.name, field)))?;
        Some((code.dialect, field)).filter(|_| field.ty.is_some())
    }

    fn owner_of(&self, field: &Field) -> Option<Name> {
        let mut classes = self.summary.code()?.classes.iter();
        classes.find(|class| class.fields.iter().any(|own| own.mark == field.mark)).map(|class| class.name)
    }

    /// Names a field with the annotation that has this qualified name, and imports that.
    fn with_java_name(&self, field: &Field, qualified: &str, quoted: &str) -> Option<String> {
        let (package, annotation) = qualified.rsplit_once('.')?;
        // Java allows an annotation only once.
        if let Some(arguments) = self.find_in(field, &format!(r"[@.]{annotation}\b((?:\s*\([^)]*\))?)")) {
            let others = self.text[arguments.bytes()].trim().trim_matches(['(', ')']).trim();
            let has_no_name = others.contains('=') && !others.contains("value");
            return match others {
                "" => Some(self.replaced(arguments, &format!("({quoted})"))),
                _ => has_no_name.then(|| self.replaced(arguments, &format!("(value = {quoted}, {others})"))),
            };
        }
        let annotated = self.with_annotation(field, &format!("@{annotation}({quoted})"));
        if self.text.contains(qualified) || self.text.contains(&format!("{package}.*")) {
            return Some(annotated);
        }
        let has_package = self.text.lines().any(|line| line.starts_with("package "));
        let (header, rest) = annotated.split_at(if has_package { annotated.find("package ")? } else { 0 });
        let end = if self.document.language() == Some(Language::Java) { ";" } else { "" };
        let is_next = |line: &str| !line.trim().is_empty() && !line.starts_with("package ");
        Some(format!("{header}{}", with_line_before(rest, &format!("import {qualified}{end}"), is_next)))
    }

    /// C# allows an attribute only once, and an anonymous object's members have none.
    fn with_attribute(&self, field: &Field, qualified: &str, quoted: &str) -> Option<String> {
        let target = if field.modifiers.has("primary") { "property: " } else { "" };
        let is_possible =
            field.extent != field.mark && !field.modifiers.has_annotation(qualified.rsplit('.').next()?);
        is_possible.then(|| self.with_annotation(field, &format!("[{target}{qualified}({quoted})]")))
    }

    /// A struct's field keeps its other tags and its options.
    fn with_tag(&self, field: &Field, name: &str) -> String {
        let end = self.summary.span(field.extent).end;
        match (self.find_in(field, r#"\bjson:"([^",]*)"#), self.find_in(field, "`()")) {
            (Some(given), _) => self.replaced(given, name),
            (None, Some(start)) => self.replaced(start, &format!("json:\"{name}\" ")),
            (None, None) => self.replaced(Span { start: end, end }, &format!(" `json:\"{name}\"`")),
        }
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

    /// Adds to the call that ends at `end`, ahead of a trailing comma or comment.
    fn with_last_argument(&self, end: usize, argument: &str) -> Option<String> {
        let list = self.document.tree()?.root_node().descendant_for_byte_range(end - 1, end)?.parent()?;
        let (at, gap) = match list.named_children(&mut list.walk()).filter(|it| !it.is_extra()).last() {
            Some(last) => (last.end_byte() as u32, ", "),
            None => (list.start_byte() as u32 + 1, ""),
        };
        Some(self.replaced(Span { start: at, end: at }, &format!("{gap}{argument}")))
    }

    /// Where a pattern's first group matches in a field's declaration.
    fn find_in(&self, field: &Field, pattern: &str) -> Option<Span> {
        let extent = self.summary.span(field.extent);
        let found = Regex::new(pattern).ok()?.captures(&self.text[extent.bytes()])?.get(1)?;
        Some(Span { start: extent.start + found.start() as u32, end: extent.start + found.end() as u32 })
    }

    /// Adds an option to a Pydantic field's `Field(...)`, writing that call if there is none.
    fn with_field_option(&self, field: &Field, option: &str) -> Option<String> {
        let (code, extent) = (self.summary.code()?, self.summary.span(field.extent));
        let source = &self.text[extent.bytes()];
        let initial = field.initial.and_then(|index| code.functions[index as usize].only_result());
        if initial.and_then(Expr::as_call).is_some_and(|call| call.name() == "Field") {
            return self.with_last_argument(extent.end as usize, option);
        }
        let rewritten = match source.split_once('=').filter(|_| initial.is_some()) {
            Some(_) if source.contains("Field(") => return None,
            Some((declaration, default)) => {
                format!("{declaration}= Field(default={}, {option})", default.trim())
            }
            None => format!("{source} = Field({option})"),
        };
        let text = self.replaced(extent, &rewritten);
        if code.imports.iter().any(|import| import.local.is_some_and(|local| local == "Field")) {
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

pub(super) fn deprecated(
    path: &RelPath,
    text: &str,
    served: &surface::Field,
    takes_options: bool,
) -> Option<String> {
    let source = Source::new(path, text);
    match source
        .field(|owner, field| owner == served.owner && field.name == served.code_name)
        .filter(|_| !served.retirement.is_deprecated)
    {
        Some((Dialect::Java, field)) if path.extension() == "kt" => {
            Some(source.with_annotation(field, r#"@Deprecated("Kept for its consumers")"#))
        }
        Some((Dialect::Java, field)) => Some(source.with_annotation(field, "@Deprecated")),
        Some((Dialect::CSharp, field)) if field.modifiers.has("primary") => {
            Some(source.with_annotation(field, "[property: System.Obsolete]"))
        }
        Some((Dialect::CSharp, field)) => Some(source.with_annotation(field, "[System.Obsolete]")),
        Some((Dialect::Go, field)) => {
            let comment = "// Deprecated: kept for its consumers.";
            Some(source.with_annotation(field, comment)).filter(|text| text.contains(&format!("{comment}\n")))
        }
        Some((_, field)) => source.with_field_option(field, "deprecated=True").filter(|_| takes_options),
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

/// `at` is where the renamed field or key stands. Without a `serializer`, only a key can be given its name back.
pub(super) fn with_wire_name(
    path: &RelPath,
    text: &str,
    at: Position,
    [current, wanted]: [&str; 2],
    serializer: Option<Serializer>,
) -> Option<String> {
    let source = Source::new(path, text);
    let offset = source.summary.lines.offset(text, at);
    let quoted = serde_json::to_string(wanted).ok()?;
    let Some((_, field)) = source.field(|_, field| source.summary.span(field.mark).start == offset) else {
        let key = Span { start: offset, end: offset + current.len() as u32 };
        // A string in a list of fields also names an attribute.
        let is_entry = pattern(r#"^(?:["']\s*(?::|\]\s*=)|[^"'])"#).is_match(text.get(key.end as usize..)?);
        let at = Location { path: path.clone(), range: source.summary.lines.range(key) };
        return respell::key(&at, text, [current, wanted], true)
            .filter(|_| is_entry && Language::of(path).is_some());
    };
    // The same text may also name a column, or be a default.
    let namer = match serializer? {
        Serializer::Jackson => format!(r"[@.](?:{})\s*\([^)]*?", NAMING.join("|")),
        Serializer::Gson => r"[@.]SerializedName\s*\([^)]*?".to_owned(),
        Serializer::Kotlinx => r"[@.]SerialName\s*\(\s*".to_owned(),
        Serializer::Moshi => r"[@.]Json\s*\([^)]*?".to_owned(),
        Serializer::SystemText => r"\bJsonPropertyName\s*\(\s*".to_owned(),
        Serializer::Newtonsoft => r"\bJsonProperty\s*\([^)]*?".to_owned(),
        Serializer::GoTag => return Some(source.with_tag(field, wanted)),
        Serializer::Pydantic { .. } => r"\b(?:serialization_)?alias\s*=\s*".to_owned(),
    };
    if let Some(given) = source.find_in(field, &format!(r#"{namer}(["']{}["'])"#, regex::escape(current))) {
        return Some(source.replaced(given, &quoted));
    }
    match serializer? {
        Serializer::Jackson => source.with_java_name(field, JSON_PROPERTY, &quoted),
        Serializer::Gson => source.with_java_name(field, SERIALIZED_NAME, &quoted),
        Serializer::Kotlinx => source.with_java_name(field, "kotlinx.serialization.SerialName", &quoted),
        Serializer::Moshi => {
            source.with_java_name(field, "com.squareup.moshi.Json", &format!("name = {quoted}"))
        }
        Serializer::SystemText => {
            source.with_attribute(field, "System.Text.Json.Serialization.JsonPropertyName", &quoted)
        }
        Serializer::Newtonsoft => source.with_attribute(field, "Newtonsoft.Json.JsonProperty", &quoted),
        Serializer::GoTag => None,
        Serializer::Pydantic { .. } if source.find_in(field, r"\b(\w*alias)\s*=").is_some() => None,
        Serializer::Pydantic { is_received: false } => {
            source.with_field_option(field, &format!("serialization_alias={quoted}"))
        }
        Serializer::Pydantic { is_received: true } => {
            let owner = source.owner_of(field)?;
            accepting_names(path, &source.with_field_option(field, &format!("alias={quoted}"))?, owner)
        }
    }
}

/// With an `alias` alone, the code's own `Course(summary=...)` would be refused.
fn accepting_names(path: &RelPath, text: &str, owner: Name) -> Option<String> {
    let source = Source::new(path, text);
    let class = source.summary.code()?.classes.iter().find(|class| class.name == owner)?;
    let start = source.summary.span(class.mark).start as usize;
    let node = source.document.tree()?.root_node().descendant_for_byte_range(start, start)?.parent()?;
    match Regex::new(r"populate_by_name\W+(\w+)").ok()?.captures(&text[node.byte_range()]) {
        Some(set) => (&set[1] == "True").then(|| text.to_owned()),
        None => source.with_last_argument(
            node.child_by_field_name("superclasses")?.end_byte(),
            "populate_by_name=True",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The declaration of `summary`, once it goes by `about` on the wire instead.
    fn renamed(file: &str, [before, after]: [&str; 2], declaration: &str) -> Option<String> {
        let (path, text) = (RelPath::new(file), format!("{before}{}{after}", declaration.replace('^', "")));
        let at =
            precedent_base::LineIndex::new(&text).position((before.len() + declaration.find('^')?) as u32);
        let serializer = match path.extension() {
            "py" => Serializer::Pydantic { is_received: false },
            _ if declaration.contains("SerializedName") => Serializer::Gson,
            _ => Serializer::Jackson,
        };
        let fixed = with_wire_name(&path, &text, at, ["summary", "about"], Some(serializer))?;
        Some(fixed.strip_prefix(before).unwrap().strip_suffix(after).unwrap().to_owned())
    }

    #[test]
    fn only_what_names_a_java_field_on_the_wire_is_changed() {
        let around = [&*format!("import {JSON_PROPERTY};\nclass Course {{ "), " }"];
        for (annotations, expected) in [
            (r#"@Column(name = "summary")"#, Some(r#"@JsonProperty("about") @Column(name = "summary")"#)),
            (
                r#"@Column("summary") @JsonProperty("summary")"#,
                Some(r#"@Column("summary") @JsonProperty("about")"#),
            ),
            (r#"@SerializedName(value = "summary")"#, Some(r#"@SerializedName(value = "about")"#)),
            ("@JsonProperty", Some(r#"@JsonProperty("about")"#)),
            ("@JsonProperty(required = true)", Some(r#"@JsonProperty(value = "about", required = true)"#)),
            ("@JsonProperty(Names.SUMMARY)", None),
        ] {
            let fixed = renamed("Course.java", around, &format!("{annotations} String ^summary;"));
            assert_eq!(fixed, expected.map(|it| format!("{it} String summary;")));
        }
    }

    #[test]
    fn a_pydantic_field_keeps_its_default_and_its_comments() {
        let around = ["from pydantic import BaseModel, Field\nclass Course(BaseModel):\n    ", "\n"];
        for (value, expected) in [
            (r#""summary""#, Some(r#"Field(default="summary", serialization_alias="about")"#)),
            ("Field()", Some(r#"Field(serialization_alias="about")"#)),
            ("Field(serialization_alias='summary')", Some(r#"Field(serialization_alias="about")"#)),
            ("Field(\n  gt=0,  # why\n)", Some("Field(\n  gt=0, serialization_alias=\"about\",  # why\n)")),
            ("Field(serialization_alias=NAME)", None),
        ] {
            let fixed = renamed("models.py", around, &format!("^summary: str = {value}"));
            assert_eq!(fixed, expected.map(|it| format!("summary: str = {it}")));
        }
    }
}
