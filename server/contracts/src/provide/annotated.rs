//! Java routes, which Spring and JAX-RS declare by the annotations of `tables/annotations.toml`.

use api_model::{Name, url::http_method};
use api_source::summary::{Call, Dialect, Expr, Modifiers, Parameter};

use super::Handler;
use crate::{
    flow::{Arguments, Atom, ClassRef, FunctionRef, Kind, Machine, Site, TypeId, Value},
    tables::{ANNOTATIONS, TYPES},
};

pub(crate) struct Mapping {
    /// Empty if any method will do.
    pub(crate) methods: Vec<Name>,
    pub(crate) paths: Value,
}

impl<'a> Machine<'a> {
    fn paths_in(&mut self, annotation: &'a Call, beside: FunctionRef, class: Option<ClassRef>) -> Value {
        let written = annotation.first_or(&["value", "path", "url"]).map(Expr::each).unwrap_or_default();
        let path = |expression| {
            let value = self.constant(expression, beside, class);
            self.spellings(&value).into_iter().map(|text| self.with_settings(&text)).collect::<Value>()
        };
        written.into_iter().map(path).collect()
    }

    pub(crate) fn mapping_of(&mut self, method: FunctionRef) -> Option<Mapping> {
        let mut mapping = None;
        for annotation in &self.program.function(method).modifiers.annotations {
            let name = Name::from(annotation.name());
            let verb = ANNOTATIONS.methods.get(&name).copied();
            if verb.is_some() || ANNOTATIONS.paths.contains(&name) {
                let mapping = mapping.get_or_insert(Mapping { methods: Vec::new(), paths: Value::default() });
                let listed = annotation.named("method").map(Expr::each).unwrap_or_default();
                let listed = listed
                    .into_iter()
                    .filter_map(|method| http_method(&method.last_name().or(method.text())?));
                mapping.methods.extend(verb.into_iter().chain(listed));
                mapping.paths.add(&self.paths_in(annotation, method, self.program.class_of(method)));
            }
        }
        mapping
    }

    /// The prefix that a class or the nearest of its ancestors declares.
    pub(crate) fn class_paths(&mut self, ty: TypeId) -> Value {
        let program = self.program;
        let annotated = |(class, _): (ClassRef, _)| {
            Some((class, program.class(class).modifiers.any_annotation(&ANNOTATIONS.paths)?))
        };
        let Some((class, annotation)) = self.ancestors(ty).into_iter().find_map(annotated) else {
            return Value::default();
        };
        self.paths_in(annotation, FunctionRef { file: class.file, index: 0 }, Some(class))
    }

