//! Reads the expressions inside templates. Every template language writes paths and calls alike, so
//! one tolerant reader finds those and passes over the operators between them.

use std::ops::Range;

use api_model::Name;

use super::builder::Builder;
use crate::summary::{Call, Expr, Item, Key};

const MAX_DEPTH: u32 = 32;
const OPERATOR_WORDS: &[&str] = &[
    "and", "or", "not", "in", "is", "if", "else", "typeof", "new", "eq", "ne", "gt", "lt", "ge", "le",
    "empty", "only",
];

pub(super) struct Snippet<'a> {
    text: &'a str,
    at: usize,
    end: usize,
    out: &'a mut Builder,
}

impl<'a> Snippet<'a> {
    pub(super) fn new(text: &'a str, range: Range<usize>, out: &'a mut Builder) -> Self {
        Self { text, at: range.start, end: range.end.max(range.start), out }
    }

    pub(super) fn expression(mut self) -> Expr {
        let mut values = Vec::new();
        while self.peek().is_some() {
            values.push(self.until_separator(0));
            self.advance();
        }
        either(values)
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
            match self.operand(next, depth) {
                Some(operand) => values.push(self.path(operand, depth)),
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
            return is_value.then_some(Expr::Name(word, mark));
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
            '{' => Some(Expr::Object(self.items(depth + 1), self.out.mark(self.at..self.at))),
            _ if is_wrapped || next == '(' || next == '[' => {
                Some(either(self.items(depth + 1).into_iter().map(|item| item.value).collect()))
            }
            _ => None,
        }
    }

    fn path(&mut self, mut value: Expr, depth: u32) -> Expr {
        for _ in depth..MAX_DEPTH {
            if self.eat(".") || self.eat("?.") || self.eat("!.") {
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
                value = Expr::Call(Box::new(Call { callee: value, arguments: self.items(depth + 1), mark }));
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
                Some((name, mark)) if !self.rest().starts_with("==") && (self.eat("=") || self.eat(":")) => {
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
