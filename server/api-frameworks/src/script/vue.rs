//! Vue's options, its composition functions and its components, and Alpine, which is set up alike.

use api_flow::{
    Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Owner, Package, Registry, Role, Slot, Value,
};
use api_model::{Name, usage::EscapeReason};
use api_source::{
    languages::Dialect,
    lower::is_component,
    program::{FileId, Site, Symbol},
};
use heck::{ToKebabCase, ToUpperCamelCase};
use rustc_hash::FxHashMap;

use crate::common::{components, functions};

const VUE: Package = Package(Dialect::Script, &["vue", "@vue", "#imports"]);
const ALPINE: Package = Package(Dialect::Script, &["alpinejs"]);

/// What every component has on `this`: plug-ins, and what was put on `Vue.prototype`.
static INSTANCE: Native = Native { member: plugin, ..Native::named("vue instance") };
static EMIT: Native = Native::function("vue emit", emit);
/// `toRefs(object)`.
static REFS: Native = Native { member: reference, ..Native::named("vue refs") };

pub(crate) struct Vue;

impl Framework for Vue {
    fn register(&self, registry: &mut Registry) {
        registry.global(VUE, &["Vue"]);
        registry.global(ALPINE, &["Alpine"]);
        registry.types(
            VUE,
            &["Ref", "ComputedRef", "ShallowRef", "WritableComputedRef", "PropType", "MaybeRef"],
            Role::Wrapper,
        );
        registry.value(VUE, &["vue.prototype"], |machine, _, _| instance(machine));
        registry.function(VUE, &["vue", "createApp", "defineComponent", "vue.extend", "vue.component"], view);
        registry.function(VUE, &["ref", "shallowRef", "computed"], functions::holder);
        registry.function(VUE, &["unref", "toValue"], functions::held);
        registry.function(
            VUE,
            &["reactive", "readonly", "toRaw", "markRaw", "withDefaults"],
            functions::same,
        );
        registry.function(VUE, &["toRefs"], |machine, arguments| {
            machine.native(&REFS, arguments.site, &[("object", &arguments.at(0))])
        });
        registry.function(VUE, &["toRef"], to_ref);
        registry.function(VUE, &["defineProps"], define_properties);
        registry.function(VUE, &["defineModel"], define_model);
        registry.function(VUE, &["defineEmits", "$emit"], define_emits);
        registry.function(VUE, &["watch"], watch);
        registry.function(VUE, &["provide"], provide);
        registry.function(VUE, &["inject"], inject);
        registry.function(ALPINE, &["alpinejs.data"], view);
        registry.hooks(VUE).page.push(page);
        registry.hooks(VUE).component.push(component_file);
        registry.hooks(VUE).options.push(("template", inline_template));
    }
}

fn instance(machine: &mut Machine<'_>) -> Value {
    Atom::Object(machine.singleton(Kind::Native(&INSTANCE), "")).into()
}

fn plugin(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let installed = machine.load(Owner::Object(id), Slot::Key(name));
    match name.as_str() {
        "$emit" => Some(machine.native(&EMIT, site, &[])),
        _ if name.starts_with('$') && installed.is_empty() => Some(machine.library_value(name, site)),
        _ => None,
    }
}

/// A component has its data, methods and computed values all on `this`.
fn view(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, given) = (arguments.site, arguments.last());
    let made = machine.apply(&given, site, []).with(&given);
    let (options, properties) =
        (machine.of_kind(&made, Kind::Dictionary), components::properties_of(machine, site.file));
    for id in options.objects() {
        let (shared, mixins) =
            (instance(machine), machine.load(Owner::Object(id), Slot::Key("mixins".into())));
        let mixins = machine.elements(&mixins);
        machine
            .merge(id, &shared.with(&properties).with(&mixins.only(|atom| matches!(atom, Atom::Object(_)))));
        for part in mixins.objects().chain([id]) {
            components::flatten(machine, part, &["data", "methods", "setup"], &properties, site);
            components::compute(machine, part, "computed", site);
        }
        let watchers = machine.load(Owner::Object(id), Slot::Key("watch".into()));
        for (path, watcher, _) in machine.entries(&watchers) {
            let (watched, handler) = (
                machine.member_at(&Atom::Object(id).into(), &path, site),
                machine.key_of(&watcher, "handler"),
            );
            machine.apply(&handler.with(&watcher), site, [&watched]);
        }
    }
    for name in arguments.at(0).texts() {
        components::register(machine, &name, &options);
        let globals = machine.globals();
        machine.put(globals, name, &given.clone().with(&options), site);
    }
    machine.publish("views", machine.program.path(site.file).as_str(), &options);
    options
}

