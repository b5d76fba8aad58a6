//! Routes and clients that annotations declare. Each framework has its own words for the same things.

use api_flow::{
    AbstractCall, Atom, ClientState, Handler, Kind, Machine, Package, Role, Scope, TypeId, Value, hinted,
};
use api_model::{
    Name,
    url::{HINT_END, HINT_START, HOLE, http_method},
};
use api_source::{
    index::Exchange,
    program::{ClassRef, FunctionRef, Symbol},
    summary::{Expr, Modifiers, Parameter},
};
use rustc_hash::FxHashMap;

pub(crate) struct Vocabulary {
    pub(crate) package: Package,
    /// The annotations that give a method and may give a path, and those that give a path and may give methods.
    pub(crate) verbs: &'static [(&'static str, &'static str)],
    pub(crate) paths: &'static [&'static str],
    pub(crate) bodies: &'static [&'static str],
    pub(crate) query_parameters: &'static [&'static str],
    pub(crate) query_maps: &'static [&'static str],
}

/// What a build that uses Spring Boot may give its version under.
#[rustfmt::skip]
pub(crate) const SPRING_BOOT: &[&str] = &[
    "spring-boot-starter-parent", "spring-boot-dependencies", "org.springframework.boot", "spring-boot-gradle-plugin",
    "spring-boot-starter-web", "spring-boot-starter-webmvc", "spring-boot-starter-webflux", "spring-boot-maven-plugin",
    "spring-boot.version",
];

pub(crate) struct Mapping {
    /// Empty if any method will do.
    pub(crate) methods: Vec<Name>,
    pub(crate) paths: Value,
}

/// A handler with the method that declares its route, which may be an interface's.
pub(crate) struct Mapped {
    pub(crate) handler: Handler,
    pub(crate) method: FunctionRef,
    pub(crate) scope: Scope,
}

/// The strings that an annotation's argument may be, with their settings filled in.
pub(crate) fn texts<'a>(
    machine: &mut Machine<'a>,
    written: Option<&'a Expr>,
    beside: FunctionRef,
    class: Option<ClassRef>,
) -> Value {
    let spelt = |expression| {
        let value = machine.constant(expression, beside, class);
        machine
            .spellings(&value)
            .into_iter()
            .filter(|text| !text.is_empty())
            .map(|text| machine.with_settings(&text))
            .collect::<Value>()
    };
    written.map(Expr::each).unwrap_or_default().into_iter().map(spelt).collect()
}

/// The annotations of a class, of its ancestors, and of the application's own annotations on those.
pub(crate) fn inherited_modifiers<'a>(machine: &mut Machine<'a>, class: ClassRef) -> Vec<&'a Modifiers> {
    let (program, mut all) = (machine.program, Vec::new());
    for (ancestor, _) in machine.class_ancestors(class) {
        let modifiers = &program.class(ancestor).modifiers;
        for annotation in &modifiers.annotations {
            if let Some(Symbol::Class(composed)) = program.symbol(ancestor.file, annotation.name().into()) {
                all.push(&program.class(composed).modifiers);
            }
        }
        all.push(modifiers);
    }
    all
}

impl Mapped {
    pub(crate) fn add_prefix(&mut self, machine: &Machine<'_>, prefix: &Value) {
        if !prefix.is_empty() {
            let own = self.handler.paths.iter().map(|path| Value::text(path)).collect();
            self.handler.paths =
                machine.join_paths(&[prefix.clone(), own]).texts().map(|it| it.to_string()).collect();
        }
    }
}

impl Vocabulary {
    pub(crate) fn mapping_of(&self, machine: &mut Machine<'_>, method: FunctionRef) -> Option<Mapping> {
        let mut mapping = None;
        for annotation in &machine.program.function(method).modifiers.annotations {
            let verb = self
                .verbs
                .iter()
                .find(|(name, _)| self.package.is_among(annotation, &[name]))
                .map(|&(_, verb)| Name::from(verb));
            if verb.is_none() && !self.package.is_among(annotation, self.paths) {
                continue;
            }
            let mapping = mapping.get_or_insert(Mapping { methods: Vec::new(), paths: Value::default() });
            let listed = annotation.named("method").map(Expr::each).unwrap_or_default();
            let listed =
                listed.into_iter().filter_map(|method| http_method(&method.last_name().or(method.text())?));
            mapping.methods.extend(verb.into_iter().chain(listed));
            let written = annotation.first_or(&["value", "path", "url", "uri"]);
            mapping.paths.add(&texts(machine, written, method, machine.program.class_of(method)));
            // One path of several may be the class's own.
            if written.is_some_and(|paths| {
                paths.each().iter().any(|path| path.text().is_some_and(|text| text.is_empty()))
            }) {
                mapping.paths.add(&Value::text(""));
            }
        }
        mapping
    }

    /// The prefix that a class or the nearest of its ancestors declares.
    fn class_paths(&self, machine: &mut Machine<'_>, ty: TypeId) -> Value {
        let program = machine.program;
        let annotated = |(class, _): (ClassRef, _)| {
            Some((class, self.package.annotation(&program.class(class).modifiers, self.paths)?))
        };
        let Some((class, annotation)) = machine.ancestors(ty).into_iter().find_map(annotated) else {
            return Value::default();
        };
        texts(
            machine,
            annotation.first_or(&["value", "path", "url"]),
            FunctionRef { file: class.file, index: 0 },
            Some(class),
        )
    }

