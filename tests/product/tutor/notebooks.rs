//! Notebooks: on the command line, and cell by cell in an editor.

use serde_json::{Value, json};

use super::{has_python, places, record};
use crate::support::{Editor, Sandbox};

const CELLS: [(&str, &str); 3] = [
    ("code", "%matplotlib inline\nmarks = [40, 90]\nmarks == []"),
    ("markdown", "The last mark"),
    ("code", "display(1)\nprint(marks[len(marks)])"),
];
const TRACE: &str = "IndexError       Traceback (most recent call last)\nCell In[7], line 2\n      1 display(1)\n\
    ----> 2 print(marks[len(marks)])\n\nIndexError: list index out of range\n";

fn with_notebook() -> Sandbox {
    let sandbox = Sandbox::new();
    let cells = CELLS.map(
        |(kind, code)| json!({ "cell_type": kind, "source": Vec::from_iter(code.split_inclusive('\n')) }),
    );
    sandbox.write("lab.ipynb", format!("\u{feff}{}", json!({ "cells": cells, "nbformat": 4 })));
    sandbox
}

#[test]
fn a_notebook_is_checked_and_run() {
    let sandbox = with_notebook();
    let found = sandbox.json(&["check", "--hints=always", "lab.ipynb"])["findings"].clone();
    assert_eq!(
        (found.as_array().unwrap().len(), &found[0]["cell"], &found[0]["line"]),
        (1, &json!(3), &json!(2))
    );
    if has_python() {
        let verdict = sandbox.json(&["run", "lab.ipynb"]);
        assert_eq!(places(&verdict), ["index-past-end at lab.ipynb:2"]);
        assert!(
            verdict["mistakes"][0]["cell"] == 3 && verdict["mistakes"].to_string().contains("has 2 items"),
            "{verdict}"
        );
    }
    sandbox.write("lab.ipynb", "{\"cells\": [");
    assert!(sandbox.run(&["run", "lab.ipynb"]).stderr.contains("not a Jupyter notebook"));
    assert!(sandbox.run(&["check", "--hints=always", "lab.ipynb"]).stdout.contains("not a Jupyter notebook"));
}

#[test]
fn a_pasted_trace_of_a_cell_gets_its_cause() {
    assert_eq!(record(&Sandbox::new(), TRACE)["mistakes"][0]["kind"], "index-past-end");
}

#[test]
fn a_cell_gets_hints_and_its_runs_are_recorded() {
    let sandbox = with_notebook();
    sandbox.write_user_settings("learner = true");
    let mut editor = Editor::start(&sandbox);
    let (uri, cell) = (editor.uri("lab.ipynb"), |at: usize| format!("vscode-notebook-cell:/lab.ipynb#{at}"));
    let (mut cells, mut texts) = (Vec::new(), Vec::new());
    for (at, (kind, text)) in CELLS.into_iter().enumerate() {
        let (kind, language) = if kind == "code" { (2, "python") } else { (1, "markdown") };
        cells.push(json!({ "kind": kind, "document": cell(at) }));
        texts.push(json!({ "uri": cell(at), "languageId": language, "version": 1, "text": text }));
    }
    let notebook = json!({ "uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": cells });
    editor.notify(
        "notebookDocument/didOpen",
        json!({ "notebookDocument": notebook, "cellTextDocuments": texts }),
    );
    let published = |editor: &mut Editor, version: u32| {
        let is_it = |it: &Value| it["params"]["uri"] == cell(2) && it["params"]["version"] == version;
        editor.wait_for(is_it)["params"]["diagnostics"].clone()
    };
    let at = published(&mut editor, 1)[0]["range"]["start"].clone();
    assert_eq!(at, json!({ "line": 1, "character": 6 }));
    let hover =
        editor.request("textDocument/hover", json!({ "textDocument": { "uri": cell(2) }, "position": at }));
    assert!(hover.to_string().contains("Index past the end"), "{hover}");

    let failed =
        editor.execute("precedent.record", json!({ "uri": uri, "text": TRACE, "cell": 3, "status": 1 }));
    assert_eq!(
        (places(&failed), &failed["mistakes"][0]["cell"]),
        (vec!["index-past-end at lab.ipynb:2".into()], &json!(3))
    );
    let end = json!({ "line": 1, "character": 22 });
    let edit = json!({ "document": { "uri": cell(2), "version": 2 }, "changes": [{ "range": { "start": end, "end": end }, "text": " - 1" }] });
    let change = json!({ "notebookDocument": { "uri": uri, "version": 2 }, "change": { "cells": { "textContent": [edit] } } });
    editor.notify("notebookDocument/didChange", change);
    assert_eq!(published(&mut editor, 2), json!([]));
    for (number, resolved) in [(1, json!([])), (3, json!(["index-past-end"]))] {
        let run = json!({ "uri": uri, "text": "", "cell": number, "status": 0 });
        assert_eq!(editor.execute("precedent.record", run)["resolved"], resolved);
    }
}
