//! `api export` and `api remember --share`: the manifests that this workspace can hand to others.

use std::collections::BTreeMap;

use api_documents::manifest::{Call, Role, Source};
use precedent_base::{Date, RelPath};

use super::lookup::not_found;
use crate::{
    Contracts, Error, Manifest,
    apps::squashed,
    dependency::Dependency,
    manifest::{Origin, calls_of},
    matching::find_app,
};

impl Contracts {
    /// What each application here asks of others. `app` may also name a consumer that was declared or imported.
    pub fn export(&mut self, app: Option<&str>, today: Date) -> Result<Vec<Manifest>, Error> {
        self.report();
        let in_code = || {
            let own = self.now.apps.iter().enumerate().filter(|(_, app)| app.is_own());
            own.map(|(index, app)| Manifest::new(&app.name, today, calls_of(&self.now, &self.links, index)))
                .filter(|it| !it.calls.is_empty())
        };
        let Some(name) = app else {
            let all = Vec::from_iter(in_code());
            let message = "No application here calls another's API, so there is nothing to export.";
            return if all.is_empty() { Err(Error::BadInput(message.to_owned())) } else { Ok(all) };
        };
        if let Some(index) = find_app(&self.now.apps, name).filter(|&index| self.now.apps[index].is_own()) {
            return Ok(vec![Manifest::new(
                &self.now.apps[index].name,
                today,
                calls_of(&self.now, &self.links, index),
            )]);
        }
        let outside = self.outside_calls();
        match outside.iter().find(|(consumer, _)| squashed(consumer) == squashed(name)) {
            Some((consumer, calls)) => Ok(vec![Manifest::new(consumer, today, calls.iter().cloned())]),
            None => {
                let known = in_code().map(|it| it.consumer).chain(outside.into_keys()).collect();
                Err(not_found(format!("No consumer is called \"{name}\"."), Vec::new(), known))
            }
        }
    }

    /// What was declared or imported here, by consumer.
    pub(super) fn outside_calls(&self) -> BTreeMap<String, Vec<Call>> {
        let mut all = BTreeMap::<String, Vec<Call>>::new();
        for declared in
            self.remembered.unseen().filter(|it| it.consumer_folder.is_none() && !it.is_attested())
        {
            all.entry(declared.consumer.clone()).or_default().extend(self.declared_call(declared));
        }
        for stated in self.surroundings.manifests.iter().filter(|it| matches!(it.origin, Origin::Imported)) {
            all.entry(stated.manifest.consumer.clone()).or_default().extend(stated.manifest.dated_calls());
        }
        all
    }

    pub(super) fn declared_call(&self, declared: &Dependency) -> Option<Call> {
        let provider = self.now.app_at(&declared.provider)?;
        let (api, request) = (
            self.now.apps[provider].name.clone(),
            self.now.analyses[provider].surface.label_of(declared.endpoint),
        );
        let mut call =
            Call { api, request, source: Source::Declared, seen: Some(declared.seen), ..Call::default() };
        call.add_use(Role::Reads, &declared.path);
        Some(call)
    }

    /// Where a consumer's manifest is, or else where it belongs beside a provider.
    pub(super) fn manifest_path(&self, manifest: &Manifest, provider: &RelPath) -> RelPath {
        let is_its = |other: &Manifest| squashed(&other.consumer) == squashed(&manifest.consumer);
        let held = self.now.manifests.iter().find_map(|stated| match &stated.origin {
            Origin::File(path, _) if is_its(&stated.manifest) => Some(path.clone()),
            _ => None,
        });
        held.unwrap_or_else(|| provider.join("consumers").join(&manifest.file_name()))
    }
}
