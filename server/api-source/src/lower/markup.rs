//! Lowers a template to a function of its context: loop aliases, and the paths that it reads.
//!
//! One scanner serves Jinja, Django, Thymeleaf, JSP, Angular, AngularJS, Vue and Alpine.

use std::{ops::Range, sync::LazyLock};

use api_model::Name;
use precedent_syntax::{Document, Language};
use regex::{Captures, Regex};

use super::{
    builder::{Builder, Entered, effects},
    snippet::Snippet,
};
use crate::summary::{
    Call, Expr, Function, FunctionIndex, FunctionKind, Gathers, Item, Key, Modifiers, Parameter,
};

/// The local that holds whatever the template was rendered with. No source can spell these names.
pub const CONTEXT: &str = "<context>";
/// Calls that the scanner writes and `tables/library.toml` gives a meaning.
pub const INCLUDE: &str = "<include>";
pub(super) const COMPONENT: &str = "<component>";
pub(super) const CONTROLLER: &str = "<controller>";
pub const WITH: &str = "<with>";

/// The properties by which a library's table is given its rows, and the names under which its slots offer one.
pub const ROW_PROPERTIES: &[&str] = &["data", "dataSource", "rows", "items"];
const ROW_NAMES: &[&str] = &["row", "item", "record", "data"];
/// The local that holds a row of the last table.
const ROW: &str = "<row>";

/// Each `include` copies the aliases, so it takes only this many of the latest.
const MAX_PASSED_ALIASES: usize = 64;

const LOOP_ATTRIBUTES: &[&str] =
    &["v-for", "x-for", "ng-repeat", "ng-repeat-start", "ng-options", "*ngFor", "th:each"];
const DIRECTIVE_PREFIXES: &[&str] = &["v-", "x-", "ng-", "th:", ":", "@", "[", "(", "*"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?s)<!--.*?-->|\{#.*?#\}|\{\{(?<value>.*?)\}\}|\{%[-+]?(?<statement>.*?)-?%\}|(?<el>\$\{[^{}]*\})",
        r"|@(?<block>for|if|else if|switch|let) *(?<head>[^{;]*)[{;]",
        r#"|<(?<tag>[A-Za-z][A-Za-z0-9:._-]*)(?<attributes>(?:"[^"]*"|'[^']*'|[^'">])*)>"#,
    ))
});
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([^ \t\r\n="'/]+) *= *(?:"([^"]*)"|'([^']*)')"#));
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?s)^(?:(?<shown>.*) for )?[ (]*(?:let |const )?(?<names>[A-Za-z0-9_$, \t]+?)\)?(?: in | of | *: *)(?<source>.*?)(?: track |;|$)",
    )
});
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<script(?<tag>[^>]*)>(?<code>.*?)</script>"));
static SERVER_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{%.*?%\}|\{\{.*?\}\}|<%.*?%>|\[\[\$.*?\]\]"));

/// The page with everything but its scripts blanked out, so that offsets stay as they are.
pub(super) fn inline_scripts(text: &str) -> Option<Document> {
    let (mut blanked, mut language) = (String::new(), Language::JavaScript);
    for script in SCRIPT.captures_iter(text) {
        let (tag, code) = (&script["tag"], script.name("code")?);
        if !code.as_str().trim().is_empty() && !tag.contains("template") && !tag.contains("json") {
            if tag.contains("\"ts\"") {
                language = Language::TypeScript;
            }
            blanked.push_str(&"\n".repeat(code.start() - blanked.len()));
            let filler = |found: &Captures<'_>| {
                if found[0].starts_with("{%") { " " } else { "_" }.repeat(found[0].len())
            };
            blanked.push_str(&SERVER_TAG.replace_all(code.as_str(), filler));
        }
    }
    (!blanked.is_empty()).then(|| Document::new(Some(language), &blanked))
}

pub(super) fn lower(text: &str, range: Range<usize>, out: &mut Builder) -> FunctionIndex {
    let mark = out.mark(range.start..range.start);
    let entered =
        out.enter(Function { kind: FunctionKind::Template, mark, extent: mark, ..Function::default() });
    let mut page = Page { text, out, statements: Vec::new(), macros: Vec::new(), code_until: 0 };
    page.set_parameters(vec![Expr::Name(CONTEXT.into(), mark)]);
    page.scan(range, true);
    while !page.macros.is_empty() {
        page.end_macro();
    }
    let body = effects(page.statements);
    out.leave(entered, Some(body))
}

