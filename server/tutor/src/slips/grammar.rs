//! Slips within one logical line of Python: signs, names, and values and operators that do not alternate.

use precedent_base::Span;

use super::{Class, Token, python::HEADERS};

#[rustfmt::skip]
fn is_keyword(token: &Token<'_>) -> bool {
    matches!(token.text,
        "and" | "as" | "assert" | "async" | "await" | "break" | "class" | "continue" | "def" | "del" |
        "elif" | "else" | "except" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is" |
        "lambda" | "nonlocal" | "not" | "or" | "pass" | "raise" | "return" | "try" | "while" | "with" |
        "yield")
}

/// Operators that cannot start an expression.
#[rustfmt::skip]
fn is_infix(token: &Token<'_>) -> bool {
    matches!(token.text,
        "/" | "//" | "%" | "==" | "!=" | "<" | ">" | "<=" | ">=" | "<<" | ">>" | "&" | "|" | "^" | "=" |
        "+=" | "-=" | "*=" | "/=" | "//=" | "%=" | "**=" | "and" | "or" | "in" | "is")
}

/// Operators that can.
#[rustfmt::skip]
fn is_prefix(token: &Token<'_>) -> bool {
    matches!(token.text,
        "+" | "-" | "*" | "**" | "not")
}

#[rustfmt::skip]
fn is_function(token: &Token<'_>) -> bool {
    matches!(token.text,
        "abs" | "float" | "input" | "int" | "len" | "max" | "min" | "open" | "print" | "range" | "round" |
        "sorted" | "str" | "sum" | "type")
}

pub(super) struct Slip<'t> {
    pub kind: &'static str,
    pub variant: &'static str,
    pub span: Span,
    pub words: Vec<(&'static str, &'t str)>,
}

impl<'t> Slip<'t> {
    fn new(kind: &'static str, variant: &'static str, span: Span) -> Self {
        Self { kind, variant, span, words: Vec::new() }
    }

    fn with(mut self, name: &'static str, word: &'t str) -> Self {
        self.words.push((name, word));
        self
    }
}

fn touches(left: &Token<'_>, right: &Token<'_>) -> bool {
    left.span().end == right.start
}

fn is_name(token: &Token<'_>) -> bool {
    token.class == Class::Word && !is_keyword(token) && !is_number(token)
}

fn is_number(token: &Token<'_>) -> bool {
    token.text.starts_with(|first: char| first.is_ascii_digit())
}

fn is_value(token: &Token<'_>) -> bool {
    token.class == Class::Text || is_name(token) || is_number(token)
}

pub(super) fn ends_value(token: &Token<'_>) -> bool {
    is_value(token) || token.nesting() < 0
}

/// A pasted prompt, a character from a document, or an operator whose signs are swapped or apart.
pub(super) fn in_signs<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    if let [first, _, third, ..] = line
        && line[..3].iter().all(|token| token.text == ">")
    {
        return Some(Slip::new("pasted-prompt", "", first.to(*third)));
    }
    let is_foreign = |sign: char| {
        matches!(sign, '$' | '?' | '`' | '×' | '÷' | '\u{a0}'..='\u{a9}' | '°' | '²' | '³' | '\u{2000}'..='\u{2bff}')
            || matches!(sign, '\u{3000}'..='\u{3002}' | '\u{ff01}'..='\u{ff0f}' | '\u{ff1a}'..='\u{ff20}')
    };
    for (at, token) in line.iter().enumerate().filter(|(_, token)| token.class != Class::Text) {
        let is_plain = token.text.is_ascii() && !token.text.starts_with(['$', '?', '`']);
        if let Some(sign) = if is_plain { None } else { token.text.matches(is_foreign).next() } {
            let slip = Slip::new("invalid-character", "", token.span());
            return Some(if sign.trim().is_empty() { slip } else { slip.with("character", sign) });
        }
        let next = line.get(at + 1).unwrap_or(token);
        let (variant, span, python) = match (token.text, next.text) {
            ("=<", _) => ("", token.span(), "<="),
            ("=>", _) => ("", token.span(), ">="),
            ("=", "!") if touches(token, next) => ("", token.to(*next), "!="),
            ("!", "=") => ("spaced", token.to(*next), "!="),
            ("<", "=") => ("spaced", token.to(*next), "<="),
            (">", "=") => ("spaced", token.to(*next), ">="),
            ("+", "=") => ("spaced", token.to(*next), "+="),
            ("-", "=") => ("spaced", token.to(*next), "-="),
            ("=", "=") if next.start != token.start => ("spaced", token.to(*next), "=="),
            ("<", ">") => return Some(Slip::new("foreign-syntax", "", token.to(*next)).with("python", "!=")),
            ("==", "=") => {
                return Some(Slip::new("foreign-syntax", "", token.to(*next)).with("python", "=="));
            }
            _ => continue,
        };
        return Some(Slip::new("reversed-operator", variant, span).with("python", python));
    }
    None
}

