//! Carries values into templates and components: render calls, Angular, AngularJS, Vue, Alpine and React.

use api_model::Name;
use api_source::{lower::ROW_PROPERTIES, summary::Call};
use heck::ToKebabCase;

use super::{
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine, OUTSIDE},
    program::{ClassRef, FileId, FunctionRef, Site, Symbol},
    value::{Arguments, Atom, ObjectId, Value},
};
use crate::tables::LIBRARY;

fn registered(kind: &str, name: &str) -> Slot {
    Slot::Key(format!("{kind} {name}").into())
}

impl<'a> Machine<'a> {
    fn key_of(&mut self, objects: &Value, key: &str) -> Value {
        objects.objects().map(|id| self.load(Owner::Object(id), Slot::Key(key.into()))).collect()
    }

    /// Runs a template, named or inline, and gives its macros.
    pub(crate) fn render(&mut self, template: &Value, context: &Value, site: Site) -> Value {
        let program = self.program;
        let by_name = |name: Name| {
            let file = program.nearest_file(site.file, &name, |file| file.code.template.is_some())?;
            Some(Closure {
                function: FunctionRef { file, index: program.code(file).template? },
                scope: None,
                this: None,
            })
        };
        let named: Vec<Closure> =
            template.texts().filter(|name| !name.is_empty()).filter_map(by_name).collect();
        let rendered: Value =
            named.into_iter().map(|closure| self.invoke(closure, vec![context.clone()], site)).collect();
        rendered.with(&self.call(&template.only(Atom::is_callable), &Arguments::new(site, [context.clone()])))
    }

    /// `render_template(name, key=value)`, `render(request, name, context)` or `new ModelAndView(name)`.
    pub(crate) fn render_call(&mut self, arguments: &Arguments) -> Value {
        let context = self.keyword_dictionary(arguments);
        let given = arguments.atoms(|atom| self.kind_of(atom) == Some(Kind::Dictionary));
        let names = arguments
            .positional
            .iter()
            .chain(["name", "template_name"].iter().filter_map(|key| arguments.named(key)));
        let mut names = names.filter(|value| value.texts().next().is_some());
        let template = names.next().cloned().unwrap_or_default();
        if let Some((key, value)) = names.next().zip(arguments.positional.get(2)) {
            self.set_index(&context, key, value, arguments.site);
        }
        let given = if arguments.positional.len() > 1 {
            given
        } else {
            arguments.named("context").cloned().unwrap_or_default()
        };
        self.render(&template, &context.clone().with(&given), arguments.site);
        // A `ModelAndView` is filled after it is made. A page is no JSON, so the others give nothing.
        let is_java = self.program.code(arguments.site.file).dialect == api_source::summary::Dialect::Java;
        if is_java { context } else { Value::default() }
    }

    /// What a page's own scripts, and the scripts that it loads, have made for it.
    pub(crate) fn page_context(&mut self, site: Site) -> Value {
        let program = self.program;
        let mut context = Value::from(Atom::Object(self.page_properties(site.file)));
        if program.path(site.file).extension() == "vue" {
            let exported = self.symbol_value(Symbol::Variable(site.file, "default".into()), site);
            self.register_view(&Arguments::new(site, [exported]));
        }
        let loaded = program.code(site.file).scripts.iter();
        let scripts = loaded.filter_map(|source| {
            program.nearest_file(site.file, source, |file| file.code.template.is_none())
        });
        for file in scripts.chain([site.file]) {
            context.add(&self.load(Owner::Page(file), Slot::Any));
        }
        context
    }

    /// What parents pass to a single-file component.
    pub(crate) fn page_properties(&mut self, file: FileId) -> ObjectId {
        self.allocate_in(OUTSIDE, Kind::Dictionary, Site { file, mark: u32::MAX }, None).0
    }

    /// Vue puts a component's data, methods and computed values all on `this`.
    pub(crate) fn register_view(&mut self, arguments: &Arguments) -> Value {
        let (site, given) = (arguments.site, arguments.positional.last().cloned().unwrap_or_default());
        let made = self.call(&given.only(Atom::is_callable), &Arguments::new(site, []));
        let options = made.with(&given).only(|atom| self.kind_of(atom) == Some(Kind::Dictionary));
        let properties = Value::from(Atom::Object(self.page_properties(site.file)));
        for id in options.objects() {
            let mut parts = properties.clone();
            for key in ["data", "methods", "setup"] {
                let part = self.key_of(&Atom::Object(id).into(), key);
                parts.add(
                    &self.call(&part.only(Atom::is_callable), &Arguments::new(site, [properties.clone()])),
                );
                parts.add(&part.only(|atom| matches!(atom, Atom::Object(_))));
            }
            self.store(Owner::Object(id), Slot::Spread, &parts);
            for computed in self.key_of(&Atom::Object(id).into(), "computed").objects() {
                for (name, _) in self.object(computed).keys.clone() {
                    let getter = self.load(Owner::Object(computed), Slot::Key(name));
                    let value = self.call(&getter.only(Atom::is_callable), &Arguments::new(site, []));
                    self.put(id, name, &value, site);
                }
            }
        }
        for name in arguments.at(0).texts() {
            self.store(Owner::Registry, registered("component", &name.to_kebab_case()), &options);
            let window = self.store_named("window".into());
            self.put(window, name, &given.clone().with(&options), site);
        }
        self.store(Owner::Page(site.file), Slot::Any, &options);
        options
    }

