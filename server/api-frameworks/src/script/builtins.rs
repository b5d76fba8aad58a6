//! JavaScript's standard library, and what browsers and Node add to it.

use api_flow::{Arguments, Atom, Client, Framework, Kind, Machine, Package, Registry, Role, Value};
use api_model::{Name, Scalar};
use api_source::languages::Dialect;

use crate::common::{functions, methods, strings};

const GLOBAL: Package = Package(
    Dialect::Script,
    &["node:path", "path", "node-fetch", "cross-fetch", "isomorphic-fetch", "isomorphic-unfetch", "ky"],
);

static FETCH: Client = Client::new(&["", "get", "post", "put", "patch", "delete"], &[]);

pub(crate) struct Builtins;

impl Framework for Builtins {
    fn register(&self, registry: &mut Registry) {
        registry.client(
            GLOBAL,
            &["fetch", "node-fetch", "cross-fetch", "isomorphic-fetch", "isomorphic-unfetch", "ky"],
            &FETCH,
        );
        registry.response_members(
            &["body", "json", "text", "data", "response", "responseJSON", "responseText"],
            &[
                "headers",
                "status",
                "statusText",
                "ok",
                "catch",
                "finally",
                "error",
                "fail",
                "config",
                "request",
                "blob",
            ],
        );
        registry.not_requests(&[
            "push",
            "replace",
            "startsWith",
            "endsWith",
            "includes",
            "match",
            "test",
            "split",
            "join",
            "resolve",
            "indexOf",
            "RegExp",
            "assign",
            "open",
            "setAttribute",
            "log",
            "t",
            "$t",
        ]);
        registry
            .value(GLOBAL, &["window", "globalThis"], |machine, _, _| Atom::Object(machine.globals()).into());
        registry.value(
            GLOBAL,
            &["localStorage", "sessionStorage", "process.env", "import.meta.env"],
            functions::store,
        );
        registry.types(
            GLOBAL,
            &["Promise", "Readonly", "Partial", "Required", "NonNullable", "Awaited"],
            Role::Wrapper,
        );
        registry.function(GLOBAL, &["Object"], functions::dictionary);
        registry.types(GLOBAL, &["Pick", "Omit"], Role::Annotated);
        registry.types(GLOBAL, &["Array", "ReadonlyArray", "Set"], Role::List);
        registry.types(GLOBAL, &["Record", "Map"], Role::Map);
        registry.types(GLOBAL, &["void", "null", "undefined", "never"], Role::Empty);
        registry.types(GLOBAL, &["any", "unknown", "object", "Object"], Role::Any);
        registry.types(GLOBAL, &["string", "Date"], Role::Scalar(Scalar::Text));
        registry.types(GLOBAL, &["number"], Role::Scalar(Scalar::Number));
        registry.types(GLOBAL, &["boolean"], Role::Scalar(Scalar::Boolean));
        registry.function(
            GLOBAL,
            &[
                "String",
                "encodeURI",
                "encodeURIComponent",
                "URL",
                "JSON.stringify",
                "JSON.parse",
                "Promise.resolve",
                "Promise.all",
                "Object.freeze",
                "structuredClone",
                // At a module's top level, the grammar takes `await (x)` for a call.
                "await",
            ],
            functions::same,
        );
        registry.function(
            GLOBAL,
            &[
                "console.log",
                "console.error",
                "console.warn",
                "console.info",
                "console.debug",
                "Promise.reject",
            ],
            functions::nothing,
        );
        registry.function(
            GLOBAL,
            &["Object.keys", "Array.isArray", "Boolean", "Number", "parseInt", "parseFloat", "Date", "Error"],
            functions::computed,
        );
        registry.function(GLOBAL, &["path.join"], functions::join_paths);
        registry.function(GLOBAL, &["Array", "Array.from", "Set"], functions::list);
        registry.function(GLOBAL, &["Object.values"], functions::values);
        registry.function(GLOBAL, &["Object.entries"], functions::pairs);
        registry.function(GLOBAL, &["Map", "Object.fromEntries", "FormData"], functions::dictionary);
        registry.function(GLOBAL, &["Object.assign"], functions::assign);
        registry.function(GLOBAL, &["require", "import"], require);
        registry.function(GLOBAL, &["Promise"], promise);
        registry.method(GLOBAL, &["concat"], strings::concatenate);
        registry.method(GLOBAL, &["replace"], strings::replace);
        registry.method(GLOBAL, &["join"], strings::join);
        registry.method(GLOBAL, &["get", "getItem", "at", "pop"], methods::get);
        registry.method(GLOBAL, &["set", "setItem", "append"], methods::put);
        registry.method(GLOBAL, &["add", "push", "unshift", "next", "emit"], methods::add);
        registry.method(GLOBAL, &["update"], methods::merge);
        registry.method(GLOBAL, &["find", "findLast", "shift", "getValue"], methods::element);
        registry.method(GLOBAL, &["values"], methods::values);
        registry.method(GLOBAL, &["entries", "items"], methods::items);
        registry.method(GLOBAL, &["keys"], methods::keys);
        registry.method(GLOBAL, &["map", "flatMap", "reduce"], methods::map);
        registry.method(GLOBAL, &["then", "done", "success", "subscribe"], methods::then);
        registry.method(GLOBAL, &["concat"], methods::collect);
        registry.method(GLOBAL, &["bind", "catch", "finally"], methods::same);
        registry.method(
            GLOBAL,
            &["toString", "includes", "indexOf", "split", "startsWith", "substring"],
            methods::opaque,
        );
        registry.method(GLOBAL, &["hasOwnProperty"], has_key);
    }
}

fn require(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, names) = (arguments.site, arguments.at(0));
    let module = |name: Name| match machine.program.module(site.file, &name) {
        Some(path) => Atom::Module(path).into(),
        None => machine.library_value(name, site),
    };
    names.texts().map(module).collect()
}

fn promise(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let holder = machine.collection(Kind::Holder, arguments.site, &Value::default());
    let resolve = machine.bound_method(holder.clone(), "add".into(), arguments.site);
    machine.apply(&arguments.at(0), arguments.site, [&resolve]);
    machine.unboxed(&holder)
}

fn has_key(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    methods::get(machine, receiver, arguments).map(|_| Value::computed())
}
