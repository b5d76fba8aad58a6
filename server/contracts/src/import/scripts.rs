//! Finds the response fields that a Postman test script reads or asserts. The script is never run.

use std::collections::{BTreeSet, HashMap};

use api_documents::traffic::KeyPath;
use precedent_syntax::{Document, Language};
use tree_sitter::Node;

const MAX_DEPTH: u32 = 200;
const MAX_SCHEMA_DEPTH: u32 = 16;
const MAX_READS: usize = 10_000;
const BODY_SPELLINGS: &[&str] =
    &["pm.response.json()", "JSON.parse(responseBody)", "JSON.parse(pm.response.text())"];
/// Methods whose result is the list again, or one of its elements.
const KEEPING: &[&str] = &["filter", "find", "findLast", "at", "slice", "sort", "reverse", "pop", "shift"];
/// Assertions whose arguments are keys of the value under test.
const NAMING: &[&str] = &["property", "ownProperty", "haveOwnProperty", "key", "keys"];
const COMPARING: &[&str] = &["eql", "equal", "equals", "include", "includes", "contain"];

/// Paths may run on into a method's name, such as `length`: only the API knows where its fields end.
pub(super) fn reads(script: &str) -> BTreeSet<KeyPath> {
    let document = Document::new(Some(Language::JavaScript), script);
    let mut reader = Reader {
        document: &document,
        variables: HashMap::new(),
        literals: HashMap::new(),
        reads: BTreeSet::new(),
        depth: 0,
    };
    document.tree().map(|tree| reader.value(tree.root_node()));
    reader.reads
}

struct Reader<'d> {
    document: &'d Document,
    /// Those that hold a part of the response.
    variables: HashMap<&'d str, KeyPath>,
    /// Those that hold an object or a list as it is written, such as a schema.
    literals: HashMap<&'d str, Node<'d>>,
    reads: BTreeSet<KeyPath>,
    depth: u32,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

impl<'d> Reader<'d> {
    fn text(&self, node: Node<'d>) -> &'d str {
        self.document.node_text(node)
    }

    fn literal(&self, node: Node<'d>) -> Option<&'d str> {
        matches!(node.kind(), "string" | "template_string")
            .then(|| self.text(node).trim_matches(['"', '\'', '`']))
    }

    fn read<'k>(&mut self, mut path: KeyPath, keys: impl IntoIterator<Item = &'k str>) -> KeyPath {
        path.extend(
            keys.into_iter()
                .filter(|key| !key.is_empty() && key.parse::<usize>().is_err())
                .map(str::to_owned),
        );
        self.reads.insert(path.clone());
        path
    }

    fn part(&mut self, node: Node<'d>, field: &str) -> Option<KeyPath> {
        self.value(node.child_by_field_name(field)?)
    }

    /// The part of the response that an expression stands for, noting each read on the way.
    fn value(&mut self, node: Node<'d>) -> Option<KeyPath> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH { None } else { self.evaluate(node) };
        self.depth -= 1;
        value
    }

    fn evaluate(&mut self, node: Node<'d>) -> Option<KeyPath> {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "identifier" => self.variables.get(self.text(node)).cloned(),
            "expression_statement" if self.denies(node) => None,
            "member_expression" => {
                let (holder, key) = (self.part(node, "object")?, self.text(field("property")?));
                Some(self.read(holder, [key]))
            }
            "subscript_expression" => {
                let (holder, _) = (self.part(node, "object"), self.part(node, "index"));
                Some(self.read(holder?, self.literal(field("index")?)))
            }
            "call_expression" => self.call(node),
            "variable_declarator" | "assignment_expression" | "for_in_statement" => {
                let value = self.part(node, "value").or_else(|| self.part(node, "right"));
                let target = field("name").or(field("left"))?;
                self.bind(target, value);
                let written = field("value").or(field("right")).and_then(|it| self.written(it));
                self.literals.extend(written.map(|it| (self.text(target), it)));
                self.part(node, "body")
            }
            "binary_expression" => {
                let (left, right) = (self.part(node, "left"), self.part(node, "right"));
                match self.text(field("operator")?) {
                    "in" => _ = self.read(right?, self.literal(field("left")?)),
                    "||" | "??" => return left.or(right),
                    "&&" => return right,
                    _ => {}
                }
                None
            }
            kind => {
                let last = children(node).into_iter().fold(None, |_, child| self.value(child));
                last.filter(|_| matches!(kind, "parenthesized_expression" | "await_expression"))
            }
        }
    }