struct Page<'a> {
    text: &'a str,
    out: &'a mut Builder,
    statements: Vec<Expr>,
    /// Each open macro, with its name and the statements before it.
    macros: Vec<(Entered, Expr, Vec<Expr>)>,
    /// Where the script or style being passed ends. Inside one, `<` and `${` are not markup.
    code_until: usize,
}

impl Page<'_> {
    fn scan(&mut self, range: Range<usize>, with_tags: bool) {
        let (text, mut at) = (&self.text[..range.end], range.start);
        while let Some(token) = TOKEN.captures_at(text, at) {
            let whole = token.get_match();
            let group = |name| token.name(name).map(|found| found.range());
            let is_markup = whole.start() >= self.code_until;
            at = whole.end();
            if let Some(value) = group("value") {
                self.read(value);
            } else if let Some(statement) = group("statement") {
                self.statement(statement);
            } else if let Some(value) =
                group("el").filter(|_| is_markup || text[..whole.start()].ends_with('['))
            {
                self.read(value);
            } else if let Some(head) = group("head").filter(|_| is_markup) {
                match &token["block"] {
                    "for" => self.each(head),
                    "let" => self.bind(head),
                    _ => self.condition(head),
                }
            } else if let Some(attributes) = group("attributes").filter(|_| is_markup && with_tags) {
                self.tag(&token["tag"], attributes);
            } else if !whole.as_str().ends_with("-->") && !whole.as_str().ends_with("#}") {
                at = whole.start() + 1;
            }
        }
    }

    fn value(&mut self, range: Range<usize>) -> Expr {
        Snippet::new(self.text, range, self.out).expression()
    }

    fn read(&mut self, range: Range<usize>) {
        let value = self.value(range);
        self.statements.push(value);
    }

    fn alias(&mut self, name: &str, value: Expr) {
        let target = Expr::Name(name.trim().into(), self.out.current().mark);
        self.out.declare(&target);
        self.statements.push(Expr::assign(target, value));
    }

    fn builtin(&mut self, name: &str, first: Expr, properties: Box<[Item]>, at: usize) -> Expr {
        let mark = self.out.mark(at..at);
        Expr::call(Expr::Name(name.into(), mark), [first, Expr::Object(properties, mark)], mark)
    }

    /// `item in items`, `let item of items`, `item : ${items}` or `item.name for item in items`.
    fn each(&mut self, range: Range<usize>) {
        let Some(parts) = LOOP.captures(&self.text[range.clone()]) else { return self.read(range) };
        let group =
            |name| parts.name(name).map(|found| range.start + found.start()..range.start + found.end());
        let element =
            Expr::Element(Box::new(group("source").map_or(Expr::Unknown, |source| self.value(source))));
        // Languages disagree on whether the index or the element comes first.
        parts["names"].split(',').fold(element, |value, name| {
            self.alias(name, value);
            Expr::Name(name.trim().into(), self.out.current().mark)
        });
        group("shown").into_iter().for_each(|shown| self.read(shown));
    }

    /// A condition, which Angular lets name its value: `course$ | async as course`.
    fn condition(&mut self, range: Range<usize>) {
        let Some((value, name)) = self.text[range.clone()].split_once(" as ") else {
            return self.read(range);
        };
        let value = self.value(range.start..range.start + value.len());
        self.alias(name.trim_start().split([';', ')', ' ']).next().unwrap_or_default(), value);
    }

    /// `a = b, c = d`.
    fn bind(&mut self, range: Range<usize>) {
        for item in Snippet::new(self.text, range, self.out).arguments() {
            match item.key {
                Key::Name(name, _) => self.alias(&name, item.value),
                _ => self.statements.push(item.value),
            }
        }
    }

    fn statement(&mut self, range: Range<usize>) {
        let source = self.text[range.clone()].trim_start();
        let keyword = source.split_whitespace().next().unwrap_or_default();
        let rest = range.end - source.len() + keyword.len()..range.end;
        match keyword {
            "for" => self.each(rest),
            "set" => self.bind(rest),
            "with" if !source.contains('=') => self.condition(rest),
            "with" => self.bind(rest),
            "macro" => self.begin_macro(rest),
            "endmacro" => self.end_macro(),
            "include" | "extends" | "import" | "from" => self.include(rest),
            _ => self.read(rest),
        }
    }

    fn include(&mut self, range: Range<usize>) {
        let source = &self.text[range.clone()];
        let Some(name) = source.split(['"', '\'']).nth(1) else { return };
        if let Some((_, given)) = source.split_once(" with ") {
            self.bind(range.end - given.len()..range.end);
        }
        let macros = self.include_named(name, range.start);
        self.statements.push(macros.clone());
        if let Some((_, alias)) = source.split_once(" as ") {
            self.alias(alias, macros);
        }
    }

    /// The included template sees this one's context and aliases, and this one sees its macros.
    fn include_named(&mut self, name: &str, at: usize) -> Expr {
        let mark = self.out.mark(at..at);
        let locals = &self.out.current().locals;
        let visible = locals
            .iter()
            .skip(locals.len().saturating_sub(MAX_PASSED_ALIASES))
            .filter(|local| **local != CONTEXT);
        let aliases = visible
            .map(|&local| Item { key: Key::Name(local, mark), value: Expr::Name(local, mark) })
            .collect();
        self.builtin(INCLUDE, Expr::Text(name.into(), mark), aliases, at)
    }

    fn set_parameters(&mut self, targets: Vec<Expr>) {
        targets.iter().for_each(|target| self.out.declare(target));
        let parameter = |target| Parameter {
            target,
            gathers: Gathers::One,
            modifiers: Modifiers::default(),
            ty: None,
            default: None,
        };
        self.out.current().parameters = targets.into_iter().map(parameter).collect();
    }

    fn begin_macro(&mut self, range: Range<usize>) {
        let Expr::Call(signature) = self.value(range) else { return };
        let Call { callee, arguments, mark } = *signature;
        let name = callee.last_name().unwrap_or_default();
        let entered = self.out.enter(Function {
            name,
            kind: FunctionKind::Lambda,
            mark,
            extent: mark,
            ..Function::default()
        });
        let target = |item: Item| {
            if let Key::Name(name, mark) = item.key { Expr::Name(name, mark) } else { item.value }
        };
        self.set_parameters(arguments.into_iter().map(target).collect());
        self.macros.push((entered, callee, std::mem::take(&mut self.statements)));
    }

    fn end_macro(&mut self) {
        let Some((entered, Expr::Name(name, mark), before)) = self.macros.pop() else { return };
        let body = effects(std::mem::replace(&mut self.statements, before));
        let function = Expr::Function(self.out.leave(entered, Some(body)));
        self.alias(&name, function);
        let exported = Item { key: Key::Name(name, mark), value: Expr::Name(name, mark) };
        self.statements.push(Expr::Return(Box::new(Expr::Object([exported].into(), mark))));
    }

    fn tag(&mut self, tag: &str, range: Range<usize>) {
        let text = self.text;
        let mut attributes: Vec<(&str, Range<usize>)> = ATTRIBUTE
            .captures_iter(&text[range.clone()])
            .filter_map(|found| {
                let value = found.get(2).or(found.get(3))?;
                let name = found.get(1)?.as_str().trim_start_matches("data-");
                Some((name, range.start + value.start()..range.start + value.end()))
            })
            .collect();
        // The other attributes of a tag already see its loop's alias.
        attributes.sort_by_key(|(name, _)| !LOOP_ATTRIBUTES.contains(name));
        let given = |wanted: &str| {
            attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.clone())
        };
        if matches!(tag, "script" | "style") {
            self.out
                .code
                .scripts
                .extend(given("src").or(given("th:src")).map(|source| Name::from(&text[source])));
            let end =
                text[range.end..].find(&format!("</{tag}")).map_or(range.end, |length| range.end + length);
            self.code_until = if text[range.clone()].contains("template") { 0 } else { end };
        }
        if let Some((name, source)) = given("var").zip(given("items").or(given("value"))) {
            let element = Expr::Element(Box::new(self.value(source)));
            self.alias(&text[name], element);
        }
        let mut properties = Vec::new();
        for (name, value) in attributes.iter().cloned() {
            properties.extend(self.attribute(name, value));
        }
        let is_rows = |property: &&Item| matches!(property.key, Key::Name(name, _) if ROW_PROPERTIES.contains(&name.as_str()));
        if let Some(rows) = properties.iter().find(is_rows) {
            self.alias(ROW, Expr::Element(Box::new(rows.value.clone())));
        }
        if let Some(key) = given("prop").or(given("field")).filter(|_| tag.to_lowercase().ends_with("column"))
        {
            let mark = self.out.mark(key.clone());
            let read = |row, name: &str| Expr::Member(Box::new(row), name.into(), mark);
            self.statements.push(text[key].split('.').fold(Expr::Name(ROW.into(), mark), read));
        }
        if !properties.is_empty() && (tag.contains('-') || tag.starts_with(char::is_uppercase)) {
            let name = Expr::Text(tag.into(), self.out.current().mark);
            let call = self.builtin(COMPONENT, name, properties.into(), range.start);
            self.statements.push(call);
        } else {
            self.statements.extend(properties.into_iter().map(|property| property.value));
        }
    }

    /// `#default="scope"` or `v-slot:item="{ item }"`, inside a table.
    fn slot(&mut self, range: Range<usize>) {
        let (mark, source) = (self.out.current().mark, self.text[range].trim());
        let row = Expr::Name(ROW.into(), mark);
        match source.strip_prefix('{') {
            Some(names) => {
                for (name, alias) in names
                    .trim_end_matches('}')
                    .split(',')
                    .map(|name| name.split_once(':').unwrap_or((name, name)))
                {
                    if ROW_NAMES.contains(&name.trim()) {
                        self.alias(alias, row.clone());
                    }
                }
            }
            None => {
                let entry = |name: &&str| Item { key: Key::Name((*name).into(), mark), value: row.clone() };
                let scope = Expr::Object(ROW_NAMES.iter().map(entry).collect(), self.out.mark(0..0));
                self.alias(source, scope);
            }
        }
    }

    /// Gives the property that the attribute binds, if it binds one.
    fn attribute(&mut self, name: &str, value: Range<usize>) -> Option<Item> {
        let source = &self.text[value.clone()];
        let property = [":", "v-bind:", "[(", "["].iter().find_map(|prefix| name.strip_prefix(prefix));
        match name {
            _ if LOOP_ATTRIBUTES.contains(&name) => self.each(value),
            _ if name == "slot-scope" || name.starts_with('#') || name.starts_with("v-slot") => {
                self.slot(value)
            }
            "*ngIf" => self.condition(value),
            "th:with" | "ng-init" => self.bind(value),
            "x-data" | "th:object" => {
                let scope = self.value(value.clone());
                let call = self.builtin(WITH, scope, Box::default(), value.start);
                self.statements.push(call);
            }
            "ng-controller" => {
                let (controller, alias) = source.split_once(" as ").unwrap_or((source, "$ctrl"));
                let controller = Expr::Text(controller.trim().into(), self.out.current().mark);
                let call = self.builtin(CONTROLLER, controller, Box::default(), value.start);
                self.alias(alias, call);
            }
            "th:replace" | "th:insert" | "th:include" => {
                let fragment =
                    source.trim_start_matches("~{").split([':', '}', ' ']).next().unwrap_or_default();
                let call = self.include_named(fragment, value.start);
                self.statements.push(call);
                self.scan(value, false);
            }
            _ if name.starts_with("th:") || source.contains("{{") => {
                if source.contains("*{") {
                    self.read(value)
                } else {
                    self.scan(value, false)
                }
            }
            _ if property.is_some() => {
                let key = heck::ToLowerCamelCase::to_lower_camel_case(property?);
                return Some(Item {
                    key: Key::Name(key.into(), self.out.current().mark),
                    value: self.value(value),
                });
            }
            _ if DIRECTIVE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => self.read(value),
            _ => self.scan(value, false),
        }
        None
    }
}
