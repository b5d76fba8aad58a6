//! Reads the expressions inside templates. Every template language writes paths and calls alike, so
//! one tolerant reader finds those and passes over the operators between them.

use std::ops::Range;

use api_model::{Mark, Name};

use super::{attributes::ROW_NAMES, page::Alias};
use crate::{
    lower::builder::Builder,
    summary::{Call, Expr, Function, FunctionKind, Item, Key},
};

const MAX_DEPTH: u32 = 32;
const OPERATOR_WORDS: &[&str] = &[
    "and", "or", "not", "in", "is", "if", "else", "typeof", "new", "eq", "ne", "gt", "lt", "ge", "le",
    "empty", "only",
];

pub(super) struct Snippet<'a> {
    text: &'a str,
    at: usize,
    end: usize,
    aliases: &'a [Alias],
    /// Those of the functions that the reader is inside. They hide aliases.
    parameters: Vec<Name>,
    out: &'a mut Builder,
}

impl<'a> Snippet<'a> {
    pub(super) fn new(
        text: &'a str,
        range: Range<usize>,
        aliases: &'a [Alias],
        out: &'a mut Builder,
    ) -> Self {
        Self { text, at: range.start, end: range.end.max(range.start), aliases, parameters: Vec::new(), out }
    }

    pub(super) fn expression(mut self) -> Expr {
        self.sequence()
    }

    /// What is run for an event: a function, or code that sees the event as `$event`.
    pub(super) fn listener(mut self) -> Expr {
        if !self.rest().contains("$event") {
            return self.sequence();
        }
        let event = Expr::Name("$event".into(), self.out.mark(self.at..self.at));
        self.function(vec![event], Self::sequence)
    }

    fn sequence(&mut self) -> Expr {
        let mut values = Vec::new();
        while self.peek().is_some() {
            values.push(self.until_separator(0));
            self.advance();
        }
        either(values)
    }

    fn function(&mut self, parameters: Vec<Expr>, body: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let mark = self.out.mark(self.at..self.at);
        let entered = self.out.enter(Function {
            kind: FunctionKind::Lambda,
            mark,
            extent: mark,
            ..Function::default()
        });
        self.out.set_parameters(parameters);
        let outer = self.parameters.len();
        self.parameters.extend(&self.out.current().locals);
        let body = Expr::Return(Box::new(body(self)));
        self.parameters.truncate(outer);
        Expr::Function(self.out.leave(entered, Some(body)))
    }

    /// `item => ...` or `(item, index) => ...`.
    fn arrow_function(&mut self, depth: u32) -> Option<Expr> {
        let rest = self.rest();
        let is_head = |c: char| {
            c.is_alphanumeric() || "_$".contains(c) || (rest.starts_with('(') && "(){}:, ".contains(c))
        };
        let head = &rest[..rest.find(|c| !is_head(c))?];
        if head.is_empty()
            || head.matches('(').count() > 1
            || depth >= MAX_DEPTH
            || !rest[head.len()..].trim_start().starts_with("=>")
        {
            return None;
        }
        let written = self.at + usize::from(head.starts_with('('))..self.at + head.len();
        let target = |item: Item| {
            if let Key::Name(name, mark) = item.key { Expr::Name(name, mark) } else { item.value }
        };
        let parameters =
            Snippet::new(self.text, written, &[], self.out).arguments().into_iter().map(target).collect();
        self.at += rest.find("=>")? + "=>".len();
        Some(self.function(parameters, |this| this.until_separator(depth + 1)))
    }