    /// Whether a statement asserts that something is absent, which is no use of it.
    fn denies(&self, statement: Node<'d>) -> bool {
        let text: String = self.text(statement).split_whitespace().collect();
        let is_absence = ["not.exist", "be.undefined", "eql(undefined)", "equal(undefined)"]
            .iter()
            .any(|it| text.contains(it));
        let is_negated = text.contains("not.be.undefined")
            || text.contains("not.to.be.undefined")
            || text.contains("not.eq");
        text.trim_start_matches("pm.").starts_with("expect(") && is_absence && !is_negated
    }

    fn bind(&mut self, target: Node<'d>, value: Option<KeyPath>) {
        let field = |name| target.child_by_field_name(name);
        match (target.kind(), value) {
            ("identifier", None) => _ = self.variables.remove(self.text(target)),
            ("identifier", Some(path)) => _ = self.variables.insert(self.text(target), path),
            ("shorthand_property_identifier_pattern", Some(holder)) => {
                let path = self.read(holder, [self.text(target)]);
                self.variables.insert(self.text(target), path);
            }
            ("pair_pattern", Some(holder)) => {
                if let Some((key, inner)) = field("key").zip(field("value")) {
                    let path = self.read(holder, [self.literal(key).unwrap_or(self.text(key))]);
                    self.bind(inner, Some(path));
                }
            }
            ("object_pattern" | "array_pattern" | "object_assignment_pattern", value)
                if self.depth < MAX_DEPTH =>
            {
                self.depth += 1;
                children(target).into_iter().for_each(|inner| self.bind(inner, value.clone()));
                self.depth -= 1;
            }
            _ => {}
        }
    }

    fn call(&mut self, node: Node<'d>) -> Option<KeyPath> {
        let squeezed = |node| self.text(node).split_whitespace().take(8).collect::<String>();
        if node.byte_range().len() < 60 && BODY_SPELLINGS.contains(&&*squeezed(node)) {
            return Some(KeyPath::new());
        }
        let function = node.child_by_field_name("function")?;
        let (callee, arguments) =
            (squeezed(function), node.child_by_field_name("arguments").map(children).unwrap_or_default());
        let method = function.child_by_field_name("property").map_or("", |name| self.text(name));
        let first_literal = arguments.first().and_then(|&first| self.literal(first));
        let receiver = self.part(function, "object");
        // A callback's first parameter is an element of the list before it.
        let mut subject = receiver.clone();
        for &argument in &arguments {
            let first = argument
                .child_by_field_name("parameter")
                .or_else(|| argument.child_by_field_name("parameters")?.named_child(0));
            first.into_iter().for_each(|parameter| self.bind(parameter, subject.clone()));
            let names = function.child_by_field_name("object").and_then(|list| self.written(list));
            self.literals.extend(first.map(|it| self.text(it)).zip(names));
            let value = self.value(argument);
            subject = subject.or(value);
        }
        let steps = |written: &'d str| written.split(['.', '[', ']']);
        match (method, receiver) {
            ("hasOwnProperty", Some(holder)) => self
                .keys(*arguments.first()?)
                .into_iter()
                .for_each(|key| _ = self.read(holder.clone(), [key])),
            (_, Some(list)) if KEEPING.contains(&method) => return Some(list),
            ("jsonSchema" | "validate" | "validateResult" | "validateMultiple", _) => {
                let tested =
                    subject.or((method == "jsonSchema").then(|| self.tested(function).unwrap_or_default()))?;
                self.schema(tested, arguments.iter().find_map(|&it| self.written(it))?, 0);
            }
            ("jsonBody", _) if !callee.contains(".not.") => {
                _ = self.read(KeyPath::new(), steps(first_literal?))
            }
            _ if matches!(&*callee, "_.get" | "_.has") => {
                return Some(self.read(subject?, steps(self.literal(*arguments.get(1)?)?)));
            }
            _ if NAMING.contains(&method) || COMPARING.contains(&method) => {
                self.assertion(function, method, &arguments)
            }
            _ => {}
        }
        None
    }

