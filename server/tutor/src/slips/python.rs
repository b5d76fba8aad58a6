//! Python's slips: indentation, block headers, and the syntax of other languages.

use precedent_base::{Span, words::near_misses};

use super::{Class, Slips, Token, grammar};

pub(super) const HEADERS: &[&str] =
    &["if", "elif", "else", "for", "while", "def", "class", "try", "except", "finally", "with"];
const WORD_OPERATORS: &[&str] = &["if", "else", "and", "or", "not", "in", "is", "for"];

pub(super) fn scan(slips: &mut Slips<'_>, tokens: &[Token<'_>], is_broken: bool) {
    let mut indentation = Indentation::default();
    logical_lines(tokens).for_each(|line| indentation.scan_line(slips, line, is_broken));
    indentation.end(slips);
}

pub(super) fn logical_lines<'a, 't>(tokens: &'a [Token<'t>]) -> impl Iterator<Item = &'a [Token<'t>]> {
    let mut depth = 0;
    tokens.chunk_by(move |before, after| {
        depth += before.nesting();
        depth > 0 || before.last_line == after.line || before.text == "\\"
    })
}

/// A block's first line is typed after its header, so the header's hint waits for edits below it too.
fn hold_from(slips: &mut Slips<'_>, start: u32) {
    if let Some(hit) = slips.hits.last_mut() {
        let end = if hit.variant == "empty" { slips.document.text().len() as u32 } else { hit.statement.end };
        hit.hold = Some(Span { start, end });
    }
}

/// Follows CPython's tokenizer, which measures each indent with tabs as 8 columns and as 1, and needs both to agree.
#[derive(Clone, Debug)]
pub(super) struct Indentation {
    levels: Vec<(usize, usize)>,
    /// For each level, the keyword of its last statement, if that opened a block.
    headers: Vec<&'static str>,
    /// The previous line, if it ended in a colon.
    opener: Option<Span>,
    is_lost: bool,
}

impl Default for Indentation {
    fn default() -> Self {
        Self { levels: vec![(0, 0)], headers: vec![""], opener: None, is_lost: false }
    }
}

impl Indentation {
    pub(super) fn scan_line(&mut self, slips: &mut Slips<'_>, line: &[Token<'_>], is_broken: bool) {
        let is_sound = !is_broken || check_line(slips, line).is_none();
        if !self.is_lost {
            self.step(slips, line);
        }
        // Without its colon, a header still opens a block.
        self.is_lost |= !is_sound && HEADERS.contains(&line[0].text);
    }

    pub(super) fn end(&self, slips: &mut Slips<'_>) {
        if let Some(opener) = self.opener.filter(|_| slips.hits.is_empty()) {
            slips.add("bad-indentation", "empty", opener, &[]);
            hold_from(slips, opener.start);
        }
    }

    /// Whether lines that raise no slip after `other` raise none after this.
    pub(super) fn goes_on_as(&self, other: &Self) -> bool {
        self.is_lost
            || (self.levels == other.levels
                && self.headers == other.headers
                && self.opener.is_some() == other.opener.is_some())
    }

    fn step(&mut self, slips: &mut Slips<'_>, line: &[Token<'_>]) {
        let (first, last) = (line[0], line[line.len() - 1]);
        let start = slips.document.lines().line_span(slips.document.text(), first.line).start;
        let indent = &slips.document.text()[start as usize..first.start as usize];
        let indent = indent.rsplit('\x0c').next().unwrap_or(indent);
        let wide = indent
            .bytes()
            .fold(0, |column, byte| if byte == b'\t' { column / 8 * 8 + 8 } else { column + 1 });
        let level = (wide, indent.len());
        let opener = std::mem::replace(&mut self.opener, (last.text == ":").then(|| first.to(last)));
        let was_deeper = self.levels.last().is_some_and(|top| top.0 > wide);
        self.levels.retain(|known| known.0 <= wide);
        let top = self.levels.last().copied().unwrap_or_default();
        self.headers.resize(self.levels.len() + usize::from(wide > top.0), "");
        let keyword = line.iter().find(|token| token.text != "async").unwrap_or(&first).text;
        let header = HEADERS.iter().copied().find(|known| *known == keyword).unwrap_or_default();
        let previous = self.headers.last_mut().map_or("", |last| std::mem::replace(last, header));
        let is_stray = !can_follow(header, previous) && slips.hits.is_empty();
        let (kind, variant) = match (wide > top.0, opener) {
            (true, _) if was_deeper => ("bad-indentation", "unmatched"),
            (true, _) if level.1 <= top.1 => ("mixed-tabs", ""),
            (false, _) if level != top => ("mixed-tabs", ""),
            (true, _) | (false, None) if is_stray => {
                ("stray-else", if matches!(header, "else" | "elif") { "" } else { "except" })
            }
            (true, Some(_)) => return self.levels.push(level),
            (true, None) => ("bad-indentation", ""),
            (false, Some(_)) => ("bad-indentation", "expected"),
            (false, None) => return,
        };
        let end = line.iter().rfind(|token| token.last_line == first.line).unwrap_or(&first);
        let partner = if variant == "except" { "try" } else { "if" };
        slips.add(kind, variant, first.to(*end), &[("keyword", header), ("partner", partner)]);
        if let Some(opener) = opener {
            hold_from(slips, opener.start);
        }
        (self.is_lost, self.opener) = (true, None);
    }
}

