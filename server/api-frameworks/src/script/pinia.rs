//! Pinia. A store is its options, or what its set-up function returns.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Package, Registry, Value};
use api_model::Name;
use api_source::languages::Dialect;

use crate::common::{components, functions, methods};

const PINIA: Package = Package(Dialect::Script, &["pinia"]);

pub(crate) struct Pinia;

impl Framework for Pinia {
    fn register(&self, registry: &mut Registry) {
        registry.function(PINIA, &["defineStore"], define_store);
        registry.function(PINIA, &["storeToRefs"], functions::same);
        registry.function(PINIA, &["mapState", "mapWritableState", "mapGetters", "mapActions"], map_members);
        registry.method(PINIA, &["$patch"], methods::merge);
    }
}

fn define_store(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, definition) = (arguments.site, arguments.at(usize::from(arguments.positional.len() > 1)));
    let options = machine.of_kind(&definition, Kind::Dictionary);
    for id in options.objects() {
        components::flatten(machine, id, &["state", "actions"], &Value::default(), site);
        components::compute(machine, id, "getters", site);
    }
    let store = machine.apply(&definition, site, []).with(&options);
    components::constant(machine, Name::default(), &store, site)
}

fn map_members(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, store) = (arguments.site, machine.apply(&arguments.at(0), arguments.site, []).or_unknown());
    components::map_names(machine, &arguments.at(1), site, |machine, name, source, site| {
        let value = if source.any(Atom::is_text) {
            machine.index(&store, source, site)
        } else {
            machine.apply(source, site, [&store])
        };
        if arguments.name == "mapActions" { value } else { components::constant(machine, name, &value, site) }
    })
}
