//! Syntax slips. They are found in the tokens, because the parser passes over some and misplaces others.

mod java;
mod python;
mod tokens;

use precedent_base::Span;
use precedent_syntax::{Document, Language};

use self::tokens::{Class, Token};
use crate::{analysis::Hit, rules::Rule};

/// A file that is not the language at all has a slip on every line.
const MOST: usize = 20;

struct Slips<'d> {
    document: &'d Document,
    language: Language,
    hits: Vec<Hit>,
}

pub(crate) fn scan(document: &Document) -> Vec<Hit> {
    let (Some(language), Some(root)) = (document.language(), document.tree().map(|tree| tree.root_node()))
    else {
        return Vec::new();
    };
    let mut slips = Slips { document, language, hits: Vec::new() };
    let is_broken = root.has_error();
    if language == Language::Java && !is_broken {
        return Vec::new();
    }
    let mut tokens = tokens::split(document.text(), language);
    if is_broken {
        let is_curly =
            |token: &&Token<'_>| token.class == Class::Word && token.text.contains(['“', '”', '‘', '’']);
        // What stands between curly quotes is text, and would be misread as code.
        if let Some(&curly) = tokens.iter().find(is_curly) {
            slips.add("curly-quotes", "", curly.span(), &[]);
            return slips.hits;
        }
        // Past an open bracket or quote, nothing means what it seems to.
        let sound = slips.check_pairs(&tokens);
        tokens.truncate(sound);
    }
    match language {
        Language::Java => java::scan(&mut slips, &tokens, root),
        _ => python::scan(&mut slips, &tokens, is_broken),
    }
    slips.hits
}

impl Slips<'_> {
    fn add(&mut self, kind: &str, variant: &'static str, span: Span, words: &[(&str, &str)]) {
        let (text, lines) = (self.document.text(), self.document.lines());
        let line = lines.line_span(text, lines.position(span.start).line);
        let words = words.iter().copied().chain([("mistake", &text[span.bytes()])]);
        let words = words.map(|(name, word)| (name.to_owned(), word.to_owned())).collect();
        if let Some(rule) = Rule::find(self.language, kind).filter(|_| self.hits.len() < MOST) {
            self.hits.push(Hit {
                rule,
                variant,
                span,
                statement: line,
                hold: Some(line),
                function: String::new(),
                words,
            });
        }
    }

    /// Reports the first unmatched bracket or quote, and gives the number of tokens before its line.
    fn check_pairs(&mut self, tokens: &[Token<'_>]) -> usize {
        let Some((token, kind, variant)) = unmatched(self.document, tokens) else { return tokens.len() };
        self.add(kind, variant, token.span(), &[]);
        // The closing half may be typed many lines further down.
        if let Some(hit) = self.hits.last_mut().filter(|_| kind == "unbalanced-bracket" && variant.is_empty())
        {
            hit.hold = Some(Span { start: hit.statement.start, end: self.document.text().len() as u32 });
        }
        tokens.partition_point(|earlier| earlier.line < token.line)
    }
}

fn unmatched<'t>(
    document: &Document,
    tokens: &[Token<'t>],
) -> Option<(Token<'t>, &'static str, &'static str)> {
    let indent =
        |token: &Token<'_>| document.line(token.line).len() - document.line(token.line).trim_start().len();
    let mut open: Vec<Token<'t>> = Vec::new();
    // With a brace missing, the later ones still pair up. The first pair that is out of line shows where.
    let mut out_of_line = None;
    for &token in tokens {
        match (token.class, token.text) {
            (Class::Unclosed, _) => return Some((token, "unclosed-string", "")),
            (Class::Sign, "(" | "[" | "{") => open.push(token),
            (Class::Sign, ")" | "]" | "}") => match open.pop() {
                Some(opener) if ["()", "[]", "{}"].contains(&[opener.text, token.text].concat().as_str()) => {
                    if token.text == "}"
                        && indent(&token) < indent(&opener)
                        && token.start
                            == document.lines().line_span(document.text(), token.line).start
                                + indent(&token) as u32
                    {
                        out_of_line = out_of_line.or(Some(opener));
                    }
                }
                Some(opener) if opener.text != "{" => return Some((opener, "unbalanced-bracket", "")),
                _ => return Some((token, "unbalanced-bracket", "extra")),
            },
            _ => {}
        }
    }
    let last = *open.last()?;
    Some((out_of_line.filter(|_| last.text == "{").unwrap_or(last), "unbalanced-bracket", ""))
}