fn can_follow(header: &str, previous: &str) -> bool {
    match header {
        "elif" => matches!(previous, "if" | "elif"),
        "else" => matches!(previous, "if" | "elif" | "for" | "while" | "except"),
        "except" => matches!(previous, "try" | "except"),
        "finally" => matches!(previous, "try" | "except" | "else"),
        _ => true,
    }
}

/// `Some` if the logical line has a slip.
fn check_line(slips: &mut Slips<'_>, line: &[Token<'_>]) -> Option<()> {
    let mut depth = 0;
    let outermost = |token: &&Token<'_>| {
        depth += token.nesting();
        depth == 0
    };
    let outer: Vec<_> = line.iter().filter(outermost).collect();
    let texts: Vec<_> = line.iter().map(|token| token.text).collect();
    let (first, last) = (line[0], line[line.len() - 1]);
    let colon = outer.iter().find(|token| token.text == ":");
    let head =
        &line[..colon.map_or(line.len(), |colon| line.partition_point(|token| token.start < colon.start))];
    let has = |word: &str| head.iter().any(|token| token.text == word);

    let mut report = |kind, variant, span, words: &[(&str, &str)]| {
        slips.add(kind, variant, span, words);
        Some(())
    };
    if let Some(slip) = grammar::in_signs(line) {
        return report(slip.kind, slip.variant, slip.span, &slip.words);
    }
    if first.text == "import" && has("from") {
        return report("foreign-syntax", "import", first.to(last), &[]);
    }
    if let Some((span, python)) = foreign(line) {
        return report("foreign-syntax", "", span, &[("python", python)]);
    }
    if let Some(near) = misspelt_keyword(line) {
        return report("misspelt-keyword", "", first.span(), &[("near", near)]);
    }
    let is_run_together = |token: &&Token<'_>| {
        let letters = token.text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
        token.text.starts_with(|c: char| c.is_ascii_digit())
            && !letters.is_empty()
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !["e", "E", "j", "J", "L"].contains(&letters)
            && !WORD_OPERATORS.contains(&letters)
            && !token.text.starts_with('0')
    };
    if let Some(token) = line.iter().find(is_run_together) {
        let is_ordinal = ["st", "nd", "rd", "th"].iter().any(|ending| token.text.ends_with(ending));
        if is_ordinal || token.start == first.start || first.text == "def" {
            return report("invalid-name", "digit", token.span(), &[]);
        }
        return report("missing-multiplication", "", token.span(), &[]);
    }
    if matches!(first.text, "if" | "elif" | "while")
        && let Some(sign) = lone_equals(head)
    {
        return report("assignment-in-condition", "", sign.span(), &[]);
    }
    if let Some(slip) = grammar::in_names(line) {
        return report(slip.kind, slip.variant, slip.span, &slip.words);
    }
    let variant = match texts[..] {
        ["else", next, ..] if next != ":" && colon.is_some() => "else",
        ["elif", ":", ..] => "elif",
        ["if" | "elif" | "while", ..]
            if colon.is_some_and(|colon| outer.iter().any(|it| it.text == "," && it.start < colon.start)) =>
        {
            "comma"
        }
        ["for", ..] if !has("in") => "for",
        ["def", ..] if !texts.get(2).is_some_and(|next| matches!(*next, "(" | "[")) => "",
        _ if HEADERS.contains(&first.text) && colon.is_none() => {
            return report("missing-colon", "", last.span(), &[("keyword", first.text)]);
        }
        [word, .., ":"] if !HEADERS.contains(&word) && !matches!(word, "match" | "case" | "async") => {
            match near_misses(word, HEADERS.iter().copied()).first() {
                Some(near) if word.len() > 1 => {
                    return report("misspelt-keyword", "", first.span(), &[("near", near)]);
                }
                _ => "colon",
            }
        }
        _ => {
            let slip = grammar::in_expressions(line)?;
            return report(slip.kind, slip.variant, slip.span, &slip.words);
        }
    };
    report("malformed-header", variant, first.to(*head.last()?), &[])
}

