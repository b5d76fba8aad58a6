//! Gives a key another spelling where code writes it, or where a consumer's type declares it.

use api_model::Name;
use api_source::lower::summarize;
use precedent_base::{LineIndex, Location, RelPath};
use precedent_syntax::{Document, Language};

use super::{annotate, serializer::Serializer};

/// Whether a reply is read through classes, whose members need not be spelt as their keys are.
pub(crate) fn has_classes(language: Language) -> bool {
    matches!(language, Language::Java | Language::Kotlin | Language::Go | Language::CSharp)
}

/// `None` unless the place spells the key itself. `is_entry` says that it makes an object, and does not read one.
pub(crate) fn key(at: &Location, text: &str, [old, new]: [&str; 2], is_entry: bool) -> Option<String> {
    let span = LineIndex::new(text).span(text, at.range).bytes();
    let start = span.start + text.get(span)?.rfind(old)?;
    let (before, after) = (&text[..start], &text[start + old.len()..]);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (last, next) = (before.trim_end().chars().last()?, after.trim_start().chars().next()?);
    let is_script = !Language::of(&at.path).is_some_and(|it| has_classes(it) || it == Language::Python);
    let spelling = match (last, next) {
        _ if before.ends_with(is_word) || after.starts_with(is_word) => return None,
        _ if after.starts_with(['"', '\'']) && before.ends_with(['"', '\'', '.']) => new.to_owned(),
        ('(' | ',', '=') if is_entry && at.path.extension() == "py" => new.to_owned(),
        ('.', _) | ('{' | ',', ':') if is_script => new.to_owned(),
        // In `{ title }` the key is a variable too. In `{{ title }}` it is nothing else.
        ('{' | ',', ',' | '}' | '=')
            if is_script && !before.trim_end().ends_with("{{") && at.path.extension() != "html" =>
        {
            format!("{new}: {old}")
        }
        _ => return None,
    };
    Some(format!("{before}{spelling}{after}"))
}

/// `None` unless this text declares the type, in a way that is known to be obeyed.
pub(crate) fn member(
    path: &RelPath,
    text: &str,
    class: Name,
    names @ [old, new]: [&str; 2],
) -> Option<String> {
    let language = Language::of(path).filter(|_| text.contains(class.as_str()))?;
    let summary = summarize(path, &Document::new(Some(language), text));
    let fields = &summary.code()?.classes.iter().find(|it| it.name == class)?.fields;
    let is_named = |extent| {
        [format!("\"{old}\""), format!("\"{old},")]
            .iter()
            .any(|quoted| text[summary.span(extent).bytes()].contains(quoted))
    };
    let field = fields
        .iter()
        .find(|it| is_named(it.extent))
        .or_else(|| fields.iter().find(|it| it.name.eq_ignore_ascii_case(old)))?;
    let span = summary.span(field.mark);
    match language {
        Language::Python => None,
        _ if has_classes(language) => {
            let serializer = Serializer::named_in(language, text);
            annotate::with_wire_name(path, text, summary.lines.range(span).start, names, Some(serializer?))
        }
        _ => (field.name == old).then(|| {
            format!("{}{}", &text[..span.start as usize], text[span.start as usize..].replacen(old, new, 1))
        }),
    }
}
