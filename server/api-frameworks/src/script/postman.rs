//! Postman's test scripts, which read the reply to one request. They are never run.

use std::{collections::BTreeSet, sync::LazyLock};

use api_flow::{
    Arguments, Atom, ClientState, Framework, Kind, Limits, Machine, Native, ObjectId, Package, Registry,
    Value, solve,
};
use api_model::Name;
use api_source::{
    environment::Environment,
    languages::Dialect,
    lower::summarize,
    program::{File, Program, Site},
};
use precedent_base::RelPath;
use precedent_syntax::{Document, Language};

const POSTMAN: Package = Package(Dialect::Script, &[]);

static PM: Native = Native { member: pm_member, method: expect, ..Native::named("postman") };
/// A chain of assertions about a `subject`, which may have said `not` or `nested`.
static ASSERTION: Native = Native { member: chain, method: assert, ..Native::named("postman assertion") };
/// A variable can hold a schema that holds itself.
const MAX_SCHEMA_DEPTH: u32 = 7;

/// The paths that a script reads or asserts. They may run on into a method's name, such as `length`.
pub fn script_reads(script: &str) -> BTreeSet<Vec<String>> {
    static WITH_POSTMAN: LazyLock<Registry> = LazyLock::new(|| {
        let mut registry = crate::all();
        Postman.register(&mut registry);
        registry
    });
    let (path, environment) = (RelPath::new("script.js"), Environment::default());
    let summary = summarize(&path, &Document::new(Some(Language::JavaScript), script));
    let files = summary.code().map(|code| File { path: &path, code, is_own: true });
    let usage =
        solve(&Program::new(Vec::from_iter(files), &environment), &WITH_POSTMAN, "", Limits::default()).usage;
    let reads = usage.calls.iter().filter(|call| call.urls == [TESTED]).flat_map(|call| &call.reads);
    reads.map(|read| read.path.iter().map(Name::to_string).collect()).collect()
}

/// Stands for the URL of the request that is tested.
const TESTED: &str = "tested";

pub(crate) struct Postman;

impl Framework for Postman {
    fn register(&self, registry: &mut Registry) {
        registry.value(POSTMAN, &["pm"], |machine, _, _| {
            Atom::Object(machine.singleton(Kind::Native(&PM), "")).into()
        });
        registry.value(POSTMAN, &["responseBody"], |machine, _, site| reply(machine, site));
        registry.function(POSTMAN, &["expect"], |machine, arguments| {
            about(machine, &arguments.at(0), arguments.site)
        });
        registry.method(POSTMAN, &["validate", "validateResult", "validateMultiple"], validate);
    }
}

fn reply(machine: &mut Machine<'_>, site: Site) -> Value {
    Atom::Body(machine.send(ClientState { url: Value::text(TESTED), ..ClientState::default() }, site)).into()
}

fn about(machine: &mut Machine<'_>, subject: &Value, site: Site) -> Value {
    machine.native(&ASSERTION, site, &[("subject", subject)])
}

fn pm_member(machine: &mut Machine<'_>, _: ObjectId, name: Name, site: Site) -> Option<Value> {
    (name == "response").then(|| {
        let reply = reply(machine, site);
        about(machine, &reply, site)
    })
}

fn expect(machine: &mut Machine<'_>, _: ObjectId, arguments: &Arguments) -> Option<Value> {
    (arguments.name == "expect").then(|| about(machine, &arguments.at(0), arguments.site))
}

/// To assert that a field is absent is no use of it.
fn chain(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let [subject, mut negated, mut nested] =
        ["subject", "not", "nested"].map(|name| machine.hidden(id, name));
    match name.as_str() {
        "not" => negated = Value::computed(),
        "nested" => nested = Value::computed(),
        "undefined" if negated.is_empty() => machine.retract(&subject),
        "exist" if !negated.is_empty() => machine.retract(&subject),
        _ => {}
    }
    Some(machine.native(&ASSERTION, site, &[("subject", &subject), ("not", &negated), ("nested", &nested)]))
}

