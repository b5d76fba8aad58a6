//! Clients that are declared as annotated Java interfaces.

use api_model::{Name, url::HOLE};

use super::{
    heap::Kind,
    http::ClientState,
    machine::Machine,
    program::FunctionRef,
    value::{Arguments, Atom, TypeId, Value},
};
use crate::tables::{ANNOTATIONS, TYPES};

impl<'a> Machine<'a> {
    /// A method of a Feign, Spring HTTP, MicroProfile or Retrofit interface.
    pub(crate) fn call_declared_client(
        &mut self,
        method: FunctionRef,
        receiver: TypeId,
        returned: Option<TypeId>,
        arguments: &Arguments,
    ) -> Option<Value> {
        let mapping = self.mapping_of(method)?;
        let class = self.ty(receiver).class?;
        let marker = self.program.class(class).modifiers.any_annotation(&ANNOTATIONS.clients);
        if marker.is_none() && self.descendants(class).into_iter().any(|other| self.is_controller(other)) {
            return None;
        }
        let beside = FunctionRef { file: class.file, index: 0 };
        let mut argument = |expression: Option<&'a _>| {
            let value = expression
                .map(|expression| self.constant(expression, beside, Some(class)))
                .unwrap_or_default();
            value
                .texts()
                .filter(|text| !text.is_empty())
                .map(|text| self.with_settings(&text))
                .collect::<Value>()
        };
        let marker = marker.filter(|marker| !ANNOTATIONS.paths.iter().any(|path| path == marker.name()));
        let names: Vec<&str> = ANNOTATIONS.client_names.iter().map(Name::as_str).collect();
        let provider = argument(marker.and_then(|marker| marker.first_or(&names)));
        let address = argument(
            marker.and_then(|marker| ANNOTATIONS.client_urls.iter().find_map(|key| marker.named(key))),
        );
        let prefix = argument(marker.and_then(|marker| marker.named("path")));

        let label = provider.texts().next().unwrap_or(self.program.class(class).name);
        let configured = self.setting(&format!("quarkus.rest-client.{label}.url"), &Value::default());
        let hint = Value::from(super::text::hinted(
            &label.replace([api_model::url::HINT_START, api_model::url::HINT_END, HOLE], ""),
            "",
        ));
        let base = match () {
            () if !address.is_empty() => self.concatenate(&[hint, address]),
            () if marker.is_some_and(|marker| marker.name().ends_with("FeignClient")) => {
                self.concatenate(&[Value::text("http://"), provider])
            }
            () => self.concatenate(&[hint, configured]),
        };
        let mut state = ClientState { url: self.extended_url(&base, &prefix), ..ClientState::default() };
        for paths in [self.class_paths(receiver), mapping.paths] {
            state.url = self.extended_url(&state.url, &paths);
        }
        state.method = mapping.methods.into_iter().map(Atom::Text).collect();
        let query = self.allocate(Kind::Dictionary, arguments.site);
        for (parameter, given) in self.program.function(method).parameters.iter().zip(&arguments.positional) {
            if let Some(name) = self.query_name(parameter, method) {
                self.put(query, name, given, arguments.site);
            } else if parameter.modifiers.any_annotation(&ANNOTATIONS.query_maps).is_some() {
                state.query.insert(Atom::Unknown);
            } else if parameter.modifiers.annotations.is_empty()
                || parameter.modifiers.any_annotation(&ANNOTATIONS.request_bodies).is_some()
            {
                state.payload.add(given);
            }
        }
        state.query.insert(Atom::Object(query));
        let payload = self.send(state, arguments.site);
        let wrappers = std::iter::successors(returned, |&outer| self.content_type(outer));
        let is_wrapped = wrappers
            .into_iter()
            .any(|ty| self.ty(ty).class.is_none() && TYPES.responses.contains(&self.ty(ty).name));
        let response = Value::from(if is_wrapped { Atom::Response(payload) } else { Atom::Body(payload) });
        Some(returned.map_or(response.clone(), |ty| self.bind_unbound(&response, ty)))
    }
}
