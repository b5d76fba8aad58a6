//! Joins manifests with the endpoints that their calls reach.

use api_documents::manifest::{Call, Manifest, Role, Source, keys_of};
use api_model::{
    Name,
    surface::Part,
    url::{Url, endpoint_key},
    usage::{Confidence, How},
};
use precedent_base::{Date, Location, RelPath, dates};
use precedent_formats::Node;
use rustc_hash::FxHashMap;

use crate::{
    dependency::{Attested, Dependency, Sighting},
    links::{ConsumerLinks, Versions},
    matching::{Directory, Doubt, Target, find_app},
    world::World,
};

#[derive(Clone, Debug)]
pub(crate) struct Stated {
    pub(crate) manifest: Manifest,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// A file in the workspace, with its tree for the lines.
    File(RelPath, Node),
    Imported,
    Pulled,
}

impl Stated {
    pub(crate) fn link(
        &self,
        world: &World,
        directory: &Directory,
        surfaces: &Versions<'_>,
        today: Date,
    ) -> ConsumerLinks {
        let (mut links, mut apis) = (ConsumerLinks::default(), FxHashMap::default());
        let consumer = &self.manifest.consumer;
        // The code itself is fresher than what was exported from it.
        let is_here =
            world.apps.iter().any(|app| app.is_own() && app.name == *consumer && !app.sources.is_empty());
        for (number, call) in
            self.manifest.calls.iter().enumerate().filter(|(_, call)| !is_here || call.source != Source::Code)
        {
            let (method, path) = call.request.split_once(' ').unwrap_or_default();
            let mut url = Url::parse(&if call.host.is_empty() {
                path.to_owned()
            } else {
                format!("//{}{path}", call.host)
            });
            url.hints =
                call.settings.iter().chain([&call.api]).filter(|hint| !hint.is_empty()).cloned().collect();
            let doubt =
                if matches!(self.origin, Origin::Pulled) { Doubt::MayBeElsewhere } else { Doubt::None };
            let api = *apis
                .entry(&call.api)
                .or_insert_with(|| find_app(&world.apps, &call.api).filter(|_| !call.api.is_empty()));
            links.segments.extend(url.segments.iter().flatten().copied().map(crate::matching::as_landmark));
            let seen = call.last_seen().unwrap_or(self.manifest.seen);
            let attested = Attested {
                source: self.source_of(call, None),
                requests: Some(call.requests.values().sum()).filter(|&total| total > 0),
                age_days: dates::days_between(seen, today).max(0),
            };
            let endpoint = endpoint_key(method, path);
            let targets = match api
                .filter(|&app| surfaces[app].iter().any(|it| it.endpoints_at(endpoint).next().is_some()))
            {
                Some(app) => vec![Target::sure(app, endpoint)],
                None => directory.resolve_stated(url, method, api, doubt),
            };
            for target in targets.iter().filter(|target| world.apps[target.app].is_own()) {
                let dependency = |part, path: &[Name], how, is_sure: bool, location| {
                    let line = call
                        .lines
                        .get(&api_documents::manifest::dotted(path))
                        .filter(|_| part == Part::Response);
                    let is_sure = is_sure && target.is_sure && !call.unsure;
                    let confidence = if is_sure { Confidence::Declared } else { Confidence::Possible };
                    let sightings = vec![Sighting {
                        confidence,
                        how,
                        location,
                        expects: None,
                        attested: Some(Attested { source: self.source_of(call, line), ..attested.clone() }),
                    }];
                    Dependency {
                        part,
                        sightings,
                        ..Dependency::new(
                            &world.apps[target.app].folder,
                            target.endpoint,
                            path,
                            consumer,
                            None,
                            seen,
                        )
                    }
                };
                let whole =
                    dependency(Part::Response, &[], How::Calls, true, self.line_of(world, number, None));
                links.stated_inputs.push((whole.clone(), call.always.clone()));
                links.dependencies.push(whole);
                links.providers.insert(target.app);
                for (&role, dotted) in
                    call.uses.iter().flat_map(|(role, paths)| paths.iter().map(move |path| (role, path)))
                {
                    let ((part, how), path) = (role.part_and_how(), keys_of(dotted));
                    let is_use = match call.source {
                        Source::Code if part.is_input() => {
                            surfaces[target.app].iter().any(|it| it.takes_only(target.endpoint, part, &path))
                        }
                        _ => surfaces[target.app]
                            .iter()
                            .any(|it| !it.fields_at(target.endpoint, part, &path).is_empty()),
                    };
                    let location = || self.line_of(world, number, Some((role, dotted)));
                    links.dependencies.extend(
                        is_use.then(|| dependency(part, &path, how, role != Role::MayRead, location())),
                    );
                }
            }
        }
        links
    }

    /// "the pact petstore.json", to follow "according to".
    fn source_of(&self, call: &Call, line: Option<&String>) -> String {
        let files = line
            .cloned()
            .unwrap_or_else(|| precedent_base::words::short_list(&Vec::from_iter(&call.from), 2));
        let own = match call.source {
            Source::Code if files.is_empty() => "its code".to_owned(),
            Source::Code => format!("its {files}"),
            Source::Declared => "a declaration".to_owned(),
            other => format!("the {} {files}", other.noun()).trim_end().to_owned(),
        };
        if matches!(self.origin, Origin::Pulled) { own + ", through api sync" } else { own }
    }

    fn line_of(&self, world: &World, number: usize, used: Option<(Role, &str)>) -> Option<Location> {
        let Origin::File(path, tree) = &self.origin else { return None };
        let call = tree.items_of("calls").get(number)?;
        let node = match used {
            Some((role, dotted)) => {
                let listed = call.get("uses")?.items_of(serde_json::json!(role).as_str()?);
                listed.iter().find(|node| node.text() == Some(dotted))?
            }
            None => call.get("request")?,
        };
        Some(Location { path: path.clone(), range: world.snapshot.summary(path)?.lines.range(node.span) })
    }
}