    pub(crate) fn pass_to_component(&mut self, tag: &Value, properties: &Value, site: Site) -> Value {
        let Some(tag) = tag.texts().next().map(|tag| tag.to_kebab_case()) else { return Value::default() };
        let mut components = self.load(Owner::Registry, registered("component", &tag));
        let files = (0..).zip(&self.program.files);
        for (file, _) in files
            .filter(|(_, file)| file.path.extension() == "vue" && file.path.stem().to_kebab_case() == tag)
        {
            components.insert(Atom::Object(self.page_properties(file)));
        }
        for id in properties.objects() {
            for (name, _) in self.object(id).keys.clone() {
                let value = self.load(Owner::Object(id), Slot::Key(name));
                let value = self.unboxed(&value);
                for component in components.objects() {
                    let input = self.load(Owner::Object(component), Slot::Key(name));
                    if !input.any(|atom| self.kind_of(atom) == Some(Kind::Holder)) {
                        self.put(component, name, &value, site);
                    }
                }
            }
        }
        if components.is_empty() { self.table(properties, site) } else { Value::default() }
    }

    /// Angular's `@Component({ selector, templateUrl })`.
    pub(crate) fn component_decorator(
        &mut self,
        frame: &mut Frame<'a>,
        decorator: &'a Call,
        class: ClassRef,
    ) {
        if decorator.name() != "Component" {
            return;
        }
        let arguments = self.arguments(frame, &decorator.arguments, decorator.mark);
        let (options, instance) = (arguments.at(0), Value::from(Atom::Object(self.shared_instance(class))));
        for selector in self.key_of(&options, "selector").texts() {
            self.store(Owner::Registry, registered("component", &selector.to_kebab_case()), &instance);
        }
        let template = self.key_of(&options, "templateUrl").with(&self.key_of(&options, "template"));
        self.render(&template, &instance, arguments.site);
    }

    /// AngularJS ties a template to its controller in any options object, and Vue to the object itself.
    pub(crate) fn wire_view_options(&mut self, id: ObjectId, site: Site) {
        let has = |key: &str| self.object(id).keys.iter().any(|(held, _)| held == key);
        if !(has("templateUrl") || has("template")) || has("selector") {
            return;
        }
        let options = Value::from(Atom::Object(id));
        let controller = self.key_of(&options, "controller");
        let scope = self.controller_in_page(&controller).with(&self.run_injected(&controller, site));
        let aliases = self.key_of(&options, "controllerAs");
        let named = self.allocate(Kind::Instance, site);
        aliases.texts().chain(["$ctrl".into()]).for_each(|alias| self.put(named, alias, &scope, site));
        let template = self.key_of(&options, "templateUrl").with(&self.key_of(&options, "template"));
        self.put(id, "scope".into(), &scope, site);
        self.render(&template, &scope.with(&options).with(&Atom::Object(named).into()), site);
    }

    pub(crate) fn controller_in_page(&mut self, names: &Value) -> Value {
        names.texts().map(|name| self.load(Owner::Registry, registered("controller", &name))).collect()
    }

    /// AngularJS's `controller`, `factory`, `service` and `component`.
    pub(crate) fn angular_register(&mut self, kind: Name, arguments: &Arguments) -> Value {
        let (Some(name), site) = (arguments.at(0).texts().next(), arguments.site) else {
            return Value::unknown();
        };
        let (slot, made) = match kind.as_str() {
            "component" => {
                (registered("component", &name.to_kebab_case()), self.key_of(&arguments.at(1), "scope"))
            }
            "controller" => (registered("controller", &name), self.run_injected(&arguments.at(1), site)),
            _ => (registered("service", &name), self.run_injected(&arguments.at(1), site)),
        };
        self.store(Owner::Registry, slot, &made);
        Value::unknown()
    }

