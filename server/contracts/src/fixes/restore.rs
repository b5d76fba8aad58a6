//! Brings a deleted field back, with its annotations, accessors and constructor lines, and nothing else.

use std::ops::Range;

use api_source::languages::accessed_names;
use precedent_base::{Position, RelPath};
use precedent_syntax::{Document, Language, tree_sitter::Node};
use similar::{Algorithm, DiffTag};

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn means(word: &str, field: &str) -> bool {
    accessed_names(word.into()).iter().any(|name| name == field)
}

/// The words that the old text has and the new one lacks, if the change only removed things.
fn removed_words<'t>(old: &'t str, new: &str) -> Option<Vec<&'t str>> {
    let mut kept = words(new).peekable();
    let removed = words(old).filter(|word| kept.next_if_eq(word).is_none()).collect();
    kept.peek().is_none().then_some(removed)
}

/// `declared` is where the field's name stands in the old text. Both texts end their lines with `\n`.
pub(super) fn restored(
    path: &RelPath,
    old: &str,
    new: &str,
    declared: Position,
    field: &str,
    siblings: &[&str],
) -> Option<String> {
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let document = Document::new(Language::of(path), old);
    let offset = document.lines().offset(old, declared) as usize;
    let declaration = document
        .tree()
        .and_then(|tree| item_around(tree.root_node().descendant_for_byte_range(offset, offset)?, old));
    let needed: Vec<&str> = declaration.iter().flat_map(|node| words(document.node_text(*node))).collect();

    let (mut result, mut is_back) = (String::new(), false);
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let (tag, from, to) = operation.as_tag_tuple();
        let (was, is) = (old_lines[from.clone()].concat(), new_lines[to].concat());
        let removed = removed_words(&was, &is).filter(|_| tag != DiffTag::Equal).unwrap_or_default();
        let holds_declaration = from.contains(&(declared.line as usize)) && !removed.is_empty();
        let is_about_field = holds_declaration || removed.iter().any(|word| means(word, field));
        let is_about_others = removed.iter().any(|word| {
            siblings.iter().any(|sibling| {
                means(word, sibling) && !needed.contains(word) && !words(&is).any(|kept| kept == *word)
            })
        });
        let is_its_import =
            was.contains("import ") && removed.last().is_some_and(|name| needed.contains(name));
        let is_undone = is_its_import || (is_about_field && (!is_about_others || is_one_block(&was)));
        is_back |= is_undone && holds_declaration;
        result += if is_undone { &was } else { &is };
    }
    if is_back {
        return Some(result);
    }
    // The deletion is mixed with other edits, so each piece goes back beside a neighbour that is still there.
    let declaration = declaration?;
    let is_accessor = |member: &Node<'_>| {
        member.child_by_field_name("name").is_some_and(|name| means(document.node_text(name), field))
            && *member != declaration
    };
    let members: Vec<Node<'_>> =
        declaration.parent()?.named_children(&mut declaration.walk()).filter(is_accessor).collect();
    if result.contains(document.node_text(declaration))
        && !document.node_text(declaration).contains(char::is_whitespace)
    {
        return None;
    }
    insert_beside_neighbour(&mut result, old, declaration)?;
    for accessor in members {
        if !result.contains(document.node_text(accessor)) {
            insert_beside_neighbour(&mut result, old, accessor);
        }
    }
    Some(result)
}

/// One line with everything else indented beneath it, as a YAML property is.
fn is_one_block(text: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.next().is_some_and(|first| {
        first.trim_end().ends_with(':') && lines.all(|line| indent(line) > indent(first))
    })
}

/// The list element or the statement that holds a node.
pub(super) fn item_around<'t>(node: Node<'t>, text: &str) -> Option<Node<'t>> {
    let is_comma = |sibling: Option<Node<'_>>| sibling.is_some_and(|sibling| sibling.kind() == ",");
    let owns_its_lines = |range: Range<usize>| {
        let (before, after) = (text[..range.start].rsplit('\n').next(), text[range.end..].split('\n').next());
        before.is_some_and(|text| text.trim().is_empty())
            && after.is_some_and(|text| text.trim().is_empty() || text.trim().starts_with(['#', '/']))
    };
    let is_item = |node: &Node<'t>| {
        is_comma(node.prev_sibling()) || is_comma(node.next_sibling()) || owns_its_lines(node.byte_range())
    };
    let item = std::iter::successors(Some(node), Node::parent).find(is_item)?;
    std::iter::successors(Some(item), |node| {
        node.parent().filter(|parent| parent.byte_range() == item.byte_range() && parent.parent().is_some())
    })
    .last()
}

fn insert_beside_neighbour(text: &mut String, old: &str, item: Node<'_>) -> Option<()> {
    let (previous, next) = (item.prev_named_sibling(), item.next_named_sibling());
    let gap = previous
        .map(|previous| previous.end_byte()..item.start_byte())
        .or(next.map(|next| item.end_byte()..next.start_byte()))?;
    // Of several equal neighbours, the one nearest to where this stood.
    let find = |neighbour: Node<'_>| {
        let source = &old[neighbour.byte_range()];
        text.match_indices(source)
            .map(|(at, _)| at..at + source.len())
            .min_by_key(|found| found.start.abs_diff(neighbour.start_byte()))
    };
    let (source, gap) = (&old[item.byte_range()], &old[gap]);
    let (at, inserted) = match std::iter::successors(previous, Node::prev_named_sibling).find_map(find) {
        Some(found) => (found.end, format!("{gap}{source}")),
        None => (
            std::iter::successors(next, Node::next_named_sibling).find_map(find)?.start,
            format!("{source}{gap}"),
        ),
    };
    text.insert_str(at, &inserted);
    Some(())
}
