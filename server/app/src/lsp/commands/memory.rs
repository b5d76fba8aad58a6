//! The editor's commands for the memory, and the doctor.

use precedent_base::RelPath;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::lsp::call::{Call, Reply, with_message};

pub(super) fn list(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    Ok(with_uris(call, &call.workspace.list_memories(&call.arguments()?)?))
}

pub(super) fn search(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        text: String,
    }
    Ok(with_uris(
        call,
        &call.workspace.search_memories(&call.arguments::<Arguments>()?.text, &call.arguments()?)?,
    ))
}

pub(super) fn show(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    Ok(with_uris(call, &call.workspace.show_memory(&call.id()?)?))
}

pub(super) fn forget(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    // Rewriting a large memory takes a second or so, which keystrokes must not wait for.
    let forgetting = call.workspace.start_forgetting(&[call.id()?])?;
    Ok(Reply::slow(
        "Forgetting",
        |_| forgetting.run(),
        |_, forgotten| Ok(Reply::Changed(with_message(&forgotten))),
    ))
}

pub(super) fn log(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        after: Option<i64>,
        limit: Option<u32>,
    }
    let Arguments { after, limit } = call.arguments()?;
    Ok(Reply::Done(json!(call.workspace.memory_log(after.unwrap_or(0), limit.unwrap_or(50))?)))
}

pub(super) fn doctor(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let examination = call.workspace.start_examination();
    Ok(Reply::slow(
        "Checking the set-up",
        |task| Ok(examination.run(&task.cancelled)),
        |_, diagnosis| Ok(Reply::Done(json!(diagnosis))),
    ))
}

/// Gives each memory that has a `path` the editor's `uri` for it.
fn with_uris(call: &Call<'_>, result: &impl Serialize) -> Reply {
    let add = |memory: &mut Value| {
        if let Some(path) = memory["path"].as_str().map(RelPath::new) {
            memory["uri"] = json!(call.places.uri(&call.workspace.context, &path));
        }
    };
    let mut result = json!(result);
    add(&mut result);
    for key in ["memories", "timeline"] {
        result.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().for_each(add);
    }
    Reply::Done(result)
}
