//! Syntax slips. They are found in the tokens, because the parser passes over some and misplaces others.

mod clean;
mod grammar;
mod java;
mod python;
mod tokens;

use precedent_base::Span;
use precedent_syntax::{Document, Language};

use self::{
    clean::Clean,
    tokens::{Class, Token},
};
use crate::{analysis::Hit, rules::Rule};

/// A file that is not the language at all has a slip on every line.
const MOST: usize = 20;

struct Slips<'d> {
    document: &'d Document,
    language: Language,
    hits: Vec<Hit>,
}

/// Follows one file from version to version.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    clean: Option<Clean>,
    /// A file that is scanned only once needs nothing kept.
    has_scanned: bool,
}

/// The slips of a Python file that the interpreter refused, although the parser here accepts it.
pub(crate) fn in_refused(document: &Document) -> Vec<Hit> {
    let mut slips = Slips::new(document, Language::Python);
    python::scan(&mut slips, &tokens::split(document, Language::Python), true);
    slips.hits
}

impl Scanner {
    pub(crate) fn scan(&mut self, document: &Document) -> Vec<Hit> {
        let (Some(language), Some(root)) =
            (document.language(), document.tree().map(|tree| tree.root_node()))
        else {
            return Vec::new();
        };
        let is_broken = root.has_error();
        if language == Language::Java && !is_broken {
            return Vec::new();
        }
        if let Some(hits) = self.clean.as_ref().and_then(|clean| clean.scan_change(document, is_broken)) {
            return hits;
        }
        let mut slips = Slips::new(document, language);
        let tokens = tokens::split(document, language);
        let sound = &tokens[..if is_broken { slips.check_pairs(&tokens) } else { tokens.len() }];
        if language == Language::Java {
            java::scan(&mut slips, sound, root);
            return slips.hits;
        }
        python::scan(&mut slips, sound, is_broken);
        if std::mem::replace(&mut self.has_scanned, true) && slips.hits.is_empty() {
            self.clean = Clean::of(document, &tokens).or(self.clean.take());
        }
        slips.hits
    }
}

impl<'d> Slips<'d> {
    fn new(document: &'d Document, language: Language) -> Self {
        Self { document, language, hits: Vec::new() }
    }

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

    /// Reports the first curly or unmatched quote or bracket. Past one nothing means what it seems to,
    /// so this gives the number of tokens that can still be trusted.
    fn check_pairs(&mut self, tokens: &[Token<'_>]) -> usize {
        let is_curly = |token: &&Token<'_>| {
            token.class == Class::Word && !token.text.is_ascii() && token.text.contains(['“', '”', '‘', '’'])
        };
        if let Some(curly) = tokens.iter().find(is_curly) {
            self.add("curly-quotes", "", curly.span(), &[]);
            return 0;
        }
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
                Some(opener) if matches!((opener.text, token.text), ("(", ")") | ("[", "]") | ("{", "}")) => {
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
