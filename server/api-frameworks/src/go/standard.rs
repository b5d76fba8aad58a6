//! Go's built-in names and its standard library, and the interfaces that a type has without saying so.

use api_flow::{AbstractCall, Arguments, Atom, Framework, Kind, Machine, Package, Registry, Role, Value};
use api_model::Scalar;
use api_source::{languages::Dialect, program::FunctionRef};

use crate::common::{functions, methods, strings};

const GO: Package = Package(
    Dialect::Go,
    &[
        "fmt",
        "strings",
        "bytes",
        "io",
        "io/ioutil",
        "net/url",
        "os",
        "path",
        "time",
        "errors",
        "strconv",
        "github.com/google/uuid",
    ],
);
/// With more, a method's name says too little of what is called.
const MAX_IMPLEMENTATIONS: usize = 4;
const METHODS_COMPARED: usize = 6;

pub(crate) struct Standard;

#[rustfmt::skip]
impl Framework for Standard {
    fn register(&self, registry: &mut Registry) {
        registry.types(GO, &["string", "time.Time", "uuid.UUID"], Role::Scalar(Scalar::Text));
        registry.types(GO, &["int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "byte", "rune", "time.Duration"], Role::Scalar(Scalar::Integer));
        registry.types(GO, &["float32", "float64"], Role::Scalar(Scalar::Number));
        registry.types(GO, &["bool"], Role::Scalar(Scalar::Boolean));
        registry.types(GO, &["any"], Role::Any);
        registry.types(GO, &["error"], Role::Empty);
        registry.types(GO, &["map"], Role::Map);
        registry.function(GO, &["string", "io.ReadAll", "ioutil.ReadAll", "io.NopCloser", "io.LimitReader", "bytes.NewBuffer", "bytes.NewReader", "bytes.NewBufferString", "strings.NewReader", "url.Parse", "strings.TrimSuffix", "strings.TrimRight", "strings.TrimSpace"], functions::same);
        registry.function(GO, &["len", "cap", "fmt.Errorf", "errors.New", "fmt.Println", "fmt.Printf", "fmt.Fprintf", "fmt.Fprintln", "strconv.Itoa", "strconv.FormatInt", "url.PathEscape", "url.QueryEscape"], functions::computed);
        registry.function(GO, &["fmt.Sprintf"], format);
        registry.function(GO, &["path.Join", "url.JoinPath"], functions::join_paths);
        registry.function(GO, &["os.Getenv"], functions::setting);
        registry.function(GO, &["append"], append);
        registry.method(GO, &["JoinPath"], strings::add_path);
        registry.method(GO, &["Close", "Error"], methods::opaque);
        registry.not_requests(&["Join", "HasPrefix", "HasSuffix", "TrimPrefix", "Contains", "Split", "MustCompile", "Open", "ReadFile", "Redirect", "SetCookie", "StripPrefix", "Static", "Msg", "Msgf"]);
        registry.hooks(GO).generate.push(implementations);
    }
}

/// Every verb stands for one value, as `%s` does.
fn format(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let plain = |text: api_model::Name| {
        Value::text(&["%v", "%q", "%t"].iter().fold(text.to_string(), |text, verb| text.replace(verb, "%s")))
    };
    machine.format(&arguments.at(0).texts().map(plain).collect(), &arguments.after(1))
}

fn append(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let elements = machine.elements(&arguments.at(0)).with(&functions::any(machine, &arguments.after(1)));
    machine.collection(Kind::List, arguments.site, &elements)
}

/// Their types tell as much as they do, unless they give a reply.
fn implementations(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let (program, declared) = (machine.program, machine.program.function(call.method));
    let all = program.extensions(declared.name).iter().copied();
    let receiver = |it: FunctionRef| {
        Some((program.path(it.file).parent(), program.function(it).parameters.first()?.ty.as_ref()?.name))
    };
    let demanded = Vec::from_iter(
        program.methods_of(program.class_of(call.method)?).take(METHODS_COMPARED).map(|(_, it)| it.name),
    );
    let fits = |&it: &FunctionRef| {
        let has = |&name| program.extensions(name).iter().any(|&other| receiver(other) == receiver(it));
        program.function(it).parameters.len() == declared.parameters.len() + 1 && demanded.iter().all(has)
    };
    let fitting = Vec::from_iter(all.filter(fits));
    let is_few = fitting.len() <= MAX_IMPLEMENTATIONS;
    let results = fitting
        .into_iter()
        .filter(|_| is_few)
        .map(|it| machine.call_with_receiver(it, &Value::default(), call.arguments));
    let result: Value = results.collect();
    let is_opaque = call.returned.is_none_or(|ty| machine.ty(machine.innermost(ty)).class.is_none());
    (result.any(|atom| machine.holds_payload(atom)) || (is_opaque && result.any(Atom::is_traced)))
        .then_some(result)
}