/// What a page's own scripts, and the scripts that it loads, have made for it.
fn page(machine: &mut Machine<'_>, site: Site) -> Value {
    let (program, mut context) = (machine.program, components::properties_of(machine, site.file));
    if program.path(site.file).extension() == "vue" {
        let exported = machine.symbol_value(Symbol::Variable(site.file, "default".into()), site);
        view(machine, &Arguments::new(site, [exported]));
        context.add(&instance(machine));
    }
    let loaded = program.code(site.file).scripts.iter();
    let scripts = loaded
        .filter_map(|source| program.nearest_file(site.file, source, |file| file.code.template.is_none()));
    for file in scripts.chain([site.file]) {
        machine.link_files(site.file, file);
        context.add(&machine.published("views", program.path(file).as_str()));
    }
    context
}

fn inline_template(machine: &mut Machine<'_>, options: ObjectId, site: Site) {
    if !["selector", "controller"]
        .iter()
        .any(|&key| machine.object(options).keys.contains_key(&Name::from(key)))
    {
        let template = machine.load(Owner::Object(options), Slot::Key("template".into()));
        machine.render(&template, &Atom::Object(options).into(), site);
    }
}

/// The file that is imported under the tag's name, or else those that are named so.
fn component_file(machine: &mut Machine<'_>, tag: Name, site: Site) -> Value {
    struct ByName(FxHashMap<String, Vec<FileId>>);
    let (program, name) = (machine.program, tag.to_upper_camel_case());
    let mut imports = program
        .code(site.file)
        .imports
        .iter()
        .filter(|import| import.local.is_some_and(|local| local.eq_ignore_ascii_case(&name)));
    let imported = imports.find_map(|import| program.module_file(program.module(site.file, &import.module)?));
    let by_name = machine.cached(|_| {
        let mut all = ByName(FxHashMap::default());
        for (id, file) in (0..).zip(&program.files).filter(|(_, file)| is_component(file.path)) {
            let folder = file.path.parent();
            let name = if file.path.stem() == "index" { folder.name() } else { file.path.stem() };
            all.0.entry(name.to_kebab_case()).or_default().push(id);
        }
        all
    });
    let named = by_name.0.get(&tag.to_kebab_case()).into_iter().flatten().copied().take(4);
    let files = imported
        .filter(|&file| is_component(program.path(file)))
        .map_or_else(|| named.collect(), |file| vec![file]);
    let properties = |file| {
        machine.link_files(site.file, file);
        components::properties_of(machine, file)
    };
    files.into_iter().map(properties).collect()
}

fn define_properties(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let properties = components::properties_of(machine, arguments.site.file);
    let described = arguments.ty.map(Atom::Typed).into_iter().collect();
    properties.objects().for_each(|id| machine.merge(id, &described));
    properties
}

fn define_model(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (properties, name) =
        (components::properties_of(machine, arguments.site.file), arguments.at(0).texts().next());
    let given = machine.key_of(&properties, name.as_ref().map_or("modelValue", Name::as_str));
    let content = given.with(&functions::described(machine, arguments)).or_unknown();
    machine.collection(Kind::Holder, arguments.site, &content)
}

fn define_emits(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let emitter = machine.native(&EMIT, arguments.site, &[]);
    if arguments.name == "$emit" { machine.call(&emitter, arguments) } else { emitter }
}

fn emit(machine: &mut Machine<'_>, _: ObjectId, arguments: &Arguments) -> Value {
    let properties = components::properties_of(machine, arguments.site.file);
    let listeners: Value = arguments
        .at(0)
        .texts()
        .map(|event| machine.key_of(&properties, &format!("on{}", event.to_upper_camel_case())))
        .collect();
    if !listeners.any(Atom::is_callable) {
        machine.escape(&arguments.at(1), arguments.site, EscapeReason::Passed(arguments.name));
    }
    machine.call(&listeners.functions(), &arguments.after(1))
}

fn reference(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let object = machine.hidden(id, "object");
    let content = machine.member(&object, name, site);
    let content = machine.unboxed(&content);
    Some(machine.collection(Kind::Holder, site, &content))
}

fn to_ref(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let content = if arguments.positional.len() > 1 {
        functions::attribute(machine, arguments)
    } else {
        arguments.at(0)
    };
    functions::holder(machine, &Arguments::new(arguments.site, [content]))
}

fn watch(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let watched =
        machine.apply(&arguments.at(0), arguments.site, []).with(&arguments.at(0).without(Atom::is_callable));
    let watched = machine.unboxed(&watched);
    machine.apply(&arguments.at(1), arguments.site, [&watched])
}

fn provide(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments.at(0).texts().for_each(|key| machine.publish("provided", &key, &arguments.at(1)));
    machine.escape(&arguments.at(1), arguments.site, EscapeReason::Stored);
    Value::default()
}

fn inject(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments.at(0).texts().map(|key| machine.published("provided", &key)).collect::<Value>().or_unknown()
}
