//! From a trace's frames to statements in the student's files.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use precedent_base::{RelPath, Span};
use precedent_runner::observed::Point;
use precedent_syntax::Document;

use super::Sources;
use crate::{
    Failure, Frame,
    analysis::{Analysis, Hit, file_hits},
    node::Node,
    notebook,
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
        Self::new(path, sources.read(path)?)
    }

    pub(super) fn new(path: &RelPath, document: Document) -> Option<Rc<Self>> {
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
        self.hits
            .get_or_init(|| [Analysis::of(&self.document), file_hits(&self.path, &self.document)].concat())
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

    /// The outermost loop around it that does not just go through a collection.
    pub(super) fn enclosing_while(&self) -> Option<Self> {
        let node = self.node()?;
        let outermost =
            [node].into_iter().chain(node.enclosing()).filter(|outer| outer.is_open_ended()).last();
        Some(self.source.place_at(outermost?.head()))
    }

    /// Such as "line 4", or in a notebook "cell 2, line 1".
    pub(crate) fn line_name(&self) -> String {
        match notebook::cell_at(&self.source.document, self.line) {
            Some(cell) => format!("cell {}, line {}", cell.number, self.line - cell.first_line + 1),
            None => format!("line {}", self.line + 1),
        }
    }

    pub(super) fn is_at(&self, other: &Self) -> bool {
        (&self.source.path, self.statement) == (&other.source.path, other.statement)
    }
}

/// Finds places, and reads each file once.
pub(super) struct Atlas<'s> {
    pub sources: &'s dyn Sources,
    read: RefCell<BTreeMap<String, Option<Rc<Source>>>>,
}

impl<'s> Atlas<'s> {
    pub(super) fn new(sources: &'s dyn Sources) -> Self {
        Self { sources, read: RefCell::default() }
    }

    /// The student's own frames, innermost first.
    pub(super) fn of_frames(&self, failure: &Failure) -> Vec<Place> {
        let mut frames: Vec<&Frame> = Vec::new();
        for frame in failure.frames.iter().rev().filter(|frame| !frame.is_library()) {
            if frames.len() < 8 && !frames.contains(&frame) {
                frames.push(frame);
            }
        }
        frames.into_iter().filter_map(|frame| self.of_frame(frame)).collect()
    }

    pub(super) fn of_point(&self, point: &Point) -> Option<Place> {
        self.of_frame(&Frame::new(&point.file, point.line, "")).filter(|it| !it.is_stale && !it.is_whole_file)
    }

    fn of_frame(&self, frame: &Frame) -> Option<Place> {
        // IPython names a cell by when it ran, so only the editor knows which one it is.
        let is_ipython = frame.path.starts_with("Cell In") || frame.path.starts_with("<ipython-input");
        let (file, cell) = match (frame.path.rsplit_once(", cell "), self.sources.failed_cell()) {
            (_, Some((path, number))) if is_ipython => (path.to_string(), Some(number)),
            (Some((file, number)), _) => (file.to_owned(), number.parse().ok()),
            _ => (frame.path.clone(), None),
        };
        let read = |file: &String| Source::read(&find_file(file, self.sources)?, self.sources);
        let source = self.read.borrow_mut().entry(file).or_insert_with_key(read).clone()?;
        let cell = notebook::cells(&source.document).into_iter().find(|it| Some(it.number) == cell);
        Some(place(source, &Frame { line: frame.line + cell.map_or(0, |it| it.first_line), ..frame.clone() }))
    }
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
        let is_header =
            |node: Node<'_>| node.is_function() || node.is_any(&["class_declaration", "field_declaration"]);
        // In `int f() { return x; }` the statement is not the first thing on its line.
        let inner = tokens.map(Node::statement).find(|other| is_header(first) && !is_header(*other));
        Some(inner.unwrap_or(first).head())
    });
    Place { line, statement: statement.unwrap_or(span), is_whole_file: frame.line == 0, is_stale, source }
}
