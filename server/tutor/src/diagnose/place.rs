//! From a trace's frames to statements in the student's files.

use std::{cell::OnceCell, rc::Rc};

use precedent_base::{RelPath, Span};
use precedent_syntax::Document;

use super::Sources;
use crate::{
    Failure, Frame,
    analysis::{Analysis, Hit},
    node::Node,
    syntax::Syntax,
};

pub(crate) struct Source {
    pub path: RelPath,
    pub document: Document,
    syntax: Syntax,
    hits: OnceCell<Vec<Hit>>,
}

impl Source {
    pub(crate) fn read(path: &RelPath, sources: &dyn Sources) -> Option<Rc<Self>> {
        let document = sources.read(path)?;
        Some(Rc::new(Self {
            path: path.clone(),
            syntax: Syntax::of(&document)?,
            document,
            hits: OnceCell::new(),
        }))
    }

    pub(crate) fn root(&self) -> Node<'_> {
        self.syntax.root()
    }

    pub(crate) fn hits(&self) -> &[Hit] {
        self.hits.get_or_init(|| Analysis::of(&self.document))
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants().filter(|node| node.is_function())
    }

    pub(crate) fn place_at(self: &Rc<Self>, statement: Span) -> Place {
        let line = self.document.lines().position(statement.start).line;
        Place { source: self.clone(), line, statement, is_whole_file: false, is_stale: false }
    }

    pub(super) fn place_of(self: &Rc<Self>, hit: &Hit) -> Place {
        Place { line: self.document.lines().position(hit.span.start).line, ..self.place_at(hit.statement) }
    }
}

#[derive(Clone)]
pub(crate) struct Place {
    pub source: Rc<Source>,
    /// From 0.
    pub line: u32,
    /// Without nested statements.
    pub statement: Span,
    /// A wrong output points at no line.
    pub is_whole_file: bool,
    /// The file has changed since the trace was printed, and the failing line is gone.
    pub is_stale: bool,
}

impl Place {
    pub(crate) fn text(&self) -> &str {
        &self.source.document.text()[self.statement.bytes()]
    }

    pub(super) fn line_span(&self) -> Span {
        self.source.document.lines().line_span(self.source.document.text(), self.line)
    }

    pub(crate) fn node(&self) -> Option<Node<'_>> {
        let holds = |node: Node<'_>| node.span().contains(self.statement);
        let innermost = self.source.root().walk(holds).filter(|&node| holds(node)).last();
        innermost.filter(|_| !self.is_whole_file).map(Node::statement)
    }

    pub(crate) fn function(&self) -> Option<Node<'_>> {
        let node = self.node()?;
        [node].into_iter().chain(node.ancestors()).find(|outer| outer.is_function())
    }

    pub(super) fn function_span(&self) -> Option<Span> {
        self.function().map(Node::span)
    }

    pub(super) fn is_in_test(&self) -> bool {
        let name = self.source.path.stem();
        name.starts_with("test")
            || name.starts_with("Test")
            || ["_test", "Test", "Tests"].iter().any(|end| name.ends_with(end))
    }

    pub(super) fn enclosing_while(&self) -> Option<Self> {
        let node = self.node()?;
        let is_open_ended =
            |outer: &Node<'_>| outer.is_loop() && outer.field("right").or(outer.field("value")).is_none();
        Some(
            self.source
                .place_at([node].into_iter().chain(node.enclosing()).filter(is_open_ended).last()?.head()),
        )
    }
}

/// The student's own frames, innermost first.
pub(super) fn of_frames(failure: &Failure, sources: &dyn Sources) -> Vec<Place> {
    let mut frames: Vec<&Frame> = Vec::new();
    for frame in failure.frames.iter().rev().filter(|frame| !frame.is_library()) {
        if frames.len() < 8 && !frames.contains(&frame) {
            frames.push(frame);
        }
    }
    let mut places: Vec<Place> = Vec::new();
    for frame in frames {
        let Some(path) = find_file(&frame.path, sources) else { continue };
        let known = places.iter().find(|place| place.source.path == path).map(|place| place.source.clone());
        places.extend(known.or_else(|| Source::read(&path, sources)).map(|source| place(source, frame)));
    }
    places
}

/// A trace from Java or from another machine names a file only by the end of its path.
pub(super) fn find_file(path: &str, sources: &dyn Sources) -> Option<RelPath> {
    if !path.contains('.') || path.starts_with('<') {
        return None;
    }
    sources.locate(path).or_else(|| {
        let shared = |file: &RelPath| {
            file.as_str().rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let longest = sources.files().iter().map(shared).max().filter(|&parts| parts > 0)?;
        let mut equals = sources.files().iter().filter(|file| shared(file) == longest);
        // Between two files that fit equally well, either would be a guess.
        equals.next().filter(|_| equals.next().is_none()).cloned()
    })
}

fn place(source: Rc<Source>, frame: &Frame) -> Place {
    let (document, told) = (&source.document, frame.line.saturating_sub(1));
    let count = document.lines().count();
    // Colour codes, code pages and terminals all disturb what is not plain ASCII.
    let plain = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let line = match frame.source.as_deref().map(plain) {
        Some(wanted) => (0..count)
            .filter(|&line| plain(document.line(line)) == wanted)
            .min_by_key(|line| line.abs_diff(told)),
        None => (told < count).then_some(told),
    };
    let (is_stale, line) = (line.is_none(), line.unwrap_or(told));
    let span = document.lines().line_span(document.text(), line);
    let statement = Some(source.root()).filter(|root| !root.has_error()).and_then(|root| {
        let on_line = root.walk(|node| node.start() <= span.end && span.start <= node.end());
        let mut tokens =
            on_line.filter(|node| node.size() == 1 && span.contains(node.span()) && !node.is_comment());
        let first = tokens.next()?.statement();
        // In `int f() { return x; }` the statement is not the first thing on its line.
        let inner = tokens.map(Node::statement).find(|other| *other != first && first.is_function());
        Some(inner.unwrap_or(first).head())
    });
    Place { line, statement: statement.unwrap_or(span), is_whole_file: frame.line == 0, is_stale, source }
}