/// A keyword or several words where a name belongs.
pub(super) fn in_names<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    let slip = |variant, span| Some(Slip::new("invalid-name", variant, span));
    match line {
        [kind, name, sign, ..]
            if sign.text == "=" && is_name(name) && is_name(kind) && kind.text != "type" =>
        {
            let is_type = matches!(
                kind.text,
                "int"
                    | "float"
                    | "double"
                    | "str"
                    | "string"
                    | "String"
                    | "bool"
                    | "boolean"
                    | "char"
                    | "var"
                    | "let"
                    | "const"
            );
            return slip(if is_type { "type" } else { "space" }, kind.to(*name));
        }
        [def, first, second, ..]
            if def.text == "def" && [first, second].iter().all(|it| it.class == Class::Word) =>
        {
            return slip("space", first.to(*second));
        }
        [def, name, ..] if matches!(def.text, "def" | "class") && is_keyword(name) => {
            return slip("", name.span());
        }
        _ => {}
    }
    let is_used_as_name = |pair: &&[Token<'t>]| {
        let is_operator =
            matches!(pair[0].text, "and" | "or" | "not" | "in" | "is" | "yield" | "if" | "else");
        is_keyword(&pair[0]) && (pair[1].text == "=" || (!is_operator && matches!(pair[1].text, "," | ")")))
    };
    slip("", line.windows(2).find(is_used_as_name)?[0].span())
}

pub(super) fn in_expressions<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    let line = joined(line);
    let first = line.first()?;
    // Their words follow other rules. `print` without parentheses has a rule of its own.
    let is_call = line.get(1).is_some_and(|second| matches!(second.text, "(" | "." | "=" | "["));
    if matches!(first.text, "import" | "from")
        || (matches!(first.text, "print" | "exec" | "match" | "case" | "type") && !is_call)
    {
        return None;
    }
    if line.iter().take(2).any(|token| token.text == "def") {
        return in_parameters(&line);
    }
    in_target(&line)
        .or_else(|| missing_value(&line))
        .or_else(|| misplaced_sign(&line))
        .or_else(|| missing_operator(&line))
}

/// With `**`, `//` and the like as one token, and without the prefixes of strings and the `\` that joins lines.
fn joined<'t>(line: &[Token<'t>]) -> Vec<Token<'t>> {
    const DOUBLED: [&str; 8] = ["**", "//", "<<", ">>", "**=", "//=", "<<=", ">>="];
    let mut tokens: Vec<Token<'t>> = Vec::new();
    for token in line.iter().filter(|token| token.text != "\\") {
        let can_join = token.class == Class::Text || token.text.starts_with(['*', '/', '<', '>']);
        let Some(last) = tokens.last_mut().filter(|last| touches(last, token) && can_join) else {
            tokens.push(*token);
            continue;
        };
        let is_string_prefix =
            last.text.len() <= 2 && last.text.chars().all(|letter| "rbfutRBFUT".contains(letter));
        if token.class == Class::Text && is_string_prefix {
            let has_empty_field =
                last.text.contains(['f', 'F']) && token.text.replace("{{", "").contains("{}");
            *last = if has_empty_field { Token { class: Class::Unclosed, ..*token } } else { *token };
        } else if let Some(both) = DOUBLED.iter().find(|it| it.strip_prefix(last.text) == Some(token.text)) {
            last.text = both;
        } else {
            tokens.push(*token);
        }
    }
    tokens
}

fn in_parameters<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    let mut depth = 0;
    for three in line.windows(3).take_while(|three| three[0].text != "->") {
        depth += three[0].nesting();
        let starts_one = depth == 1 && matches!(three[0].text, "(" | ",") && is_value(&three[1]);
        if starts_one && (!is_name(&three[1]) || !matches!(three[2].text, "," | ")" | "=" | ":")) {
            return Some(Slip::new("malformed-header", "parameter", three[1].to(three[2])));
        }
        if depth == 0 && three[0].text == ":" {
            break;
        }
    }
    None
}

