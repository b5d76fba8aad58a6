//! YAML front matter, in which a site's pages keep their title and their date.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use regex::Regex;

use super::Reader;
use crate::{Block, Role, Text};

static FRONT_MATTER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?Rm)\A---[ \t]*\r?\n((?:(?:[\w-]+:|[ \t]|- |#).*\r?\n|\r?\n)+?)---[ \t]*$"));
static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?Rm)^([\w-]+):[ \t]*["']?(.+?)["']?[ \t]*$"#));

impl Reader<'_> {
    /// Gives where the text after it starts. Other keys are for the site's builder.
    pub(super) fn front_matter(&mut self) -> usize {
        let Some(whole) = FRONT_MATTER.find(self.source) else { return 0 };
        let has_title = self.source[whole.end()..].contains("\n# ");
        let mut texts = Vec::new();
        for field in FIELD.captures_iter(whole.as_str()) {
            let (role, text) = match &*field[1].to_lowercase().replace(['_', '-'], "") {
                "title" if !has_title => (Role::Heading(1), field[2].to_owned()),
                "date" | "updated" | "lastupdated" | "lastmod" | "lastmodified" | "lastreviewed" => {
                    (Role::Paragraph, format!("Last updated: {}", &field[2]))
                }
                "status" => (Role::Paragraph, format!("Status: {}", &field[2])),
                "draft" if &field[2] == "true" => (Role::Paragraph, "Status: draft".to_owned()),
                _ => continue,
            };
            let span = field.get_match().range();
            texts.push(Text { role, text, line: self.line(span.start), span });
        }
        texts.sort_by_key(|text| text.role == Role::Paragraph);
        self.blocks.extend(texts.into_iter().map(Block::Text));
        whole.end()
    }
}
