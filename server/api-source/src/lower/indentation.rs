//! Python's rules of indentation, which its grammar does not enforce.

use precedent_syntax::FlatNode;

/// The first statement that does not line up with those beside it, or the first header with nothing beneath it.
/// The grammar moves such code into another block without complaint, which would read as a removal.
pub(super) fn first_error<'t>(root: FlatNode<'t>, text: &str) -> Option<FlatNode<'t>> {
    let is_sequence =
        |node: &FlatNode<'_>| matches!(node.kind(), "module" | "block" | "decorated_definition");
    root.descendants().filter(is_sequence).find_map(|sequence| {
        let mut statements = sequence.children().peekable();
        if statements.peek().is_none() && sequence.kind() == "block" {
            return sequence.parent();
        }
        let mut indented =
            statements.filter_map(|statement| Some((indentation(statement, text)?, statement)));
        let expected = if sequence.kind() == "module" { 0 } else { indented.next()?.0 };
        indented.find(|(width, _)| *width != expected).map(|(_, statement)| statement)
    })
}

/// `None` unless the node starts a line of its own. Tabs count as they do in Python.
fn indentation(node: FlatNode<'_>, text: &str) -> Option<usize> {
    let before = &text[..node.span().start as usize];
    let earlier = before.trim_end_matches([' ', '\t']);
    let starts_line = earlier.is_empty() || earlier.ends_with(['\n', '\r', '\u{c}']);
    let is_continued = earlier.trim_end_matches(['\n', '\r']).ends_with('\\');
    let widen = |width: usize, blank: u8| if blank == b'\t' { width / 8 * 8 + 8 } else { width + 1 };
    (starts_line && !is_continued).then(|| before[earlier.len()..].bytes().fold(0, widen))
}