    /// Runs a function whose parameters are injected by name, and gives its scope or what it returns.
    fn run_injected(&mut self, definition: &Value, site: Site) -> Value {
        let lists = definition.only(|atom| self.is_sequence(atom));
        let mut made = Value::default();
        for atom in self.elements(&lists).with(definition).atoms() {
            let Atom::Function(closure) = atom else { continue };
            let closure = self.closures[closure as usize];
            let function = self.program.function(closure.function);
            let scope = Atom::Object(
                self.allocate(Kind::Dictionary, Site { file: closure.function.file, mark: function.mark }),
            );
            let inject = |parameter: &api_source::summary::Parameter| match parameter.name() {
                name if name == "$scope" => scope.into(),
                name if name.starts_with('$') => self.library_value(name, site),
                name => self.load(Owner::Registry, registered("service", &name)),
            };
            let injected = function.parameters.iter().map(inject).collect();
            made.add(
                &self.invoke(Closure { this: Some(scope), ..closure }, injected, site).with(&scope.into()),
            );
        }
        made
    }

    /// `useState`: the value, and a function that replaces it.
    pub(crate) fn react_state(&mut self, arguments: &Arguments) -> Value {
        let (site, initial) = (arguments.site, arguments.at(0));
        let holder = self.collection(Kind::Holder, site, &initial);
        let held = self.unboxed(&holder);
        let plain = held.only(|atom| !atom.is_callable());
        // A function given to the setter computes the next state from the last.
        let updated = self.call(&held.only(Atom::is_callable), &Arguments::new(site, [plain.clone()]));
        let setter = self.bound_method(holder, "add".into(), site);
        self.sequence(Kind::Tuple, site, &[plain.with(&updated), setter])
    }

    pub(crate) fn set_react_state(&mut self, component: &Value, arguments: &Arguments) -> Value {
        let (site, given) = (arguments.site, arguments.at(0));
        let state = self.member(component, "state".into(), site);
        let updated = self.call(&given.only(Atom::is_callable), &Arguments::new(site, [state]));
        self.set_member(
            component,
            "state".into(),
            &given.only(|atom| !atom.is_callable()).with(&updated),
            site,
        );
        Value::default()
    }

    /// TanStack Query and SWR: the hook runs a function and offers its result as `data`.
    pub(crate) fn query_hook(&mut self, arguments: &Arguments) -> Value {
        let site = arguments.site;
        let mut options = arguments.atoms(|atom| self.kind_of(atom) == Some(Kind::Dictionary));
        options.clone().objects().for_each(|id| _ = options.add(&self.spread_into(id)));
        let holder = self.collection(Kind::Holder, site, &Value::default());
        let given = self.unboxed(&holder).with(&arguments.at(0).only(|atom| matches!(atom, Atom::Text(_))));
        let fetchers = self
            .key_of(&options, "queryFn")
            .with(&self.key_of(&options, "mutationFn"))
            .with(&arguments.atoms(Atom::is_callable));
        let mut data = self.call(&fetchers, &Arguments::new(site, [given]));
        let [select, on_success] = ["select", "onSuccess"].map(|key| self.key_of(&options, key));
        if !select.is_empty() {
            data = self.call(&select, &Arguments::new(site, [data]));
        }
        self.call(&on_success, &Arguments::new(site, [data.clone()]));
        let mutate = self.bound_method(holder, "add".into(), site);
        self.dictionary(site, &[("data", data), ("mutate", mutate), ("mutateAsync", fetchers)])
    }

    /// A library's table, given `columns` and rows: each column reads the field that it names.
    pub(crate) fn table(&mut self, options: &Value, site: Site) -> Value {
        let columns = self.key_of(options, "columns").with(&self.key_of(options, "headers"));
        let columns = self.unboxed(&columns).only(|atom| self.is_sequence(atom));
        if columns.is_empty() {
            return Value::unknown();
        }
        let rows: Value = ROW_PROPERTIES.iter().map(|key| self.key_of(options, key)).collect();
        let rows = self.unboxed(&rows);
        let row = self.elements(&rows);
        let wrapper = self.allocate(Kind::Instance, site);
        self.put(wrapper, "original".into(), &row, site);
        let cell = self.dictionary(site, &[("row", row.clone().with(&Atom::Object(wrapper).into()))]);
        for column in self.elements(&columns).objects() {
            for (key, key_site) in self.object(column).keys.clone() {
                let value = self.load(Owner::Object(column), Slot::Key(key));
                if LIBRARY.column_keys.contains(&key) {
                    self.index(&row, &value.only(|atom| matches!(atom, Atom::Text(_))), key_site);
                }
                let given = if key == "render" {
                    [Value::unknown(), row.clone()]
                } else {
                    [cell.clone(), Value::default()]
                };
                self.call(&value.only(Atom::is_callable), &Arguments::new(site, given));
            }
        }
        Value::unknown()
    }
}
