//! Lodash and Underscore, which take a key wherever they take a function.

use api_flow::{Arguments, Framework, Kind, Machine, Package, Registry, Value};
use api_source::languages::Dialect;

use crate::common::functions;

const LODASH: Package = Package(Dialect::Script, &["lodash", "lodash-es", "underscore", "debounce"]);

pub(crate) struct Lodash;

impl Framework for Lodash {
    fn register(&self, registry: &mut Registry) {
        registry.global(LODASH, &["_"]);
        registry.function(LODASH, &["get", "has"], functions::attribute);
        registry.function(
            LODASH,
            &["debounce", "throttle", "memoize", "cloneDeep", "clone"],
            functions::same,
        );
        registry.function(LODASH, &["assign", "assignIn", "extend", "merge", "defaults"], functions::assign);
        registry.function(
            LODASH,
            &[
                "sortBy", "orderBy", "uniqBy", "groupBy", "keyBy", "filter", "reject", "find", "minBy",
                "maxBy", "sumBy", "countBy", "forEach", "each",
            ],
            by_key,
        );
        registry.function(LODASH, &["map", "flatMap"], map);
    }
}

/// What the function or the keys that it is given make of each element.
fn pick(machine: &mut Machine<'_>, arguments: &Arguments) -> (Value, Value) {
    let (given, site) = (machine.unboxed(&arguments.at(0)), arguments.site_of(1));
    let (elements, keys) =
        (machine.values_of(&given), machine.elements(&arguments.at(1)).with(&arguments.at(1)));
    let read: Value = keys.texts().map(|key| machine.member_at(&elements, &key, site)).collect();
    (read.with(&machine.apply(&arguments.at(1), arguments.site, [&elements])), elements)
}

fn by_key(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (_, elements) = pick(machine, arguments);
    machine.collection(Kind::List, arguments.site, &elements)
}

fn map(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (picked, _) = pick(machine, arguments);
    machine.collection(Kind::List, arguments.site, &picked)
}
