//! `api export` and `api remember --share`: the manifests that this workspace can hand to others.

use std::collections::BTreeMap;

use precedent_base::{Date, RelPath};

use super::lookup::not_found;
use crate::{
    Contracts, Error, Manifest,
    apps::squashed,
    dependency::Dependency,
    manifest::{Call, Origin, Role, Source, calls_of},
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
        for declared in self.remembered.unseen().filter(|it| it.consumer_folder.is_none()) {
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

impl Manifest {
    /// What a file should hold once this is written over `held`. Calls from other sources are kept, and so are
    /// all declarations. `None` if nothing would change but the date.
    pub fn written_over(&self, held: &Self) -> Option<Self> {
        let is_export_of_code =
            self.calls.is_empty() || self.calls.iter().any(|call| call.source == Source::Code);
        let is_replaced = |old: &Call| match old.source {
            Source::Code => is_export_of_code,
            Source::Declared => false,
            _ => self.calls.iter().any(|new| (new.source, &new.api) == (old.source, &old.api)),
        };
        let is_known = |new: &Call| {
            held.calls.iter().any(|old| {
                (old.source, &old.request) == (Source::Declared, &new.request)
                    && new
                        .uses
                        .iter()
                        .all(|(role, paths)| old.uses.get(role).is_some_and(|known| paths.is_subset(known)))
            })
        };
        let added = self.dated_calls().filter(|new| new.source != Source::Declared || !is_known(new));
        let merged = Self::new(
            &held.consumer,
            self.seen,
            held.dated_calls().filter(|old| !is_replaced(old)).chain(added),
        );
        (!merged.says_the_same(held)).then_some(merged)
    }
}