fn assert(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (site, [subject, negated, nested]) =
        (arguments.site, ["subject", "not", "nested"].map(|name| machine.hidden(id, name)));
    let mut keys = Value::default();
    match arguments.name.as_str() {
        "json" | "text" => return Some(subject),
        _ if !negated.is_empty() => {}
        "jsonSchema" => read_schema(machine, &subject, &arguments.at(0), 0, site),
        "key" | "keys" => {
            arguments.all().for_each(|given| _ = keys.add(&machine.elements(given).with(given)))
        }
        "property" | "ownProperty" | "haveOwnProperty" | "jsonBody" => keys = arguments.at(0),
        "eql" | "equal" if arguments.at(0).is_empty() => machine.retract(&subject),
        "eql" | "equal" | "equals" | "include" | "includes" | "contain" => {
            keys = machine.entries(&arguments.at(0)).into_iter().map(|(key, ..)| Atom::Text(key)).collect()
        }
        _ => {}
    }
    for key in keys.texts() {
        if nested.is_empty() && arguments.name != "jsonBody" {
            machine.member(&subject, key, site)
        } else {
            machine.member_at(&subject, &key, site)
        };
    }
    Some(Atom::Object(id).into())
}

/// `tv4.validate(data, schema)`, or `ajv.validate(schema, data)`.
fn validate(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let (data, schema) =
        (arguments.atoms(Atom::is_payload), arguments.atoms(|atom| matches!(atom, Atom::Object(_))));
    read_schema(machine, &data, &schema, 0, arguments.site);
    Some(Value::computed())
}

fn read_schema(machine: &mut Machine<'_>, value: &Value, schema: &Value, depth: u32, site: Site) {
    if depth > MAX_SCHEMA_DEPTH || schema.is_empty() || !machine.affords(1) {
        return;
    }
    let [required, items, properties] =
        ["required", "items", "properties"].map(|key| machine.key_of(schema, key));
    for key in machine.positions(&required) {
        machine.index(value, &key, site);
    }
    read_schema(machine, value, &items, depth + 1, site);
    for (key, inner, _) in machine.entries(&properties) {
        let member = machine.member(value, key, site);
        read_schema(machine, &member, &inner, depth + 1, site);
    }
}

#[cfg(test)]
mod tests {
    fn reads(script: &str) -> Vec<String> {
        super::script_reads(script).iter().map(|path| path.join(".")).collect()
    }

    #[test]
    fn usual_ways_to_test_a_field_are_reads() {
        for (script, path) in [
            (
                "var body = JSON.parse(responseBody); var a = body.course || {}; tests.x = a.hasOwnProperty('title')",
                "course.title",
            ),
            ("pm.test('t', () => { const { id, teacher: { name } } = pm.response.json() })", "teacher.name"),
            (
                "pm.response.json().items.forEach(function (it) { pm.expect(it).to.be.an('object').that.has.property('id') })",
                "items.id",
            ),
            ("for (const row of pm.response.json()) pm.expect(row).to.include.all.keys(['a', 'b'])", "b"),
            ("pm.expect(pm.response.json()).to.have.nested.property('a[0].b')", "a.b"),
            ("pm.expect(pm.response.json()).to.deep.include({ title: 'x' })", "title"),
            ("pm.response.to.have.jsonBody('data.id')", "data.id"),
            (
                "const s = {items: {properties: {a: {required: ['b']}}}}; pm.response.to.have.jsonSchema(s)",
                "a.b",
            ),
            ("tests.ok = tv4.validate(JSON.parse(responseBody).data, {required: ['id']})", "data.id"),
            (
                "const d = pm.response.json(); ['id', 'name'].forEach(k => pm.expect(d).to.have.property(k))",
                "name",
            ),
            (
                "let j; j = pm.response.json(); pm.environment.set('id', j.rows.find(r => r.ok)['id'])",
                "rows.id",
            ),
            ("pm.expect(_.get(pm.response.json(), 'a.b')).to.not.be.undefined", "a.b"),
        ] {
            assert!(reads(script).contains(&path.to_owned()), "{script}: {:?}", reads(script));
        }
    }

    #[test]
    fn absences_and_other_objects_are_no_reads() {
        let script = "const j = pm.response.json(), sent = JSON.parse(pm.request.body.raw);
            pm.expect(j).to.not.have.property('password'); pm.expect(j.secret).to.be.undefined;
            pm.expect(sent.title).to.eql('x'); // j.old";
        assert_eq!(reads(script), Vec::<String>::new());
    }
}
