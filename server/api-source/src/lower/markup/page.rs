//! A template under construction: its statements, and the aliases that are in scope.

use std::ops::Range;

use api_model::{Mark, Name};

use super::{
    CONTEXT, INCLUDE, Markup, Node,
    islands::{Island, Kind},
    snippet::Snippet,
};
use crate::{
    lower::builder::{Builder, Entered, effects},
    summary::{Expr, Function, FunctionIndex, FunctionKind, Item, Key},
};

/// Each `include` copies the aliases, so it takes only this many of the latest.
const MAX_PASSED_ALIASES: usize = 64;

/// Each name is looked up among them, so past this many the oldest is forgotten.
const MAX_ALIASES: usize = 512;

/// What ends an alias.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// The element or the block at this depth.
    Element(usize),
    Block(usize),
    Page,
}

/// Each has a local of its own, so that two loops over `item` are two variables.
pub(super) struct Alias {
    pub(super) written: Name,
    pub(super) local: Name,
    /// It is a slot's scope, whose `row` or `item` is `local`.
    pub(super) is_scope: bool,
    extent: Extent,
}

pub(super) struct Page<'a> {
    pub(super) markup: &'a Markup<'a>,
    pub(super) text: &'a str,
    pub(super) out: &'a mut Builder,
    pub(super) statements: Vec<Expr>,
    pub(super) aliases: Vec<Alias>,
    pub(super) elements: usize,
    pub(super) blocks: usize,
    /// Inside `{% raw %}`, which the server passes on to the browser.
    pub(super) is_verbatim: bool,
    /// Each open macro, with its name and the statements before it.
    pub(super) macros: Vec<(Entered, Name, Vec<Expr>)>,
}

impl<'a> Page<'a> {
    pub(super) fn lower(markup: &'a Markup<'a>, out: &'a mut Builder) -> FunctionIndex {
        let mark = out.mark(markup.start..markup.start);
        let entered =
            out.enter(Function { kind: FunctionKind::Template, mark, extent: mark, ..Function::default() });
        out.set_parameters(vec![Expr::Name(CONTEXT.into(), mark)]);
        let (statements, aliases, macros) = Default::default();
        let mut page = Self {
            markup,
            text: markup.text,
            out,
            statements,
            aliases,
            elements: 0,
            blocks: 0,
            is_verbatim: false,
            macros,
        };
        page.nodes(&markup.nodes);
        while !page.macros.is_empty() {
            page.end_macro();
        }
        page.out.leave(entered, Some(effects(page.statements)))
    }

    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Island(island) => self.island(island),
                Node::Element(element) => {
                    self.elements += 1;
                    self.start_tag(element);
                    self.nodes(&element.children);
                    self.end(Extent::Element(self.elements));
                    self.elements -= 1;
                }
            }
        }
    }

    pub(super) fn island(&mut self, island: &Island) {
        let (first, inside) = (self.out.marks.len() as Mark, island.inside.clone());
        match island.kind {
            Kind::Value | Kind::Expression => self.read(inside),
            Kind::Statement => self.statement(inside),
            Kind::Block => self.block(inside),
            Kind::BlockEnd => self.end_block(),
            Kind::Comment => {}
        }
        if island.kind == Kind::Expression || (self.markup.is_served && !self.is_verbatim) {
            self.filled_by_server(first);
        }
    }

    pub(super) fn filled_by_server(&mut self, first: Mark) {
        let end = self.out.marks.len() as Mark;
        match self.out.code.server_marks.last_mut() {
            Some(last) if last.end == first => last.end = end,
            _ => self.out.code.server_marks.push(first..end),
        }
    }

    pub(super) fn end(&mut self, extent: Extent) {
        self.aliases.retain(|alias| alias.extent != extent);
    }

    pub(super) fn snippet(&mut self, range: Range<usize>) -> Snippet<'_> {
        Snippet::new(self.text, range, &self.aliases, self.out)
    }

    pub(super) fn value(&mut self, range: Range<usize>) -> Expr {
        self.snippet(range).expression()
    }

    pub(super) fn read(&mut self, range: Range<usize>) {
        let value = self.value(range);
        self.statements.push(value);
    }

    /// Gives the local that now holds the value.
    pub(super) fn alias(&mut self, written: &str, value: Expr, extent: Extent) -> Expr {
        let (written, count) = (Name::from(written.trim()), self.out.current().locals.len());
        let local = format!("{written}#{count}").into();
        let target = Expr::Name(local, self.out.current().mark);
        self.out.declare(&target);
        self.statements.push(Expr::assign(target.clone(), value));
        if extent == Extent::Page {
            self.aliases.retain(|earlier| (earlier.written, earlier.extent) != (written, extent));
        }
        self.aliases.push(Alias { written, local, is_scope: false, extent });
        if self.aliases.len() > MAX_ALIASES {
            self.aliases.remove(0);
        }
        target
    }

    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Expr>,
        at: Range<usize>,
    ) -> Expr {
        let mark = self.out.mark(at);
        Expr::call(Expr::Name(name.into(), mark), arguments, mark)
    }

    /// The included template sees this one's context and aliases, and this one sees its macros.
    pub(super) fn include_named(&mut self, name: &str, at: usize) -> Expr {
        let mark = self.out.mark(at..at);
        let visible = &self.aliases[self.aliases.len().saturating_sub(MAX_PASSED_ALIASES)..];
        let entry = |alias: &Alias| Item {
            key: Key::Name(alias.written, mark),
            value: Expr::Name(alias.local, mark),
        };
        let aliases = Expr::Object(visible.iter().map(entry).collect(), mark);
        self.builtin(INCLUDE, [Expr::Text(name.into(), mark), aliases], at..at)
    }
}
