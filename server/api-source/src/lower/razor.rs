//! The C# of a Razor page or a Blazor component, as one class.
//!
//! Locals belong to their whole function here, so the markup's blocks need not be matched: each header and each
//! expression becomes a statement of one method.

use std::{ops::Range, sync::LazyLock};

use precedent_base::Span;
use regex::Regex;

const HEADERS: &[&str] = &["if", "foreach", "for", "while", "switch", "using", "lock"];
/// Directives that say nothing of any value.
#[rustfmt::skip]
const OTHER_DIRECTIVES: &[&str] = &[
    "page", "layout", "attribute", "implements", "namespace", "rendermode", "typeparam", "addTagHelper", "section",
];

/// A transition, a line of code inside a block, or a component's attribute.
static START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m-u)@|^[ \t]*(?:else +)?(?<code>var |(?:if|foreach|switch) *\()|\s(?<name>[A-Z]\w*|@bind[\w-]*|@on\w+)="@?"#)
        .expect("the pattern is valid")
});

/// Text that is made up, with the range of the page that follows it.
type Piece = (String, Range<usize>);

#[derive(Default)]
pub(super) struct CodeOfPage {
    pub(super) text: String,
    /// Where each piece of the page starts here, and there.
    origins: Vec<(usize, Range<usize>)>,
}

#[derive(Default)]
struct Parts {
    usings: Vec<Piece>,
    base: Vec<Piece>,
    members: Vec<Piece>,
    statements: Vec<Piece>,
}

fn around(parts: &mut Vec<Piece>, before: &str, range: Range<usize>, after: &str) {
    parts.extend([(before.to_owned(), range), (after.to_owned(), 0..0)]);
}

impl CodeOfPage {
    pub(super) fn of(name: &str, page: &str) -> Self {
        let (mut parts, mut at) = (Parts::default(), 0);
        while let Some(found) = START.captures_at(page, at) {
            let whole = found.get_match();
            at = match (found.name("code"), found.name("name")) {
                (Some(code), _) => parts.line_of_code(page, code.start()),
                (_, Some(name)) => parts.attribute(page, name.range(), whole.end()),
                _ => parts.transition(page, whole.end()),
            }
            .max(whole.end());
        }
        let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
        let made = |text: String| vec![(text, 0..0)];
        let all = [
            parts.usings,
            made(format!("partial class {name}")),
            parts.base,
            made(" {\n".to_owned()),
            parts.members,
            made("\nvoid Render() {\n".to_owned()),
            parts.statements,
            made("\n}}".to_owned()),
        ];
        let mut code = Self::default();
        for (made, range) in all.into_iter().flatten() {
            code.text += &made;
            code.origins.extend((!range.is_empty()).then(|| (code.text.len(), range.clone())));
            code.text += &page[range];
        }
        code
    }

    pub(super) fn in_page(&self, span: Span) -> Span {
        let range = span.bytes();
        let before = self.origins.partition_point(|(start, _)| *start <= range.start);
        let Some((start, origin)) = self.origins.get(before.wrapping_sub(1)) else { return Span::default() };
        let moved = |offset: usize| origin.end.min(origin.start + offset - start);
        (moved(range.start)..moved(range.end)).into()
    }
}

/// Each of these gives where the page goes on.
impl Parts {
    /// `at` is after an `@`.
    fn transition(&mut self, page: &str, at: usize) -> usize {
        let (rest, word) = (&page[at..], word_at(page, at));
        let after = skip_blanks(page, at + word.len());
        let line = after..page[after..].find(['\n', ';', '\r']).map_or(page.len(), |end| after + end);
        match word {
            _ if rest.starts_with('@') => return at + 1,
            _ if page[..at - 1].ends_with(char::is_alphanumeric) => return at,
            _ if rest.starts_with('*') => return rest.find("*@").map_or(page.len(), |end| at + end + 2),
            "code" | "functions" | "" if page[after..].starts_with('{') => {
                let end = closed(page, after);
                let inside = after + 1..page.floor_char_boundary(end - 1).max(after + 1);
                if word.is_empty()
                    && page[inside.clone()].lines().any(|line| line.trim_start().starts_with('<'))
                {
                    return inside.start;
                }
                around(
                    if word.is_empty() { &mut self.statements } else { &mut self.members },
                    "",
                    inside,
                    "\n",
                );
                return end;
            }
            _ if HEADERS.contains(&word) && page[after..].starts_with('(') => {
                return self.line_of_code(page, at);
            }
            "using" => around(&mut self.usings, "using ", line.clone(), ";\n"),
            "inject" => around(&mut self.members, "", line.clone(), ";\n"),
            "model" => around(&mut self.members, "", line.clone(), " Model;\n"),
            "inherits" => around(&mut self.base, " : ", line.clone(), ""),
            _ if OTHER_DIRECTIVES.contains(&word) => {}
            _ => {
                let start = if word == "await" { after } else { at };
                let end = expression_end(page, start);
                if end > start {
                    around(&mut self.statements, "_ = ", start..end, ";\n");
                }
                return end;
            }
        }
        line.end
    }