    /// The annotations of a class, of its ancestors, and of the application's own annotations on those.
    fn inherited_modifiers(&mut self, class: ClassRef) -> Vec<&'a Modifiers> {
        let program = self.program;
        let own = self
            .class_ancestors(class)
            .into_iter()
            .map(|(ancestor, _)| (ancestor.file, &program.class(ancestor).modifiers));
        let with_composed = |(file, modifiers): (_, &'a Modifiers)| {
            let symbols = modifiers
                .annotations
                .iter()
                .filter_map(move |annotation| program.symbol(file, annotation.name().into()));
            let composed = symbols.filter_map(|symbol| {
                if let crate::flow::Symbol::Class(class) = symbol {
                    Some(&program.class(class).modifiers)
                } else {
                    None
                }
            });
            composed.chain([modifiers])
        };
        own.flat_map(with_composed).collect()
    }

    pub(crate) fn is_controller(&mut self, class: ClassRef) -> bool {
        let declared = self.program.class(class);
        let is_concrete =
            !["interface", "@interface", "abstract"].iter().any(|keyword| declared.modifiers.has(keyword));
        if !is_concrete || self.program.code(class.file).dialect != Dialect::Java {
            return false;
        }
        let inherited = self.inherited_modifiers(class);
        let has =
            |names: &[Name]| inherited.iter().any(|modifiers| modifiers.any_annotation(names).is_some());
        has(&ANNOTATIONS.controllers) || (has(&["Path".into()]) && !has(&ANNOTATIONS.clients))
    }

    pub(crate) fn query_name(&mut self, parameter: &'a Parameter, method: FunctionRef) -> Option<Name> {
        let given =
            parameter.modifiers.any_annotation(&ANNOTATIONS.query_parameters)?.first_or(&["value", "name"]);
        let given = given.and_then(|name| self.constant(name, method, None).texts().next());
        Some(given.unwrap_or(parameter.name()))
    }

    /// The handlers of every controller. One that renders a page is run here, and is no endpoint.
    pub(crate) fn annotated_handlers(&mut self) -> Vec<Handler> {
        let program = self.program;
        let mut handlers = Vec::new();
        for class in program.all_classes() {
            if !self.is_controller(class) {
                continue;
            }
            let ty = self.type_of_class(class);
            let sends_bodies = self
                .inherited_modifiers(class)
                .iter()
                .any(|held| held.any_annotation(&ANNOTATIONS.body_markers).is_some());
            let mut seen = Vec::new();
            for (ancestor, applied) in self.ancestors(ty) {
                for (method, declared) in program.methods_of(ancestor) {
                    if !self.affords(1) {
                        return handlers;
                    }
                    let Some(mapping) = self.mapping_of(method) else { continue };
                    let is_overridden = seen.iter().any(|&(c, name, arity)| {
                        c != ancestor && (name, arity) == (declared.name, declared.parameters.len())
                    });
                    seen.push((ancestor, declared.name, declared.parameters.len()));
                    if !is_overridden {
                        let handler = self.annotated_handler(class, method, applied, mapping);
                        let is_response =
                            handler.declared.is_some_and(|ty| TYPES.responses.contains(&self.ty(ty).name));
                        if sends_bodies
                            || is_response
                            || declared.modifiers.annotation("ResponseBody").is_some()
                        {
                            handlers.push(handler);
                        } else {
                            self.render_page(&handler);
                        }
                    }
                }
            }
        }
        handlers
    }

    fn annotated_handler(
        &mut self,
        class: ClassRef,
        method: FunctionRef,
        applied: TypeId,
        mapping: Mapping,
    ) -> Handler {
        let (ty, declared) = (self.type_of_class(class), self.program.function(method));
        let scope = crate::flow::Scope { applied: Some(applied), ..self.scope_of(method) };
        let overrides = self.methods_named(ty, declared.name, Some(declared.parameters.len()));
        let implementation =
            overrides.first().copied().filter(|_| !overrides.contains(&method)).unwrap_or(method);
        let this = Atom::Object(self.shared_instance(class));
        let pieces = [self.class_paths(ty), mapping.paths]
            .map(|paths| if paths.is_empty() { Value::text("") } else { paths });
        let mut handler = Handler {
            methods: mapping.methods,
            paths: self.join_paths(&pieces).texts().map(|path| path.to_string()).collect(),
            name: declared.name,
            site: Site { file: method.file, mark: declared.mark },
            closure: Some(self.method_closure(implementation, Some(this))),
            declared: declared.returns.as_ref().map(|written| self.resolve(written, scope)),
            ..Handler::default()
        };
        for parameter in &declared.parameters {
            let ty = parameter.ty.as_ref().map(|written| self.resolve(written, scope));
            let is_bare = parameter.modifiers.annotations.iter().all(|call| {
                ANNOTATIONS.validated.iter().chain(&ANNOTATIONS.required).any(|name| name == call.name())
            });
            // JAX-RS takes the one parameter that has no annotation as the body.
            let is_entity = is_bare && declared.modifiers.any_annotation(&["POST", "PUT", "PATCH"]).is_some();
            if is_entity || parameter.modifiers.any_annotation(&ANNOTATIONS.request_bodies).is_some() {
                handler.request = ty;
                handler.validates = parameter.modifiers.any_annotation(&ANNOTATIONS.validated).is_some();
            }
            let is_plain = ty
                .is_some_and(|ty| self.ty(ty).name != "Optional" && !TYPES.maps.contains(&self.ty(ty).name));
            let is_required = match parameter.modifiers.annotation("RequestParam") {
                Some(call) => {
                    is_plain
                        && call.named("required") != Some(&Expr::Boolean(false))
                        && call.named("defaultValue").is_none()
                }
                None => parameter.modifiers.any_annotation(&ANNOTATIONS.required).is_some(),
            };
            handler.required_query.extend(self.query_name(parameter, method).filter(|_| is_required));
        }
        handler
    }

    fn render_page(&mut self, handler: &Handler) {
        let Some(closure) = handler.closure else { return };
        let model = self.collection(Kind::Dictionary, handler.site, &Value::default());
        let given = |parameter: &Parameter| {
            parameter
                .ty
                .iter()
                .filter(|ty| TYPES.view_models.contains(&ty.name))
                .map(|_| model.clone())
                .collect()
        };
        let arguments = Arguments::new(
            handler.site,
            self.program.function(closure.function).parameters.iter().map(given),
        );
        let view = self.call_closure(closure, &arguments);
        self.render(&view, &model, handler.site);
    }
}
