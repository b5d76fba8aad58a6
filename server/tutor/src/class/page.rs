//! A class's report as one HTML page, with no script and nothing to fetch. Its charts are bars in tables.

use super::{ClassReport, Group};
use crate::Rule;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Class report</title>
<style>
:root { color-scheme: light dark; font: 16px/1.4 system-ui, sans-serif; }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .35rem .6rem; text-align: left; border-bottom: 1px solid #8884; overflow-wrap: anywhere; }
tbody th { font-weight: normal; }
.bar { display: inline-block; height: .9rem; margin-right: .5rem; background: #3b7dd8; print-color-adjust: exact; }
</style>
<h1>Class report</h1>
"#;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn title_of(kind: &str) -> &str {
    Rule::named(kind).next().map_or(kind, |rule| rule.title())
}

/// A row is its name, the number that its bar shows, and two more cells.
fn table(heading: &str, columns: [&str; 4], rows: Vec<(String, u64, [String; 2])>) -> String {
    let Some(longest) = rows.iter().map(|(_, number, _)| (*number).max(1)).max() else {
        return String::new();
    };
    let head = String::from_iter(columns.map(|name| format!("<th scope=\"col\">{name}</th>")));
    let mut html = format!("<h2>{heading}</h2>\n<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n");
    for (name, number, rest) in rows {
        let bar = format!("<span class=\"bar\" style=\"width: {}%\"></span>{number}", 80 * number / longest);
        let rest = String::from_iter(rest.map(|cell| format!("<td>{}</td>", escaped(&cell))));
        html += &format!("<tr><th scope=\"row\">{}</th><td>{bar}</td>{rest}</tr>\n", escaped(&name));
    }
    html + "</tbody>\n</table>\n"
}

impl ClassReport {
    pub fn html(&self) -> String {
        let mistakes = self.mistakes.iter().map(|total| {
            let name = format!("{} ({})", title_of(&total.kind), total.language);
            (name, total.students as u64, [total.unresolved.to_string(), total.failures.to_string()])
        });
        let rows = |groups: &[Group]| {
            Vec::from_iter(groups.iter().map(|group| {
                let commonest = Vec::from_iter(group.commonest.iter().map(|kind| title_of(kind))).join("; ");
                (group.name.clone(), group.failures, [group.students.to_string(), commonest])
            }))
        };
        [
            format!("{HEAD}<p>{}</p>\n", self.summary()),
            table("Mistakes", ["Mistake", "Students", "Still unresolved", "Failures"], mistakes.collect()),
            table("Exercises", ["Exercise", "Failures", "Students", "Commonest"], rows(&self.exercises)),
            table("Weeks", ["Week of", "Failures", "Students", "Commonest"], rows(&self.weeks)),
        ]
        .concat()
    }
}

#[cfg(test)]
mod tests {
    use crate::{ClassReport, Export};

    #[test]
    fn a_students_text_stays_text_and_bars_are_to_scale() {
        let tally = |name, count| {
            format!(r#"{{"exercise": "{name}", "week": "2026-03-02", "kind": null, "count": {count}}}"#)
        };
        let failures = [tally("<script>", 4), tally("Sums", 1)].join(",");
        let export = Export::parse(&format!(
            r#"{{"format": 1, "unexplained": 5, "mistakes": [], "failures": [{failures}]}}"#
        ));
        let html = ClassReport::of(&[export.unwrap()]).html();
        assert!(html.contains("&lt;script&gt;") && !html.contains("<script"), "{html}");
        assert!(html.contains("width: 80%\"></span>4") && html.contains("width: 20%\"></span>1"), "{html}");
    }
}