    /// An object or a list as it is written, there or in a variable.
    fn written(&self, node: Node<'d>) -> Option<Node<'d>> {
        matches!(node.kind(), "object" | "array")
            .then_some(node)
            .or_else(|| self.literals.get(self.text(node)).copied())
    }

    /// One key, or each of a list that is given or is being gone through.
    fn keys(&self, node: Node<'d>) -> Vec<&'d str> {
        let listed = self.written(node).map_or(vec![node], children);
        listed.into_iter().filter_map(|it| self.literal(it)).collect()
    }

    /// A JSON Schema that the value at `path` is validated against.
    fn schema(&mut self, path: KeyPath, schema: Node<'d>, depth: u32) {
        let entries = |this: &Self, object: Node<'d>| {
            let entry = |pair: Node<'d>| {
                let key = pair.child_by_field_name("key")?;
                Some((this.literal(key).unwrap_or(this.text(key)), pair.child_by_field_name("value")?))
            };
            Vec::from_iter(this.written(object).into_iter().flat_map(children).filter_map(entry))
        };
        for (keyword, value) in entries(self, schema).into_iter().filter(|_| depth < MAX_SCHEMA_DEPTH) {
            match keyword {
                "required" => self.keys(value).into_iter().for_each(|key| _ = self.read(path.clone(), [key])),
                "items" => self.schema(path.clone(), value, depth + 1),
                "properties" => {
                    for (key, inner) in entries(self, value) {
                        let known = self.reads.len();
                        let path = self.read(path.clone(), [key]);
                        // A variable can hold a schema that holds itself.
                        self.schema(
                            path,
                            inner,
                            if known < MAX_READS { depth + 1 } else { MAX_SCHEMA_DEPTH },
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn chain(function: Node<'d>) -> impl Iterator<Item = Node<'d>> {
        std::iter::successors(Some(function), |link| {
            link.child_by_field_name("object").or(link.child_by_field_name("function"))
        })
    }

    /// What the `expect` at the start of a chain was given.
    fn tested(&mut self, function: Node<'d>) -> Option<KeyPath> {
        let is_expect = |link: &Node<'d>| {
            link.child_by_field_name("function").is_some_and(|it| self.text(it).ends_with("expect"))
        };
        let call = Self::chain(function).filter(is_expect).last()?;
        self.value(call.child_by_field_name("arguments")?.named_child(0)?)
    }

    /// `pm.expect(value).to.have.property("name")`, and its kin.
    fn assertion(&mut self, function: Node<'d>, method: &str, arguments: &[Node<'d>]) {
        let has_word = |word| {
            Self::chain(function)
                .any(|link| link.child_by_field_name("property").is_some_and(|it| self.text(it) == word))
        };
        let (is_negated, is_nested) = (has_word("not"), has_word("nested"));
        let Some(holder) = self.tested(function).filter(|_| !is_negated) else { return };
        for &argument in arguments.iter().take(if method.starts_with("key") { usize::MAX } else { 1 }) {
            for key in self.keys(argument).into_iter().filter(|_| NAMING.contains(&method)) {
                self.read(holder.clone(), key.split(|c| is_nested && ".[]".contains(c)));
            }
            for key in children(argument).iter().filter_map(|pair| pair.child_by_field_name("key")) {
                self.read(holder.clone(), [self.literal(key).unwrap_or(self.text(key))]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    fn reads(script: &str) -> Vec<String> {
        super::reads(script).iter().map(|path| path.join(".")).collect()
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