    fn line_of_code(&mut self, page: &str, at: usize) -> usize {
        let (end, after) = match word_at(page, at) {
            "var" => (page[at..].find(';').map_or(at, |end| at + end), ";\n"),
            word => (closed(page, skip_blanks(page, at + word.len())), " {}\n"),
        };
        around(&mut self.statements, "", at..end, after);
        end
    }

    /// A component's parameter is set to C#, unless it takes text.
    fn attribute(&mut self, page: &str, name: Range<usize>, value: usize) -> usize {
        let is_marked = page[..value].ends_with('@');
        let end = if is_marked {
            expression_end(page, value)
        } else {
            page[value..].find('"').map_or(value, |end| value + end)
        };
        let is_code = is_marked || page[value..end].contains("=>") || expression_end(page, value) == end;
        if !is_code || end == value {
            return value;
        }
        let tag = page[..name.start].rfind('<').map_or("", |open| word_at(page, open + 1));
        if tag.starts_with(char::is_uppercase) && !page[name.clone()].starts_with('@') {
            around(
                &mut self.statements,
                &format!("_ = new {tag} {{ {} = ", &page[name]),
                value..end,
                " };\n",
            );
        } else {
            around(&mut self.statements, "_ = ", value..end, ";\n");
        }
        end
    }
}

fn word_at(page: &str, at: usize) -> &str {
    page[at..].split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

fn skip_blanks(page: &str, at: usize) -> usize {
    page.len() - page[at..].trim_start().len()
}

/// The end of `course.Teacher?.Name.Trim()`, or of what stands in brackets.
fn expression_end(page: &str, mut at: usize) -> usize {
    if page[at..].starts_with('(') {
        return closed(page, at);
    }
    loop {
        at += word_at(page, at).len();
        while page[at..].starts_with(['(', '[']) {
            at = closed(page, at);
        }
        let joint = ["?.", "!.", "."].into_iter().find(|joint| page[at..].starts_with(joint));
        match joint.filter(|joint| !word_at(page, at + joint.len()).is_empty()) {
            Some(joint) => at += joint.len(),
            None => return at,
        }
    }
}

/// After the bracket that closes the one at `open`. Strings and comments are passed over.
fn closed(page: &str, open: usize) -> usize {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\]|\\.)'|//.*|[()\[\]{}]"#).expect("the pattern is valid")
    });
    let mut depth = 0;
    for token in TOKEN.find_iter(&page[open..]) {
        depth += i32::from(matches!(token.as_str(), "(" | "[" | "{"))
            - i32::from(matches!(token.as_str(), ")" | "]" | "}"));
        if depth <= 0 {
            return open + token.end();
        }
    }
    page.len()
}

#[cfg(test)]
mod tests {
    use super::CodeOfPage;

    #[test]
    fn a_page_becomes_a_class_whose_places_are_the_pages() {
        let page = "@inject HttpClient Http\n@* @no *@ a@b.c\n@foreach (var c in All) {\n<Card Item=\"c\" Title=\"A b\">@c.Title.</Card> }\n@code { List<Course> All; }";
        let code = CodeOfPage::of("Page", page);
        assert_eq!(
            code.text.split_whitespace().collect::<Vec<_>>().join(" "),
            "partial class Page { HttpClient Http; List<Course> All; void Render() { foreach (var c in All) {} \
             _ = new Card { Item = c }; _ = c.Title; }}"
        );
        let at = code.text.find("c.Title").unwrap();
        assert_eq!(&page[code.in_page((at..at + 7).into()).bytes()], "c.Title");
    }

    #[test]
    fn a_page_that_is_cut_anywhere_is_read() {
        let page = "@model É\n@{ var é = \"}\"; }@if (é) { <A B=\"@(é.x)\" C=\"é\"/> @await F(é)[0] }\n var é;@@é @code {é}";
        for (end, _) in page.char_indices() {
            assert!(CodeOfPage::of("P", &page[..end]).text.ends_with("}}"));
        }
    }
}
