//! A text with its line index and syntax tree.

use std::{
    cell::RefCell,
    ops::ControlFlow,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use precedent_base::{LineIndex, TextChange};
use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Tree};

use crate::Language;

/// Error recovery can be quadratic on text that is not the language at all.
const PARSE_LIMIT: Duration = Duration::from_secs(10);

/// One version of a file. It is parsed on first use, reusing the tree of the version before it.
#[derive(Clone, Debug)]
pub struct Document {
    language: Option<Language>,
    text: Arc<str>,
    lines: LineIndex,
    tree: OnceLock<Option<Tree>>,
    outdated_tree: Option<Tree>,
}

impl Document {
    pub fn new(language: Option<Language>, text: &str) -> Self {
        let text = without_lone_returns(text);
        Self { language, lines: LineIndex::new(&text), text, tree: OnceLock::new(), outdated_tree: None }
    }

    /// The version after this one.
    pub fn with_text(&self, text: &str) -> Self {
        let mut next = Self::new(self.language, text);
        next.outdated_tree = self.tree.get().unwrap_or(&self.outdated_tree).clone();
        if let Some(tree) = &mut next.outdated_tree {
            let change = TextChange::between(&self.text, &next.text);
            tree.edit(&InputEdit {
                start_byte: change.old.start as usize,
                old_end_byte: change.old.end as usize,
                new_end_byte: change.new_end as usize,
                start_position: point(&self.lines, change.old.start),
                old_end_position: point(&self.lines, change.old.end),
                new_end_position: point(&next.lines, change.new_end),
            });
        }
        next
    }

    pub fn language(&self) -> Option<Language> {
        self.language
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn lines(&self) -> &LineIndex {
        &self.lines
    }

    pub fn line(&self, line: u32) -> &str {
        self.lines.line(&self.text, line)
    }

    pub fn node_text(&self, node: Node<'_>) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// `None` if the file has no grammar, or parsing it took too long.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| parse(self.language?, &self.text, self.outdated_tree.as_ref())).as_ref()
    }
}

/// Tree-sitter ends a line only at `\n`. The swap keeps every offset.
fn without_lone_returns(text: &str) -> Arc<str> {
    let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !text.match_indices('\r').any(|(at, _)| is_lone(at)) {
        return text.into();
    }
    text.char_indices()
        .map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c })
        .collect::<String>()
        .into()
}

fn point(lines: &LineIndex, offset: u32) -> Point {
    let position = lines.position(offset);
    Point::new(position.line as usize, position.column as usize)
}

fn parse(language: Language, text: &str, outdated: Option<&Tree>) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let deadline = Instant::now() + PARSE_LIMIT;
    let mut on_progress = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&language.grammar()).ok()?;
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, outdated, Some(options))
    })
}

#[cfg(test)]
mod tests {
    use super::{Document, Language};

    fn shape(document: &Document) -> String {
        document.tree().unwrap().root_node().to_sexp()
    }

    #[test]
    fn reparsing_equals_a_fresh_parse() {
        let first = Document::new(Some(Language::Python), "x = 'é'\ny = 2\n");
        shape(&first);
        let third = first.with_text("x = 'è'\ny = 2\n").with_text("x = ['è']\nprint(y)\n");
        assert_eq!(shape(&third), shape(&Document::new(Some(Language::Python), third.text())));
    }

    #[test]
    fn a_lone_return_ends_a_line() {
        let document = Document::new(Some(Language::JavaScript), "// a\rlet b = (;\r");
        let statement = document.tree().unwrap().root_node().named_child(1).unwrap();
        assert_eq!(statement.start_position().row, 1);
    }
}
