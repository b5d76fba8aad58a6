//! The commands behind the plugins' side bars.

use precedent_workspace::{
    Command,
    views::{Row, View},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::ls_types as lsp;

use super::pages;
use crate::lsp::{
    call::{Call, Reply},
    uri,
};

pub(super) fn view(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        view: View,
        query: Option<String>,
    }
    let Arguments { view, query } = call.arguments()?;
    let rows = call.workspace.view(view, query.as_deref())?;
    let folder = json!(call.places.uri(&call.workspace.context, &"".into()));
    Ok(Reply::Done(json!({ "rows": rows_json(call, &folder, rows) })))
}

pub(super) fn fact_page(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let id = call.id()?;
    pages::show(call, &call.workspace.fact_page(&id)?, &format!("memory-{id}"))
}

/// A key with nothing to say is left out.
fn rows_json(call: &Call<'_>, folder: &Value, rows: Vec<Row>) -> Value {
    let row_json = |row: Row| {
        let command_json = |mut command: Command| {
            command.arguments["uri"] = folder.clone();
            json!({ "title": command.title, "command": command.name, "arguments": [command.arguments] })
        };
        let location = row.location.and_then(|at| match row.elsewhere {
            None => call.places.location(&call.workspace.context, &at),
            Some(root) => {
                let start = lsp::Position::new(at.range.start.line, 0);
                Some(lsp::Location::new(
                    uri::of_file(root.join(at.path.as_str()))?,
                    lsp::Range::new(start, start),
                ))
            }
        });
        let keys = [
            ("label", json!(row.label)),
            ("description", json!(row.description)),
            ("tooltip", json!(row.tooltip)),
            ("icon", json!(row.icon)),
            ("location", json!(location)),
            ("details", json!(row.details.map(command_json))),
            ("actions", row.actions.into_iter().map(command_json).collect()),
            ("fact", json!(row.fact)),
            ("field", json!(row.field)),
            ("expanded", json!(row.expanded)),
            ("children", rows_json(call, folder, row.children)),
        ];
        let is_empty =
            |value: &Value| value.is_null() || *value == "" || *value == false || *value == json!([]);
        Value::from_iter(keys.into_iter().filter(|(key, value)| *key == "label" || !is_empty(value)))
    };
    rows.into_iter().map(row_json).collect()
}
