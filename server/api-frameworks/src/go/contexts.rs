//! What a handler is given: net/http's writer and request, or the context of Gin, Echo or Fiber.

use api_flow::{Arguments, Atom, Framework, Machine, Native, ObjectId, Package, Registry, Role, Value};
use api_model::{Name, surface::Part};
use api_source::{languages::Dialect, program::Site};

use crate::common::servers::{self, the};

const HTTP: Package = Package(Dialect::Go, &["net/http"]);
const CONTEXTS: Package = Package(
    Dialect::Go,
    &["github.com/gin-gonic/gin", "github.com/labstack/echo", "github.com/gofiber/fiber"],
);

/// The context and the writer. An encoder that writes to one is that one.
static CONTEXT: Native = Native { member, method, is_exchanged: true, ..Native::named("go context") };
/// The same, once it has the status of a failure.
static FAILURE: Native = Native { method: |_, _, _| Some(Value::default()), ..Native::named("go failure") };
/// The request, its URL and its body.
static REQUEST: Native = Native {
    member,
    method: |machine, _, arguments| of_request(machine, arguments),
    ..Native::named("go request")
};
static QUERY: Native = Native {
    method: |machine, _, arguments| servers::take(machine, Part::Query, arguments),
    ..Native::named("go query")
};
static HEADERS: Native = Native {
    method: |machine, _, arguments| servers::take(machine, Part::Header, arguments),
    ..Native::named("go headers")
};

pub(crate) struct Contexts;

impl Framework for Contexts {
    fn register(&self, registry: &mut Registry) {
        registry.value(CONTEXTS, &["Context", "Ctx"], |machine, _, _| the(machine, &CONTEXT));
        registry.value(HTTP, &["ResponseWriter"], |machine, _, _| the(machine, &CONTEXT));
        registry.value(HTTP, &["Request"], |machine, _, _| the(machine, &REQUEST));
        registry.types(CONTEXTS, &["H", "Map"], Role::Map);
        registry.function(HTTP, &["Error", "NotFound"], crate::common::functions::nothing);
        registry.hooks(HTTP).unknown_call.push(rendered);
    }
}

fn member(machine: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    match name.as_str() {
        "Request" | "URL" | "Body" => Some(the(machine, &REQUEST)),
        "Header" => Some(the(machine, &HEADERS)),
        "Writer" => Some(Atom::Object(id).into()),
        _ => Some(Value::unknown()),
    }
}

fn of_request(machine: &mut Machine<'_>, arguments: &Arguments) -> Option<Value> {
    match arguments.name.as_str() {
        "Query" => Some(the(machine, &QUERY)),
        "FormValue" => servers::take(machine, Part::Query, arguments),
        _ => None,
    }
}

fn method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    match arguments.name.as_str() {
        "JSON" | "IndentedJSON" | "PureJSON" | "SecureJSON" | "Encode" | "Write" => {
            servers::reply(machine, &arguments.last(), arguments)
        }
        "JSONPretty" => servers::reply(machine, &arguments.at(1), arguments),
        "Status" if arguments.has_failure => Some(the(machine, &FAILURE)),
        "Status" | "NoContent" | "SendStatus" | "WriteHeader" => {
            servers::reply(machine, &Value::default(), arguments).map(|_| Atom::Object(id).into())
        }
        "Bind" | "BindJSON" | "ShouldBind" | "ShouldBindJSON" | "BodyParser" => {
            servers::bind(machine, Part::Body, &arguments.at(0))
        }
        "Query" | "DefaultQuery" | "GetQuery" | "QueryParam" => {
            servers::take(machine, Part::Query, arguments)
        }
        "GetHeader" => servers::take(machine, Part::Header, arguments),
        "Request" => Some(the(machine, &REQUEST)),
        // What a middleware sets is read back with an assertion of its type.
        "Set" | "Get" | "MustGet" | "Param" | "String" | "Next" | "Header" => Some(Value::unknown()),
        _ => None,
    }
}

/// A library's function that is given the writer and then a value, as `render.JSON` is, sends that value.
fn rendered(machine: &mut Machine<'_>, arguments: &Arguments) -> Option<Value> {
    let is_rendering = ["JSON", "Json", "Respond", "Render"].iter().any(|word| arguments.name.contains(word));
    let has_writer = is_rendering
        && arguments.positional.len() > 1
        && !machine.natives(&arguments.at(0), &CONTEXT).is_empty();
    has_writer.then(|| servers::reply(machine, &arguments.last(), arguments))?
}
