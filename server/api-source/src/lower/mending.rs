//! Valid code that a grammar refuses, made acceptable with every position kept.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use precedent_syntax::{Document, Language};
use regex::Regex;

/// `None` if the document can be parsed as it is, or no remedy is known.
pub(super) fn mended(document: &Document) -> Option<Document> {
    let first =
        with_semicolons(document).or_else(|| as_tsx(document)).or_else(|| with_filled_arrays(document));
    without_types_of_tags(first.as_ref().unwrap_or(document)).or(first)
}

fn is_typescript(document: &Document) -> bool {
    matches!(document.language(), Some(Language::TypeScript | Language::Tsx))
}

/// TypeScript's grammar takes a member such as `in_progress` for the operator `in`, unless a semicolon is before it.
fn with_semicolons(document: &Document) -> Option<Document> {
    static MEMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?-u)([\w\]>"']\r?\n[ \t]*)[ \t]((?:in|instanceof)[_$0-9]\w*\??:)"#));
    (is_typescript(document) && MEMBER.is_match(document.text()))
        .then(|| Document::new(document.language(), &MEMBER.replace_all(document.text(), "$1;$2")))
}

/// JavaScript's grammar refuses some valid JSX, such as an attribute called `in`, and Flow's types. TSX's takes most.
fn as_tsx(document: &Document) -> Option<Document> {
    if document.language() != Some(Language::JavaScript) || !document.tree()?.root_node().has_error() {
        return None;
    }
    let typed = Document::new(Some(Language::Tsx), document.text());
    (!typed.tree()?.root_node().has_error()).then_some(typed)
}

/// TypeScript's grammar refuses some type arguments before a template, which styled components often have.
fn without_types_of_tags(document: &Document) -> Option<Document> {
    static TYPES: LazyLock<Regex> = LazyLock::new(|| pattern(r"([\w)])(<\{[^`]*?\}>)`"));
    if !is_typescript(document)
        || !document.tree()?.root_node().has_error()
        || !TYPES.is_match(document.text())
    {
        return None;
    }
    let blanked = TYPES.replace_all(document.text(), |found: &regex::Captures<'_>| {
        let blanks = String::from_iter(found[2].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        format!("{}{blanks}`", &found[1])
    });
    Some(Document::new(document.language(), &blanked))
}

/// Kotlin's grammar refuses an annotation's empty array. A number in it is no path and no name.
fn with_filled_arrays(document: &Document) -> Option<Document> {
    let (language, text) = (document.language(), document.text());
    (language == Some(Language::Kotlin) && text.contains("= []"))
        .then(|| Document::new(language, &text.replace("= []", "=[0]")))
}

#[cfg(test)]
mod tests {
    use precedent_base::RelPath;

    use super::{Document, Language};
    use crate::lower::summarize;

    fn is_whole(name: &str, text: &str) -> bool {
        let path = RelPath::new(name);
        summarize(&path, &Document::new(Language::of(&path), text)).damage.is_none()
    }

    #[test]
    fn valid_code_is_not_called_broken() {
        assert!(is_whole("a.jsx", "const a = <Collapse in={open} />;"));
        assert!(is_whole(
            "a.tsx",
            "const A = styled('div')<{ loading?: string; done?: string }>`\n  height: 4px;\n`;"
        ));
        assert!(is_whole("A.kt", "@Table(uniqueConstraints = [])\ndata class A(val id: Int)\n"));
    }

    #[test]
    fn broken_code_stays_so() {
        assert!(!is_whole("a.jsx", "const a = <Collapse in={open />;"));
        assert!(!is_whole("a.tsx", "const A = styled('div'<{ done?: string }>`a`;"));
    }
}
