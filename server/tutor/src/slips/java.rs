//! Java's slips, looked for only where the parser also met an error.

use precedent_syntax::tree_sitter::Node;

use super::{Class, Slips, Token};

const TYPES: &[&str] = &["int", "long", "double", "float", "boolean", "char", "String"];

pub(super) fn scan(slips: &mut Slips<'_>, tokens: &[Token<'_>], root: Node<'_>) {
    let (mut broken, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop().filter(|_| broken.len() < 200) {
        if node.is_error() || node.is_missing() {
            broken.push(node.start_position().row..=node.end_position().row);
        } else {
            pending.extend(node.children(&mut node.walk()).filter(Node::has_error));
        }
    }
    let is_near_error = |first: u32, last: u32| {
        broken.iter().any(|rows| *rows.start() <= last as usize && first as usize <= *rows.end())
    };
    let mut open: Vec<usize> = Vec::new();
    let mut reported = None;
    for (at, &token) in tokens.iter().enumerate() {
        let opener = match token.nesting() {
            1 => {
                open.push(at);
                None
            }
            -1 => open.pop(),
            _ => None,
        };
        if let Some(name) = opener.and_then(|opener| nested_method(tokens, opener, at, &open)) {
            return slips.add("nested-method", "", name.span(), &[("name", name.text)]);
        }
        if let Some(opener) = opener.filter(|&opener| has_commas_for_semicolons(tokens, opener, at)) {
            slips.hits.retain(|hit| hit.span.start < tokens[opener].start);
            return slips.add("malformed-for", "", tokens[opener].to(token), &[]);
        }
        let Some(&next) = tokens
            .get(at + 1)
            .filter(|next| reported != Some(token.line) && is_near_error(token.line, next.line))
        else {
            continue;
        };
        let before =
            |index: usize, back: usize| index.checked_sub(back).map_or("", |index| tokens[index].text);
        let is_in_call = open.last().is_some_and(|&index| {
            tokens[index].text == "("
                && matches!(before(index, 2), "=" | "(" | "." | "return" | ";" | "{" | "+")
                && !matches!(before(index, 1), "for" | "try" | "catch")
        });
        let (kind, span) = match token.text {
            "=<" | "=>" => ("reversed-operator", token.span()),
            "if" | "while" | "for" | "switch" if next.text != "(" => {
                ("condition-without-parentheses", token.to(next))
            }
            "else" if next.text == "(" => ("else-with-condition", token.to(next)),
            _ if TYPES.contains(&token.text)
                && next.class == Class::Word
                && is_in_call
                && matches!(before(at, 1), "(" | ",") =>
            {
                ("types-in-call", token.to(next))
            }
            _ if lacks_semicolon(tokens, at, opener, open.last().copied()) => {
                ("missing-semicolon", token.span())
            }
            _ => continue,
        };
        slips.add(kind, "", span, &[]);
        reported = Some(token.line);
    }
}

/// The name of a method whose parameters are between `opener` and `closer`, if it is declared in a method's body.
fn nested_method<'t>(
    tokens: &[Token<'t>],
    opener: usize,
    closer: usize,
    open: &[usize],
) -> Option<Token<'t>> {
    let [returns, name, _] = *tokens[..=opener].last_chunk()?;
    let is_header = tokens[opener].text == "("
        && tokens.get(closer + 1)?.text == "{"
        && name.class == Class::Word
        && (returns.class == Class::Word || returns.text == "]")
        && !matches!(returns.text, "new" | "else" | "record" | "return" | "do")
        && !matches!(name.text, "if" | "for" | "while" | "switch" | "catch" | "try" | "synchronized");
    let brace = *open.last().filter(|_| is_header)?;
    let start = tokens[..brace]
        .iter()
        .rposition(|token| matches!(token.text, ";" | "{" | "}"))
        .map_or(0, |at| at + 1);
    let header = &tokens[start..brace];
    let is_class =
        header.iter().any(|token| matches!(token.text, "class" | "interface" | "enum" | "record" | "new"));
    // An enum's constant can have a body too, but has no type before its name.
    let has_type =
        header.iter().take_while(|token| token.text != "(").filter(|it| it.class == Class::Word).count() > 1;
    (!is_class && has_type && header.first()?.text != ",").then_some(name)
}

fn has_commas_for_semicolons(tokens: &[Token<'_>], opener: usize, closer: usize) -> bool {
    let has = |sign| tokens[opener..closer].iter().filter(|token| token.text == sign).count();
    opener > 0 && tokens[opener - 1].text == "for" && has(";") < 2 && has(":") == 0 && has(",") > 0
}

/// Whether a statement plainly ends at this token, with no `;` after it. `opener` is its partner, if it closes a bracket.
fn lacks_semicolon(tokens: &[Token<'_>], at: usize, opener: Option<usize>, within: Option<usize>) -> bool {
    let (token, next) = (tokens[at], tokens[at + 1]);
    let before = |index: usize| index.checked_sub(1).map_or("", |index| tokens[index].text);
    let can_end = match token.text {
        ")" => opener.is_some_and(|index| {
            !matches!(before(index), "if" | "for" | "while" | "switch" | "catch" | "synchronized" | "try")
        }),
        "]" | "++" | "--" => true,
        "*" => before(at) == ".",
        "else" | "do" | "try" | "finally" | "public" | "private" | "static" | "final" | "new" => false,
        _ => token.class != Class::Sign,
    };
    let starts_another = next.text == "}"
        || (next.line > token.last_line
            && next.class == Class::Word
            && !matches!(next.text, "throws" | "extends" | "implements" | "instanceof"));
    let first_on_line = tokens[tokens.partition_point(|other| other.line < token.line)];
    let is_in_block = within.is_none_or(|index| {
        tokens[index].text == "{"
            && !matches!(before(index), "=" | "]" | "," | "{" | "(")
            && before(index.saturating_sub(1)) != "enum"
    });
    can_end && starts_another && is_in_block && first_on_line.text != "@"
}