    fn query_name<'a>(
        &self,
        machine: &mut Machine<'a>,
        parameter: &'a Parameter,
        method: FunctionRef,
    ) -> Option<Name> {
        let given = self
            .package
            .annotation(&parameter.modifiers, self.query_parameters)?
            .first_or(&["value", "name"]);
        Some(texts(machine, given, method, None).texts().next().unwrap_or(parameter.name()))
    }

    /// Whether a class can be made, and it or an ancestor has one of these annotations.
    pub(crate) fn marks(&self, machine: &mut Machine<'_>, class: ClassRef, names: &[&str]) -> bool {
        let declared = machine.program.class(class);
        let is_concrete =
            !["interface", "@interface", "abstract"].iter().any(|keyword| declared.modifiers.has(keyword));
        let may_be_marked = !declared.modifiers.annotations.is_empty() || !declared.bases.is_empty();
        is_concrete
            && may_be_marked
            && machine.program.code(class.file).dialect == self.package.0
            && inherited_modifiers(machine, class)
                .iter()
                .any(|modifiers| self.package.annotation(modifiers, names).is_some())
    }

    /// The routes of a controller, its inherited ones included.
    pub(crate) fn handlers(&self, machine: &mut Machine<'_>, class: ClassRef) -> Vec<Mapped> {
        let (program, ty) = (machine.program, machine.type_of_class(class));
        let (mut found, mut seen) = (Vec::new(), FxHashMap::default());
        for (ancestor, applied) in machine.ancestors(ty) {
            for (method, declared) in program.methods_of(ancestor) {
                let Some(mapping) = self.mapping_of(machine, method).filter(|_| machine.affords(1)) else {
                    continue;
                };
                if *seen.entry((declared.name, declared.parameters.len())).or_insert(ancestor) == ancestor {
                    let scope = Scope { applied: Some(applied), ..machine.scope_of(method) };
                    found.push(Mapped {
                        handler: self.handler(machine, class, method, scope, mapping),
                        method,
                        scope,
                    });
                }
            }
        }
        found
    }

    fn handler(
        &self,
        machine: &mut Machine<'_>,
        class: ClassRef,
        method: FunctionRef,
        scope: Scope,
        mapping: Mapping,
    ) -> Handler {
        let (ty, declared) = (machine.type_of_class(class), machine.program.function(method));
        let overrides = machine.methods_named(ty, declared.name, Some(declared.parameters.len()));
        let implementation =
            overrides.first().copied().filter(|_| !overrides.contains(&method)).unwrap_or(method);
        let this = Atom::Object(machine.shared_instance(class));
        let pieces = [self.class_paths(machine, ty), mapping.paths]
            .map(|paths| if paths.is_empty() { Value::text("") } else { paths });
        let stated = [&declared.modifiers, &machine.program.class(class).modifiers].into_iter().find_map(
            |modifiers| Exchange::of_annotations(modifiers).statuses.first().map(|&(code, _)| code),
        );
        Handler {
            status: stated,
            methods: mapping.methods,
            paths: machine.join_paths(&pieces).texts().map(|path| path.to_string()).collect(),
            name: declared.name,
            site: machine.site_of(method),
            closure: Some(machine.method_closure(implementation, Some(this))),
            declared: declared.returns.as_ref().map(|written| machine.resolve(written, scope)),
            ..Handler::default()
        }
    }

    /// Sends what a method of a client's interface describes. `base` is where its provider is.
    pub(crate) fn request(
        &self,
        machine: &mut Machine<'_>,
        call: &AbstractCall<'_>,
        mapping: Mapping,
        base: Value,
    ) -> Value {
        let (arguments, site) = (call.arguments, call.arguments.site);
        let mut state = ClientState {
            url: base,
            method: mapping.methods.into_iter().map(Atom::Text).collect(),
            ..ClientState::default()
        };
        for paths in [self.class_paths(machine, call.receiver), mapping.paths] {
            state.url = machine.extended_url(&state.url, &paths);
        }
        let query = machine.allocate(Kind::Dictionary, site);
        for (position, parameter) in machine.program.function(call.method).parameters.iter().enumerate() {
            let Some(given) = arguments.positional.get(position).or(arguments.named(&parameter.name()))
            else {
                continue;
            };
            if let Some(name) = self.query_name(machine, parameter, call.method) {
                machine.put(query, name, given, site);
            } else if parameter
                .modifiers
                .annotations
                .iter()
                .any(|annotation| self.query_maps.contains(&annotation.name()))
            {
                state.query.add(&Value::unknown());
            } else if parameter.modifiers.annotations.is_empty()
                || self.package.annotation(&parameter.modifiers, self.bodies).is_some()
            {
                state.payload.add(given);
            }
        }
        state.query.insert(Atom::Object(query));
        let payload = machine.send(state, site);
        let is_wrapped = std::iter::successors(call.returned, |&outer| machine.content_type(outer))
            .any(|ty| machine.ty(ty).role == Role::Response);
        let response = Value::from(if is_wrapped { Atom::Response(payload) } else { Atom::Body(payload) });
        call.returned.map_or(response.clone(), |ty| machine.bind_unbound(&response, ty))
    }
}

/// A base URL that is `address`, with a hint that `label` names its provider.
pub(crate) fn labelled(machine: &Machine<'_>, label: &str, address: &Value) -> Value {
    machine
        .concatenate(&[hinted(&label.replace([HINT_START, HINT_END, HOLE], ""), "").into(), address.clone()])
}
