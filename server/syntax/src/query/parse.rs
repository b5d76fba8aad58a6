//! Reading a query's text.

use std::sync::OnceLock;

use super::{Argument, NodeShape, Pattern, Predicate, Shape, Term, TextTest, Wanted};

type Result<T> = std::result::Result<T, String>;

struct Parser<'s> {
    grammar: &'s tree_sitter::Language,
    rest: &'s str,
    capture_names: Vec<String>,
    /// Those of the current pattern.
    predicates: Vec<Predicate>,
}

/// The names of the captures, and the patterns.
pub(super) fn patterns(grammar: &tree_sitter::Language, source: &str) -> Result<(Vec<String>, Vec<Pattern>)> {
    let mut parser = Parser { grammar, rest: source, capture_names: Vec::new(), predicates: Vec::new() };
    let mut patterns = Vec::new();
    while !parser.skip_blanks().is_empty() {
        let start = source.len() - parser.rest.len();
        let pattern = parser.pattern(start).map_err(|cause| {
            format!("{cause}, in the pattern `{}`", source[start..].lines().next().unwrap_or_default())
        });
        patterns.push(pattern?);
    }
    Ok((parser.capture_names, patterns))
}

impl<'s> Parser<'s> {
    fn pattern(&mut self, start: usize) -> Result<Pattern> {
        let root = self.term()?;
        let (mut predicates, mut tests) = (Vec::new(), Vec::new());
        for mut predicate in std::mem::take(&mut self.predicates) {
            let name = predicate.name.trim_start_matches("not-");
            let is_negated = name != predicate.name;
            let (capture, wanted) = match (name, &predicate.arguments[..]) {
                ("eq?" | "any-of?", [Argument::Capture(capture), _, ..]) => {
                    (*capture, Wanted::OneOf(predicate.arguments.split_off(1)))
                }
                ("match?", [Argument::Capture(capture), Argument::Text(regex)]) => {
                    (*capture, Wanted::Regex(regex.clone(), OnceLock::new()))
                }
                _ => {
                    predicates.push(predicate);
                    continue;
                }
            };
            tests.push(TextTest { capture, wanted, is_negated });
        }
        Ok(Pattern { start, predicates, root, tests })
    }

    fn term(&mut self) -> Result<Term> {
        let mut term = if self.take("[") {
            let mut terms = Vec::new();
            while !self.take("]") {
                terms.push(self.term()?);
            }
            let has_captures = terms.iter().any(|term| term.has_captures);
            Term { shape: Shape::OneOf(terms), has_captures, ..Term::default() }
        } else if self.skip_blanks().starts_with('"') {
            let token = self.string()?;
            let kind = Some(self.kind(&token, false)?);
            Term { shape: Shape::Node(NodeShape { kind, ..NodeShape::default() }), ..Term::default() }
        } else if !self.take("(") {
            return Err("a node is expected".to_owned());
        } else if self.skip_blanks().starts_with(['(', '[', '"']) {
            let inner = self.term()?;
            while !self.take(")") {
                self.predicate()?;
            }
            inner
        } else {
            let node = self.node()?;
            let has_captures = node.children.iter().any(|term| term.has_captures);
            Term { shape: Shape::Node(node), has_captures, ..Term::default() }
        };
        term.is_optional |= self.take("?");
        while self.take("@") {
            term.captures.push(self.capture());
            term.has_captures = true;
        }
        Ok(term)
    }

    /// From after its opening bracket.
    fn node(&mut self) -> Result<NodeShape> {
        let kind = Some(self.word()).filter(|word| *word != "_").map(|word| self.kind(word, true));
        let mut node = NodeShape { kind: kind.transpose()?, ..NodeShape::default() };
        while !self.take(")") {
            if self.take(".") {
                node.is_closed = true;
            } else if self.take("!") {
                node.absent_fields.push(self.field()?);
            } else if self.skip_blanks().starts_with("(#") {
                self.predicate()?;
            } else {
                let has_field = self.rest.starts_with(char::is_alphabetic);
                let field = if has_field { self.field()? } else { 0 };
                if has_field && !self.take(":") {
                    return Err("a colon is expected".to_owned());
                }
                // A dot closes the node only if no child follows it.
                let is_anchored = std::mem::take(&mut node.is_closed);
                node.children.push(Term { field, is_anchored, ..self.term()? });
            }
        }
        Ok(node)
    }

    fn predicate(&mut self) -> Result<()> {
        if !self.take("(#") {
            return Err("only predicates may follow the first node of a group".to_owned());
        }
        let (name, mut arguments) = (self.word().to_owned(), Vec::new());
        while !self.take(")") {
            arguments.push(if self.take("@") {
                Argument::Capture(self.capture())
            } else if self.rest.starts_with(char::is_alphabetic) {
                Argument::Text(self.word().to_owned())
            } else {
                Argument::Text(self.string()?)
            });
        }
        self.predicates.push(Predicate { name, arguments });
        Ok(())
    }

    fn kind(&self, name: &str, is_named: bool) -> Result<u16> {
        let id = self.grammar.id_for_node_kind(name, is_named);
        let is_node = name == "ERROR" || (id != 0 && !self.grammar.node_kind_is_supertype(id));
        is_node.then_some(id).ok_or_else(|| format!("`{name}` is no kind of node"))
    }

    fn field(&mut self) -> Result<u16> {
        let name = self.word();
        self.grammar.field_id_for_name(name).map(u16::from).ok_or_else(|| format!("`{name}` is no field"))
    }

    fn capture(&mut self) -> usize {
        let name = self.word();
        self.capture_names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.capture_names.push(name.to_owned());
            self.capture_names.len() - 1
        })
    }

    fn string(&mut self) -> Result<String> {
        let mut characters = self.rest.strip_prefix('"').ok_or("a string is expected")?.chars();
        let mut text = String::new();
        loop {
            match characters.next().ok_or("a string is not closed")? {
                '"' => break,
                '\\' => text.extend(characters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                })),
                other => text.push(other),
            }
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    fn word(&mut self) -> &'s str {
        let is_end = |c: char| !c.is_alphanumeric() && !"_-.?!".contains(c);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        word
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip_blanks().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn skip_blanks(&mut self) -> &'s str {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest).trim_start();
        }
        self.rest
    }
}

#[cfg(test)]
mod tests {
    use crate::Language;

    #[test]
    fn what_is_not_supported_is_refused() {
        for (source, cause) in [
            ("(call (identifier)+)", "a node is expected"),
            ("(call _)", "a node is expected"),
            ("((call) (call))", "only predicates"),
            ("(expression)", "`expression` is no kind"),
            ("(MISSING)", "`MISSING` is no kind"),
            ("(call callee: (_))", "`callee` is no field"),
            ("((call) (#eq? @a", "a string is expected"),
        ] {
            let error = super::patterns(&Language::Python.grammar(), source).unwrap_err();
            assert!(error.contains(cause), "{source}: {error}");
        }
    }
}