/// An `=` that is not a keyword argument's.
fn lone_equals<'t>(head: &[Token<'t>]) -> Option<Token<'t>> {
    let mut in_call = vec![false];
    for pair in head.windows(2) {
        match pair[1].nesting() {
            1 => in_call.push(
                pair[0].class == Class::Word
                    && !WORD_OPERATORS.contains(&pair[0].text)
                    && !HEADERS.contains(&pair[0].text)
                    || pair[0].nesting() < 0,
            ),
            -1 => drop(in_call.pop()),
            _ if pair[1].text == "=" && in_call.last() == Some(&false) => return Some(pair[1]),
            _ => {}
        }
    }
    None
}

fn foreign(line: &[Token<'_>]) -> Option<(Span, &'static str)> {
    match line {
        [first, second, ..] if (first.text, second.text) == ("else", "if") => {
            return Some((first.to(*second), "elif"));
        }
        [first, _, ..] if matches!(first.text, "elseif" | "elsif") => return Some((first.span(), "elif")),
        [first, ..] if first.text == "/" => return Some((first.span(), "#")),
        [.., last] if last.text == "++" => return Some((last.span(), "+= 1")),
        [.., last] if last.text == "--" => return Some((last.span(), "-= 1")),
        _ => {}
    }
    // What other languages end a header with. A dictionary's brace does not follow a value.
    let opens_block = |pair: &&[Token<'_>]| {
        let follows_value = grammar::ends_value(&pair[0]) || pair[0].text == "else";
        HEADERS.contains(&line[0].text) && follows_value && matches!(pair[1].text, "{" | "then" | "do")
    };
    if let Some(pair) = line
        .windows(2)
        .find(opens_block)
        .filter(|pair| pair[0].text != "else" || pair[0].start == line[0].start)
    {
        return Some((pair[1].span(), ":"));
    }
    line.iter().find_map(|token| {
        let python = match token.text {
            "&&" => "and",
            "||" => "or",
            "!" => "not",
            _ => return None,
        };
        Some((token.span(), python))
    })
}

/// A line that starts with two words, or is a word and a colon, has to start with a keyword.
fn misspelt_keyword(line: &[Token<'_>]) -> Option<&'static str> {
    let others = [
        "return", "import", "from", "raise", "assert", "global", "del", "not", "yield", "await", "async",
        "case", "match", "print",
    ];
    let keywords = || HEADERS.iter().copied().chain(others);
    let needs_keyword = match line {
        [_, second] if second.text == ":" => true,
        [_, second, ..] => second.class == Class::Word && !WORD_OPERATORS.contains(&second.text),
        _ => false,
    };
    let typed = Some(line[0].text)
        .filter(|&typed| needs_keyword && typed.len() > 1 && !keywords().any(|known| known == typed))?;
    // `my list = []` starts with two words too.
    near_misses(typed, keywords())
        .first()
        .copied()
        .filter(|_| line.get(2).is_none_or(|third| third.text != "="))
}
