//! A cell's text: shared strings, and numbers that are shown as dates or percentages.

use std::{collections::BTreeMap, sync::LazyLock};

use jiff::{Span, civil::date};
use precedent_base::text::pattern;
use regex::{Captures, Regex};
use roxmltree::Node;

use crate::{
    Cell, Error,
    package::{Package, Relation},
    xml,
};

/// How a workbook writes a character that XML cannot hold.
pub(super) static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern("_x([0-9A-Fa-f]{4})_"));
/// The parts of a number format that are no placeholders.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"]*"|\[[^\]]*\]|[\\_*]."#));

#[derive(Clone, Debug, PartialEq, Eq)]
enum Look {
    /// With the currency sign that the format puts before it, if any.
    Number(String),
    Date,
    Percentage,
    Text,
}

pub(super) struct Values {
    strings: Vec<String>,
    /// By style.
    looks: Vec<Look>,
    counts_from_1904: bool,
}

impl Values {
    pub(super) fn read(
        package: &mut Package<'_>,
        relations: &[Relation],
        workbook: Node<'_, '_>,
    ) -> Result<Self, Error> {
        let system = xml::child(workbook, "workbookPr").and_then(|it| it.attribute("date1904"));
        let counts_from_1904 = matches!(system, Some("1" | "true"));
        let mut values = Self { strings: Vec::new(), looks: Vec::new(), counts_from_1904 };
        if let Some(text) = package.related(relations, "sharedStrings")? {
            values.strings = xml::children(xml::parse(&text)?.root_element(), "si").map(rich_text).collect();
        }
        if let Some(text) = package.related(relations, "styles")? {
            let styles = xml::parse(&text)?;
            let formats: BTreeMap<_, _> = xml::all(styles.root(), "numFmt")
                .filter_map(|it| it.attribute("numFmtId").zip(it.attribute("formatCode")))
                .collect();
            let styles = xml::all(styles.root(), "cellXfs").flat_map(|list| xml::children(list, "xf"));
            let ids = styles.map(|style| style.attribute("numFmtId").unwrap_or("0"));
            values.looks = ids.map(|id| look(id, formats.get(id).copied())).collect();
        }
        Ok(values)
    }

    pub(super) fn cell(&self, node: Node<'_, '_>) -> Cell {
        let value = xml::child(node, "v").and_then(|value| value.text()).unwrap_or_default();
        let look = node.attribute("s").and_then(|style| self.looks.get(style.parse::<usize>().ok()?));
        let text = match node.attribute("t") {
            Some("s") => value.parse().ok().and_then(|at: usize| self.strings.get(at).cloned()),
            Some("inlineStr") => xml::child(node, "is").map(rich_text),
            Some("b") => Some(if value == "1" { "TRUE" } else { "FALSE" }.to_owned()),
            Some("e") => None,
            Some("str" | "d") => Some(value.to_owned()),
            _ => value.parse().ok().and_then(|number| self.shown(number, look)),
        };
        Cell {
            text: text.unwrap_or_default().trim().to_owned(),
            is_formula: xml::child(node, "f").is_some(),
            span: node.range(),
            recasts_numbers: !matches!(look, None | Some(Look::Number(_))),
            ..Cell::default()
        }
    }

    fn shown(&self, number: f64, look: Option<&Look>) -> Option<String> {
        // A spreadsheet shows 15 digits, which hides the error in 1.1000000000000001.
        let rounded = |number: f64| format!("{number:.14e}").parse::<f64>().unwrap_or(number);
        Some(match look {
            Some(Look::Date) => {
                let epoch = if self.counts_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
                epoch.checked_add(Span::new().try_days(number as i64).ok()?).ok()?.to_string()
            }
            Some(Look::Percentage) => format!("{}%", rounded(number * 100.0)),
            Some(Look::Number(sign)) => format!("{sign}{}", rounded(number)),
            _ => rounded(number).to_string(),
        })
    }
}

/// A format without a `code` is one of those that ECMA-376 numbers.
fn look(id: &str, code: Option<&str>) -> Look {
    let placeholders = LITERAL.replace_all(code.unwrap_or_default(), "").to_lowercase();
    match id.parse().unwrap_or(0) {
        14..=17 | 22 | 27..=31 | 34..=36 | 50..=58 if code.is_none() => Look::Date,
        9 | 10 => Look::Percentage,
        49 => Look::Text,
        _ if placeholders.contains(['y', 'd']) => Look::Date,
        _ if placeholders.contains('%') => Look::Percentage,
        _ => {
            let code = code.unwrap_or_default().replace("[$", "");
            Look::Number(code.chars().find(|it| "$€£¥₹".contains(*it)).into_iter().collect())
        }
    }
}

/// Without the pronunciation that Japanese text carries.
fn rich_text(node: Node<'_, '_>) -> String {
    let pieces = xml::all(node, "t").filter(|piece| !piece.parent().is_some_and(|it| xml::is(it, "rPh")));
    let text: String = pieces.filter_map(|piece| piece.text()).collect();
    let character = |found: &Captures<'_>| {
        let character = u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32);
        character.filter(|it| *it != '\r').map(String::from).unwrap_or_default()
    };
    ESCAPE.replace_all(&text, character).into_owned()
}