    /// A name means the latest alias of it.
    fn variable(&mut self, name: Name, mark: Mark) -> Expr {
        let alias = self
            .aliases
            .iter()
            .rfind(|alias| alias.written == name)
            .filter(|_| !self.parameters.contains(&name));
        let Some(alias) = alias else { return Expr::Name(name, mark) };
        if !alias.is_scope {
            return Expr::Name(alias.local, mark);
        }
        let key =
            self.rest().strip_prefix('.').and_then(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
        match key.filter(|key| ROW_NAMES.contains(key)) {
            Some(key) => {
                self.at += 1 + key.len();
                Expr::Name(alias.local, mark)
            }
            None => Expr::Name(name, mark),
        }
    }

    /// `a, b=c` as a call's arguments are written.
    pub(super) fn arguments(mut self) -> Box<[Item]> {
        self.items(0)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    fn peek(&mut self) -> Option<char> {
        self.at = self.end - self.rest().trim_start().len();
        self.rest().chars().next()
    }

    fn advance(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn word(&mut self) -> Option<(Name, u32)> {
        let rest = self.rest();
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(rest.len());
        self.at += length;
        (length > 0).then(|| (rest[..length].into(), self.out.mark(self.at - length..self.at)))
    }

    fn until_separator(&mut self, depth: u32) -> Expr {
        let mut values = Vec::new();
        while let Some(next) = self.peek().filter(|next| !",;)]}".contains(*next)) {
            if self.eat("||") {
                continue;
            }
            if let Some(operator) = ["===", "!==", "==", "!="].into_iter().find(|operator| self.eat(operator))
            {
                let right = self
                    .peek()
                    .and_then(|next| self.operand(next, depth))
                    .map(|right| self.path(right, depth));
                let parts = Box::new([values.pop().unwrap_or_default(), right.unwrap_or_default()]);
                values.push(Expr::Compare(parts, operator.starts_with('='), self.out.mark(self.at..self.at)));
                continue;
            }
            if self.eat("|") {
                // A filter gives back what it was given, as far as fields go.
                self.peek();
                self.word();
                if self.eat("(") {
                    values.push(Expr::Effects(
                        self.items(depth + 1).into_iter().map(|item| item.value).collect(),
                    ));
                }
                continue;
            }
            if let Some(function) = self.arrow_function(depth) {
                values.push(function);
                continue;
            }
            match self.operand(next, depth) {
                Some(operand) => {
                    let path = self.path(operand, depth);
                    let is_assigned = self.peek() == Some('=')
                        && !self.rest().starts_with("==")
                        && depth == 0
                        && self.eat("=");
                    values.push(if is_assigned {
                        Expr::assign(path, self.until_separator(depth + 1))
                    } else {
                        path
                    });
                }
                None => continue,
            }
        }
        either(values)
    }

    fn operand(&mut self, next: char, depth: u32) -> Option<Expr> {
        // Thymeleaf and JSP wrap an expression in `${...}`, `*{...}` or `@{...}`.
        let is_wrapped = "$*@#".contains(next) && self.rest()[1..].starts_with('{');
        if !is_wrapped && let Some((word, mark)) = self.word() {
            let is_value = !OPERATOR_WORDS.contains(&word.as_str()) && !next.is_ascii_digit();
            return is_value.then(|| self.variable(word, mark));
        }
        self.at += next.len_utf8() + usize::from(is_wrapped);
        match next {
            '"' | '\'' => {
                let length = self.rest().find(next).unwrap_or(self.rest().len());
                let text = Expr::Text(self.rest()[..length].into(), self.out.mark(self.at..self.at + length));
                self.at += length;
                self.advance();
                Some(text)
            }
            _ if depth >= MAX_DEPTH => None,
            '`' => Some(self.template_string(depth)),
            '{' => {
                let entry = |item: Item| match item {
                    Item { key: Key::None, value: Expr::Name(name, mark) } => Item {
                        key: Key::Name(name.split('#').next().unwrap_or_default().into(), mark),
                        ..item
                    },
                    Item { key: Key::None, value } => Item { key: Key::Spread, value },
                    item => item,
                };
                Some(Expr::Object(
                    self.items(depth + 1).into_iter().map(entry).collect(),
                    self.out.mark(self.at..self.at),
                ))
            }
            _ if is_wrapped || next == '(' || next == '[' => {
                Some(either(self.items(depth + 1).into_iter().map(|item| item.value).collect()))
            }
            _ => None,
        }
    }

    /// Reads through the closing backtick.
    fn template_string(&mut self, depth: u32) -> Expr {
        let mut pieces = Vec::new();
        loop {
            let rest = self.rest();
            let end = rest.find('`').unwrap_or(rest.len());
            let length = rest[..end].find("${").unwrap_or(end);
            pieces.push(Expr::Text(rest[..length].into(), self.out.mark(self.at..self.at + length)));
            self.at += length;
            if !self.eat("${") {
                self.advance();
                return Expr::Join(pieces.into(), self.out.mark(self.at..self.at));
            }
            pieces.push(either(self.items(depth + 1).into_iter().map(|item| item.value).collect()));
        }
    }

    fn path(&mut self, mut value: Expr, depth: u32) -> Expr {
        for _ in depth..MAX_DEPTH {
            if self.rest().starts_with("?.") && self.eat("?") {
                value = Expr::Either([value, Expr::Null].into());
            }
            if self.eat(".") || self.eat("!.") {
                if let Some((name, mark)) = self.word() {
                    value = Expr::Member(Box::new(value), name, mark);
                }
            } else if self.eat("[") {
                let start = self.at;
                let key = either(self.items(depth + 1).into_iter().map(|item| item.value).collect());
                let mark = if let Expr::Text(_, mark) = key { mark } else { self.out.mark(start..self.at) };
                value = Expr::Index(Box::new([value, key]), mark);
            } else if self.eat("(") {
                let mark = self.out.mark(self.at..self.at);
                value = Expr::Call(Box::new(Call {
                    callee: value,
                    arguments: self.items(depth + 1),
                    ty: None,
                    mark,
                }));
            } else {
                break;
            }
        }
        value
    }

    /// Reads through the closing bracket.
    fn items(&mut self, depth: u32) -> Box<[Item]> {
        let mut items = Vec::new();
        while let Some(next) = self.peek() {
            if ",;)]}".contains(next) {
                self.advance();
                if ",;".contains(next) { continue } else { break }
            }
            let start = self.at;
            let name = self.word().filter(|_| self.peek().is_some());
            let key = match name {
                Some((name, mark))
                    if !self.rest().starts_with("==")
                        && !self.rest().starts_with("=>")
                        && (self.eat("=") || self.eat(":")) =>
                {
                    Key::Name(name, mark)
                }
                _ => {
                    self.at = start;
                    Key::None
                }
            };
            items.push(Item { key, value: self.until_separator(depth) });
        }
        items.into()
    }
}

fn either(mut values: Vec<Expr>) -> Expr {
    if values.len() == 1 { values.remove(0) } else { Expr::Either(values.into()) }
}
