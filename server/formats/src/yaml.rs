//! YAML, with anchors, merge keys and duplicate keys.

use std::collections::{HashMap, HashSet};

use precedent_base::Span;
use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::{Entry, Node, SyntaxError, Value};

const MAX_DEPTH: usize = 256;
/// Counted with aliases expanded, since a few lines of them can stand for billions of values.
const MAX_VALUES: usize = 2_000_000;
/// Behind an alias, a long text counts as one value for each piece of this size.
const BYTES_PER_VALUE: usize = 64;

/// A value with the size and depth that it has once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    values: usize,
    depth: usize,
}

struct OpenCollection {
    start: u32,
    anchor: usize,
    children: Vec<Measured>,
}

/// Each document of the text.
pub fn parse_yaml(text: &str) -> Result<Vec<Node>, SyntaxError> {
    // The parser counts characters.
    let starts: Vec<u32> =
        if text.is_ascii() { Vec::new() } else { text.char_indices().map(|c| c.0 as u32).collect() };
    let offset = |index: usize| match starts.get(index) {
        Some(&start) => start,
        None if starts.is_empty() => index.min(text.len()) as u32,
        None => text.len() as u32,
    };
    let (mut documents, mut open, mut anchors) = (Vec::new(), Vec::<OpenCollection>::new(), HashMap::new());
    let mut total = 0;
    for event in Parser::new_from_str(text) {
        let (event, place) = event.map_err(|error| SyntaxError {
            offset: offset(error.marker().index()),
            message: error.info().to_owned(),
        })?;
        let span = Span { start: offset(place.start.index()), end: offset(place.end.index()) };
        let refuse = |message: String| Err(SyntaxError { offset: span.start, message });
        let (finished, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) if open.len() < MAX_DEPTH => {
                open.push(OpenCollection { start: span.start, anchor, children: Vec::new() });
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => return refuse(too_deep()),
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(collection) = open.pop() else { continue };
                let anchor = collection.anchor;
                (collection.close(event == Event::MappingEnd), anchor)
            }
            Event::Scalar(scalar, style, anchor, _) => {
                let node = Node {
                    span,
                    value: Value::Scalar(scalar.as_ref().into()),
                    is_quoted: style != ScalarStyle::Plain,
                };
                (Measured { node, values: 1 + scalar.len() / BYTES_PER_VALUE, depth: 0 }, anchor)
            }
            Event::Alias(anchor) => {
                let Some(target): Option<&Measured> = anchors.get(&anchor) else {
                    return refuse("this alias lies inside its own anchor".to_owned());
                };
                total += target.values;
                (target.clone(), 0)
            }
            _ => continue,
        };
        total += 1;
        if total > MAX_VALUES {
            return refuse(format!("with its aliases it holds more than {MAX_VALUES} values"));
        }
        if finished.depth > MAX_DEPTH {
            return refuse(too_deep());
        }
        if anchor > 0 {
            anchors.insert(anchor, finished.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None => documents.push(finished.node),
        }
    }
    Ok(documents)
}

fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} levels deep")
}

impl OpenCollection {
    fn close(self, is_map: bool) -> Measured {
        let values = 1 + self.children.iter().map(|child| child.values).sum::<usize>();
        let depth = 1 + self.children.iter().map(|child| child.depth).max().unwrap_or(0);
        let end = self.children.iter().map(|child| child.node.span.end).fold(self.start, u32::max);
        let nodes = self.children.into_iter().map(|child| child.node);
        let value = if is_map { Value::Map(entries(nodes).into()) } else { Value::List(nodes.collect()) };
        Measured {
            node: Node { span: Span { start: self.start, end }, value, is_quoted: false },
            values,
            depth,
        }
    }
}

fn entries(mut keys_and_values: impl Iterator<Item = Node>) -> Vec<Entry> {
    let (mut own, mut merged) = (Vec::new(), Vec::new());
    while let (Some(key), Some(node)) = (keys_and_values.next(), keys_and_values.next()) {
        match key.value {
            Value::Scalar(name) if &*name == "<<" => {
                merged.extend(node.items().iter().chain([&node]).flat_map(Node::entries).cloned());
            }
            Value::Scalar(name) => own.push(Entry { key: name, key_span: key.span, node }),
            _ => {}
        }
    }
    if !merged.is_empty() {
        let mut held: HashSet<_> = own.iter().map(|entry| entry.key.clone()).collect();
        own.extend(merged.into_iter().filter(|entry| held.insert(entry.key.clone())));
    }
    own
}

#[cfg(test)]
mod tests {
    use super::parse_yaml;

    #[test]
    fn own_keys_beat_merged_ones_and_spans_count_bytes() {
        let text = "é: &base {a: 1, b: 2}\nuse:\n  <<: *base\n  b: 3\n";
        let documents = parse_yaml(text).unwrap();
        let merged = documents[0].get("use").unwrap();
        assert_eq!((merged.text_of("a"), merged.text_of("b")), (Some("1"), Some("3")));
        assert_eq!(&text[documents[0].entries()[1].key_span.bytes()], "use");
    }

    #[test]
    fn only_quotes_make_a_scalar_quoted() {
        let text = "- [1   , '1', null   , \"null\"]\n- 1    # one\n-\n\n\n- &a 1\n- *a\n";
        let top = &parse_yaml(text).unwrap()[0];
        let scalars = top.items()[0].items().iter().chain(&top.items()[1..]);
        let quoted = Vec::from_iter(scalars.map(|node| node.is_quoted));
        assert_eq!(quoted, [false, true, false, true, false, false, false, false]);
    }

    #[test]
    fn an_alias_bomb_is_refused() {
        let levels = (1..30).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        let error = parse_yaml(&format!("k0: &a0 x\n{}", levels.collect::<String>())).unwrap_err();
        assert!(error.message.contains("more than 2000000 values"));
    }
}
