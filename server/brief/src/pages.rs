//! The brief, and the answer to a question about it, as pages.

use precedent_base::words::markdown_code;
use precedent_explain::{
    Cited, Evidence, Page,
    markdown::{bullets, code_block, prose},
};
use serde_json::json;

use crate::{Brief, Item, Line, Suggestion};

impl Brief {
    pub fn page(&self, with_why: bool) -> Page {
        let offer = |it: &Suggestion| format!("{} {}.", line(&it.id, &it.text, &it.source), prose(&it.why));
        let section =
            |heading: &str, body: String| if body.is_empty() { body } else { format!("{heading}{body}") };
        let more = (self.more > 0).then(|| format!("and {} more", self.more));
        let blocks = [
            format!("# {}", self.date.strftime("%A %-d %B")),
            prose(&self.opening),
            bullets(self.items.iter().map(|it| line(&it.id, &it.text, &it.source)).chain(more)),
            section("## Planned\n\n", bullets(self.plans.iter().map(offer))),
            section("## Suggestions\n\n", bullets(self.suggestions.iter().map(offer))),
            section("**Tip:** ", self.tip.as_deref().map(prose).unwrap_or_default()),
            section("> ", prose(&self.notes.join(" "))),
            if with_why {
                format!("## Why\n\n{}", code_block("text", &self.why.to_string()))
            } else {
                String::new()
            },
        ];
        let text = Vec::from_iter(blocks.into_iter().filter(|block| !block.is_empty())).join("\n\n") + "\n";
        let first = self.items.first().map(|it| format!(" {}.", it.text)).unwrap_or_default();
        let cite = |(index, it): (usize, &Item)| {
            let kind = json!(it.kind);
            let observed = Evidence::observed(kind.as_str().unwrap_or_default(), &it.text, &it.source);
            Cited {
                number: index + 1,
                evidence: Evidence { id: it.fact.clone(), date: it.due, ..observed },
                cited: true,
            }
        };
        let evidence = self.items.iter().enumerate().map(cite).collect();
        Page {
            summary: prose(&format!("{}{first}", self.opening)),
            evidence,
            ..Page::fixed("The brief", text)
        }
    }
}

pub fn answer_page(question: &str, heading: &str, lines: &[Line], more: usize, notes: &[String]) -> Page {
    let cite = |(index, it): (usize, &Line)| {
        let evidence = Evidence {
            id: it.fact.clone(),
            date: it.date,
            ..Evidence::observed(it.kind, &it.text, &it.source)
        };
        Cited { number: index + 1, evidence, cited: true }
    };
    let more = (more > 0).then(|| format!("and {more} more"));
    let list = bullets(lines.iter().map(|it| line(&it.id, &it.text, &it.source)).chain(more));
    let blocks = [prose(heading), list].into_iter().chain(notes.iter().map(|note| prose(note)));
    let text = Vec::from_iter(blocks.filter(|block| !block.is_empty())).join("\n\n");
    let first = lines.first().map(|it| format!(" {}", it.text)).unwrap_or_default();
    Page {
        summary: prose(&format!("{heading}{first}")),
        evidence: lines.iter().enumerate().map(cite).collect(),
        ..Page::fixed(question, text.trim_end().to_owned() + "\n")
    }
}

fn line(id: &str, text: &str, source: &str) -> String {
    format!("{} {} ({})", markdown_code(id), prose(text), prose(source))
}