/// The left side of an assignment that nothing can be stored in.
fn in_target<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    let mut depth = 0;
    let is_outer = |token: &&Token<'t>| {
        depth += token.nesting();
        depth == 0
    };
    let outer: Vec<_> = line.iter().filter(is_outer).collect();
    let target =
        &outer[..outer.iter().position(|token| matches!(token.text, "=" | "+=" | "-=" | "*=" | "/="))?];
    let (first, last) = (line[0], **target.last()?);
    if HEADERS.contains(&first.text) || target.iter().any(|token| matches!(token.text, ":" | ";" | "lambda"))
    {
        return None;
    }
    let slip = |variant| Some(Slip::new("assignment-to-expression", variant, first.to(last)));
    if matches!(first.text, "return" | "global" | "nonlocal") {
        return slip("keyword").map(|slip| slip.with("keyword", first.text));
    }
    let calculates = |pair: &[&Token<'t>]| {
        ends_value(pair[0]) && matches!(pair[1].text, "+" | "-" | "*" | "/" | "//" | "%" | "**")
    };
    match target {
        [.., before, close] if close.text == ")" && ends_value(before) => slip("call"),
        [only] if is_value(only) && !is_name(only) => slip(""),
        _ if target.windows(2).any(calculates) => slip(""),
        _ => None,
    }
}

fn missing_value<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    if is_infix(&line[0]) {
        return Some(Slip::new("missing-value", "start", line[0].span()));
    }
    let has_lambda = line.iter().any(|token| token.text == "lambda");
    for (at, left) in line.iter().enumerate() {
        let (before, right) = (at.checked_sub(1).map(|at| &line[at]), line.get(at + 1));
        if left.class == Class::Unclosed {
            return Some(Slip::new("missing-value", "field", left.span()));
        }
        if left.text == "." && before.is_some_and(|it| ends_value(it) && !is_number(it)) {
            if right.is_none_or(|right| right.class != Class::Word) {
                return Some(Slip::new("missing-value", "dot", left.span()));
            }
            continue;
        }
        let is_operator = is_infix(left) || is_prefix(left) || matches!(left.text, "if" | "elif" | "while");
        let is_missing = match right {
            _ if has_lambda && (matches!(left.text, "*" | "/") || right.is_some_and(|it| it.text == "/")) => {
                false
            }
            None => is_operator,
            Some(right) if (left.text, right.text) == ("not", "in") => false,
            Some(right) if is_operator => {
                right.nesting() < 0 || matches!(right.text, "," | ":") || is_infix(right)
            }
            Some(right) if (left.text, right.text) == ("[", "]") => before.is_some_and(ends_value),
            // `for x, in pairs` and `x, = pair` unpack one item.
            Some(right) if left.text == "," => {
                right.text == "," || (is_infix(right) && !matches!(right.text, "=" | "in"))
            }
            Some(right) => left.nesting() > 0 && (right.text == "," || is_infix(right)),
        };
        if is_missing && before.is_none_or(|before| (before.text, left.text) != ("except", "*")) {
            let mut slip =
                Slip::new("missing-value", "", left.to(*right.unwrap_or(left))).with("left", left.text);
            slip.words.extend(right.map(|right| ("right", right.text)));
            return Some(slip);
        }
    }
    None
}

fn misplaced_sign<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    // Each open bracket, and whether it follows a value, as those of a call or an index do.
    let mut open: Vec<(&str, bool)> = Vec::new();
    for (at, token) in line.iter().enumerate().take_while(|(_, token)| token.text != "lambda") {
        let back = |steps: usize| at.checked_sub(steps).map(|at| &line[at]);
        let names_argument =
            back(1).is_some_and(is_name) && back(2).is_some_and(|it| matches!(it.text, "(" | ","));
        let variant = match (token.text, open.last()) {
            ("=", Some(&bracket)) if bracket != ("(", true) || !names_argument => "",
            (":", Some(("(", _))) => "colon",
            (":", Some(("[", false))) => "slice",
            _ => {
                match token.nesting() {
                    1 => open.push((token.text, back(1).is_some_and(ends_value))),
                    -1 => _ = open.pop(),
                    _ => {}
                }
                continue;
            }
        };
        return Some(Slip::new("misplaced-sign", variant, token.span()))
            .filter(|_| !matches!(line[0].text, "class" | "case"));
    }
    None
}

fn missing_operator<'t>(line: &[Token<'t>]) -> Option<Slip<'t>> {
    let mut depth = 0;
    for (at, pair) in line.windows(2).enumerate() {
        let (left, right) = (&pair[0], &pair[1]);
        depth += left.nesting();
        let are_joined = left.class == Class::Text && right.class == Class::Text;
        let is_soft_keyword = at == 0 && matches!(left.text, "match" | "case");
        if !ends_value(left) || !is_value(right) || are_joined || is_soft_keyword {
            continue;
        }
        let words = line[at..].iter().take_while(|token| token.class == Class::Word).count();
        let (variant, last) = if is_function(left) {
            ("call", right)
        } else if words > 2 {
            ("words", &line[at + words - 1])
        } else if depth == 0 || (left.nesting() < 0 && is_number(right)) {
            ("operator", right)
        } else {
            ("", right)
        };
        let slip = Slip::new("missing-comma", variant, left.to(*last));
        return Some(slip.with("left", left.text).with("right", right.text));
    }
    None
}
