//! The statements of template languages: loops, conditions, assignments, includes and macros.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    page::{Extent, Page},
    snippet::Snippet,
};
use crate::{
    lower::builder::effects,
    summary::{Call, Expr, Function, FunctionKind, Item, Key},
};

/// `item in items`, `let item of items`, `item : ${items}` or `item.name for item in items`.
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)^(?:(?<shown>.*) for )?[\s(]*(?:let |const )?(?<names>[A-Za-z0-9_$,{}\[\]\s]+?)\)?(?:\sin\s|\sof\s| *: *)(?<source>.*?)(?: track |;|$)";
    Regex::new(pattern).expect("the pattern is valid")
});
const INDEX_NAMES: &[&str] = &["index", "idx", "i", "key", "k"];

impl Page<'_> {
    pub(super) fn each(&mut self, range: Range<usize>, extent: Extent) {
        let Some(parts) = LOOP.captures(&self.text[range.clone()]) else { return self.read(range) };
        let group =
            |name| parts.name(name).map(|found| range.start + found.start()..range.start + found.end());
        if let Some((names, source)) = group("names").zip(group("source")) {
            self.repeat(names, source, extent);
        }
        group("shown").into_iter().for_each(|shown| self.read(shown));
    }

    fn repeat(&mut self, names: Range<usize>, source: Range<usize>, extent: Extent) {
        let (mut element, written) = (Expr::Element(Box::new(self.value(source))), &self.text[names.clone()]);
        let (is_pattern, mut start) = (written.trim_start().starts_with('{'), names.start);
        if is_pattern {
            element = self.alias("", element, extent);
        }
        // Languages disagree on whether the index or the element comes first.
        for piece in written.split([',', '{', '}', '[', ']']) {
            let name = piece.trim();
            let at = start + piece.len() - piece.trim_start().len();
            start += piece.len() + 1;
            if is_pattern && !name.is_empty() {
                let mark = self.out.mark(at..at + name.len());
                self.alias(name, Expr::Member(Box::new(element.clone()), name.into(), mark), extent);
            } else if written.contains(',') && INDEX_NAMES.contains(&name) {
                self.alias(name, Expr::Unknown, extent);
            } else if !name.is_empty() {
                element = self.alias(name, element, extent);
            }
        }
    }

    /// A condition, which may name its value: `course$ | async as course`.
    pub(super) fn condition(&mut self, range: Range<usize>, extent: Extent) {
        let Some((value, name)) = self.text[range.clone()].split_once(" as ") else {
            return self.read(range);
        };
        let value = self.value(range.start..range.start + value.len());
        self.alias(name.trim_start().split([';', ')', ' ']).next().unwrap_or_default(), value, extent);
    }

    /// `a = b, c = d`.
    pub(super) fn bind(&mut self, range: Range<usize>, extent: Extent) {
        for item in self.snippet(range).arguments() {
            match item.key {
                Key::Name(name, _) => _ = self.alias(&name, item.value, extent),
                _ => self.statements.push(item.value),
            }
        }
    }

    fn begin_block(&mut self) -> Extent {
        self.blocks += 1;
        Extent::Block(self.blocks)
    }

    pub(super) fn end_block(&mut self) {
        self.end(Extent::Block(self.blocks));
        self.blocks = self.blocks.saturating_sub(1);
    }

    /// The first word, and what follows it.
    fn keyword(&self, range: Range<usize>) -> (&str, Range<usize>) {
        let source = self.text[range.clone()].trim_start_matches(['-', '+', ' ', '\n', '\r', '\t']);
        let keyword = source.split(|c: char| c.is_whitespace() || c == '(').next().unwrap_or_default();
        (keyword, range.end - source.len() + keyword.len()..range.end)
    }

    /// Jinja's and Django's.
    pub(super) fn statement(&mut self, range: Range<usize>) {
        let (keyword, rest) = self.keyword(range.clone());
        match keyword {
            "for" => {
                let block = self.begin_block();
                self.each(rest, block);
            }
            "with" => {
                let block = self.begin_block();
                if self.text[range].contains('=') {
                    self.bind(rest, block)
                } else {
                    self.condition(rest, block)
                }
            }
            "endfor" | "endwith" => self.end_block(),
            "set" => self.bind(rest, Extent::Page),
            "macro" => self.begin_macro(rest),
            "endmacro" => self.end_macro(),
            "include" | "extends" | "import" | "from" => self.include(rest),
            "raw" | "verbatim" => self.is_verbatim = true,
            "endraw" | "endverbatim" => self.is_verbatim = false,
            _ => self.read(rest),
        }
    }

    /// Angular's and Svelte's.
    pub(super) fn block(&mut self, range: Range<usize>) {
        let (keyword, rest) = self.keyword(range);
        if matches!(keyword, "let" | "@const") {
            return self.bind(rest, Extent::Block(self.blocks));
        }
        if keyword.starts_with([':', '@']) {
            return self.read(rest);
        }
        let (is_loop, is_each) = (keyword == "for", keyword == "#each");
        let block = self.begin_block();
        match self.text[rest.clone()].find(" as ").map(|at| rest.start + at) {
            _ if is_loop => self.each(rest, block),
            Some(at) if is_each => {
                let key = self.text[at..rest.end].find('(').map_or(rest.end, |length| at + length);
                self.repeat(at + " as ".len()..key, rest.start..at, block);
                self.read(key..rest.end);
            }
            _ => self.condition(rest, block),
        }
    }

    fn include(&mut self, range: Range<usize>) {
        let source = &self.text[range.clone()];
        let Some(name) = source.split(['"', '\'']).nth(1) else { return };
        let block = self.begin_block();
        if let Some((_, given)) = source.split_once(" with ") {
            self.bind(range.end - given.len()..range.end, block);
        }
        let macros = self.include_named(name, range.start);
        self.statements.push(macros.clone());
        self.end_block();
        if let Some((_, alias)) = source.split_once(" as ") {
            self.alias(alias.split_whitespace().next().unwrap_or_default(), macros, Extent::Page);
        }
    }

    fn begin_macro(&mut self, range: Range<usize>) {
        let Expr::Call(signature) = Snippet::new(self.text, range, &[], self.out).expression() else {
            return;
        };
        let Call { callee, arguments, mark, .. } = *signature;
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
        let parameters = Vec::from_iter(arguments.into_iter().map(target));
        self.out.set_parameters(parameters.clone());
        self.macros.push((entered, name, std::mem::take(&mut self.statements)));
        // A parameter hides an alias of its name.
        let block = self.begin_block();
        for parameter in parameters {
            self.alias(&parameter.last_name().unwrap_or_default(), parameter, block);
        }
    }

    pub(super) fn end_macro(&mut self) {
        let Some((entered, name, before)) = self.macros.pop() else { return };
        self.end_block();
        let body = effects(std::mem::replace(&mut self.statements, before));
        let function = Expr::Function(self.out.leave(entered, Some(body)));
        let (value, mark) = (self.alias(&name, function, Extent::Page), self.out.mark(0..0));
        let exported = Item { key: Key::Name(name, mark), value };
        self.statements.push(Expr::Return(Box::new(Expr::Object([exported].into(), mark))));
    }
}
