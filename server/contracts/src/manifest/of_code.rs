//! An application's calls as a manifest has them: names and the lines that read them, with no code.

use std::collections::BTreeSet;

use api_documents::{
    looks_like_secret,
    manifest::{Always, Call, Role, dotted},
};
use api_model::{
    Name,
    url::Url,
    usage::{Confidence, HttpCall},
};

use precedent_base::RelPath;

use crate::{links::Links, world::World};

/// A call whose provider is not at hand is kept as the code writes it, for the provider to match.
pub(crate) fn calls_of(world: &World, links: &Links, consumer: usize) -> Vec<Call> {
    let (app, mut calls) = (&world.apps[consumer], Vec::new());
    for linked in &links.consumers[consumer].calls {
        let call = &world.analyses[consumer].usage.calls[linked.call];
        if call.is_guess && linked.targets.is_err() && !call.urls.iter().any(|url| url.contains("api/")) {
            continue;
        }
        let inside = |file: &RelPath| file.inside(app.folder.as_str()).unwrap_or(file.as_str()).to_owned();
        let from = BTreeSet::from([inside(&world.used_at(consumer, call.place).path)]);
        let reads = call
            .reads
            .iter()
            .rev()
            .filter(|read| !read.path.is_empty())
            .map(|read| (read, world.used_at(consumer, read.place)));
        let lines = reads
            .map(|(read, at)| (dotted(&read.path), format!("{}:{}", inside(&at.path), at.line())))
            .collect();
        let common = Call { from, lines, ..uses_of(call) };
        for target in linked.targets().iter().filter(|target| target.app != consumer) {
            let (api, request) = (
                world.apps[target.app].name.clone(),
                world.analyses[target.app].surface.label_of(target.endpoint),
            );
            calls.push(Call { api, request, unsure: !target.is_sure, ..common.clone() });
        }
        for mut url in call.urls.iter().map(|url| Url::parse(url)).filter(|_| linked.targets.is_err()) {
            url.segments
                .iter_mut()
                .for_each(|segment| _ = segment.take_if(|literal| looks_like_secret(literal)));
            if url.segments.iter().all(Option::is_none) {
                continue;
            }
            let host = url
                .host
                .iter()
                .flat_map(|host| [host.clone()].into_iter().chain(url.port.map(|port| format!(":{port}"))));
            let settings = url.hints.iter().filter(|hint| !hint.is_empty()).cloned().collect();
            let written = Call { host: host.collect(), settings, ..common.clone() };
            let methods = call
                .methods
                .iter()
                .map(Name::as_str)
                .chain(call.methods.is_empty().then_some(api_model::surface::ANY_METHOD));
            calls.extend(
                methods.map(|method| Call { request: format!("{method} {}", url.path()), ..written.clone() }),
            );
        }
    }
    calls
}

fn uses_of(code: &HttpCall) -> Call {
    let mut call = Call { always: Always::of(code), ..Call::default() };
    for read in code.reads.iter().filter(|read| !read.path.is_empty()) {
        call.add_use(
            if read.confidence == Confidence::Possible { Role::MayRead } else { Role::Reads },
            &read.path,
        );
    }
    code.sends.iter().flatten().for_each(|&name| call.add_use(Role::Sends, &[name]));
    code.query_names().for_each(|name| call.add_use(Role::Query, &[name]));
    call
}
