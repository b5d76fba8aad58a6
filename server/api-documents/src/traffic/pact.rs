//! Pact files, versions 2 to 4. The expected body is what the consumer reads.

use precedent_formats::{Node, Value};

use super::{
    Client, Exchange, Sink,
    exchange::{KeyPath, paths_in, paths_in_base64, paths_in_text},
    input::Document,
};

pub(super) fn read(document: &Document, sink: &mut dyn Sink) -> Result<(), String> {
    let pact = &document.top;
    let name_of = |party| pact.get(party)?.text_of("name").filter(|name| !name.trim().is_empty());
    let client = Client::named(
        name_of("consumer").or(sink.consumer()).ok_or("the pact names no consumer. Name it with --app")?,
    );
    let client = client.about(name_of("provider").unwrap_or_default());
    sink.not_http(pact.items_of("messages").len() as u64);
    for interaction in pact.items_of("interactions") {
        if interaction.text_of("type").is_some_and(|kind| !kind.ends_with("HTTP")) {
            sink.not_http(1);
            continue;
        }
        match exchange(interaction) {
            Some(exchange) => sink.add(
                client.clone(),
                &Exchange { provider: name_of("provider").map(str::to_owned), ..exchange },
                None,
            ),
            None => sink.bad(document.line_of(interaction), "the interaction has no request with a path"),
        }
    }
    Ok(())
}

fn exchange(interaction: &Node) -> Option<Exchange> {
    let (request, response) = (interaction.get("request")?, interaction.get("response"));
    let plain = Exchange::new(request.text_of("method").unwrap_or("GET"), request.text_of("path")?);
    let is_v4 = interaction.get("type").is_some();
    // A test of an error sends something wrong on purpose, and reads another body.
    if response.and_then(|it| it.text_of("status")).is_some_and(|status| !status.starts_with('2')) {
        return Some(Exchange { shows_query: false, ..plain });
    }
    Some(Exchange {
        url: format!("{}?{}", plain.url, request.get("query").map(query).unwrap_or_default()),
        sends: body(request, is_v4),
        headers: request.entries_of("headers").iter().map(|header| header.key.to_string()).collect(),
        reads: response.and_then(|it| body(it, is_v4)).unwrap_or_default(),
        ..plain
    })
}

/// A string in version 2, and lists by name after it.
fn query(written: &Node) -> String {
    let pairs = written.entries().iter().map(|entry| {
        let values = entry.node.items().iter().chain([&entry.node]).filter_map(Node::text);
        format!("{}={}", entry.key, Vec::from_iter(values).join(",").replace(['&', '#'], ""))
    });
    written.text().map_or_else(|| Vec::from_iter(pairs).join("&"), str::to_owned)
}

fn body(message: &Node, is_v4: bool) -> Option<Vec<KeyPath>> {
    let written = message.get("body")?;
    let content = written.get("content").filter(|_| is_v4).unwrap_or(written);
    match &content.value {
        Value::Scalar(text) if matches!(written.text_of("encoded"), Some("base64" | "true")) => {
            paths_in_base64(text)
        }
        Value::Scalar(text) => paths_in_text(text),
        _ => Some(paths_in(content)),
    }
}
