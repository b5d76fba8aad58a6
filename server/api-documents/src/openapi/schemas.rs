//! Turns schemas into shapes. `$ref` and `allOf` are flattened into a list of parts that all hold,
//! and `oneOf` and `anyOf` become a union with one member for each choice.

use api_model::{
    Name, Scalar,
    compare::member_label,
    surface::{Field, Limits, Object, Shape, ShapeId},
};
use indexmap::IndexMap;

use super::{
    Loader, MAX_SHAPES,
    keywords::{self, constrains, is_null, is_null_type, says_nullable},
    references::At,
    subtypes::Tag,
};

const MAX_PARTS: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct SchemaPart<'a> {
    at: At<'a>,
    /// The schema that it is written in.
    owner: Name,
    /// A reference led straight to it.
    is_named: bool,
}

#[derive(Clone, Default)]
struct Parts<'a> {
    all: Vec<SchemaPart<'a>>,
    /// A reference among them leads nowhere.
    has_gap: bool,
    /// A discriminator selected it, so it stands for no heir.
    tag: Option<Tag>,
}

/// The parts that give a shape its meaning, each with whether a choice in it is still open, and the direction.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SchemaKey {
    parts: Vec<(usize, bool)>,
    is_input: bool,
    is_nullable: bool,
    tag: Option<Tag>,
    has_heirs: bool,
}

pub(super) struct Unbuilt<'a> {
    id: ShapeId,
    parts: Parts<'a>,
    is_input: bool,
}

impl<'a> Parts<'a> {
    fn holds(&self, at: At<'_>) -> bool {
        self.all.iter().any(|part| part.at.address() == at.address())
    }

    fn each(&self) -> impl Iterator<Item = At<'a>> + '_ {
        self.all.iter().map(|part| part.at)
    }

    /// The types that every part allows. Where none is written, the other keywords may imply one.
    fn types(&self) -> Vec<&'a str> {
        let mut allowed: Option<Vec<&str>> = None;
        for written in self.each().filter_map(|part| part.node.get("type")) {
            let is_list = !written.items().is_empty();
            let listed = written
                .items()
                .iter()
                .chain([written])
                .filter(|it| !is_list || written.items().len() == 1 || !is_null_type(it));
            let listed = Vec::from_iter(listed.filter_map(|it| it.text()));
            let shared = Vec::from_iter(listed.iter().copied().filter(|it| {
                allowed
                    .as_ref()
                    .is_none_or(|all| all.contains(it) || (*it == "integer" && all.contains(&"number")))
            }));
            allowed = Some(shared).filter(|shared| !shared.is_empty()).or(allowed);
        }
        let has = |keys: &[&str]| self.each().any(|part| keys.iter().any(|key| part.get(key).is_some()));
        let is_only_null = |part: At<'_>| {
            part.node.get("const").is_some_and(is_null)
                || matches!(part.node.items_of("enum"), [only] if is_null(only))
        };
        match allowed {
            Some(allowed) => allowed,
            None if has(&["properties", "additionalProperties"])
                || self.each().any(|part| !part.node.items_of("required").is_empty()) =>
            {
                vec!["object"]
            }
            None if has(&["items", "prefixItems"]) => vec!["array"],
            None if self.each().any(is_only_null) => vec!["null"],
            None => vec![self.each().find_map(|part| keywords::type_of_values(part.node)).unwrap_or("")],
        }
    }
}

impl<'a> Loader<'a, '_> {
    /// The shape of a value that meets all of these schemas. `owner` names those that are written in place.
    pub(super) fn schema(&mut self, schemas: &[At<'a>], owner: Name, is_input: bool) -> ShapeId {
        let parts = self.parts_of(schemas, owner);
        self.shape_of(parts, is_input)
    }

    /// The one type that a schema has, apart from null. Empty if there is none.
    pub(super) fn only_type(&mut self, schema: At<'a>) -> &'a str {
        match self.parts_without_null(schema, Name::default()).types()[..] {
            [only] => only,
            _ => "",
        }
    }

    /// The fields of an object in a request.
    pub(super) fn properties(&mut self, schema: At<'a>, owner: Name) -> Vec<Field> {
        let parts = self.parts_without_null(schema, owner);
        match self.object(&parts, None, true) {
            Shape::Object(object) => object.fields,
            _ => Vec::new(),
        }
    }

    /// Looks through a choice between one schema and null.
    fn parts_without_null(&mut self, schema: At<'a>, owner: Name) -> Parts<'a> {
        let mut members = Vec::from_iter(schema.items_of("anyOf").chain(schema.items_of("oneOf")));
        members.retain(|member| !member.node.get("type").is_some_and(is_null_type));
        self.parts_of(&[if let [only] = members[..] { only } else { schema }], owner)
    }

    fn parts_of(&mut self, schemas: &[At<'a>], owner: Name) -> Parts<'a> {
        let mut parts = Parts::default();
        schemas.iter().for_each(|&at| self.flatten(SchemaPart { at, owner, is_named: false }, &mut parts));
        parts
    }

    fn flatten(&mut self, first: SchemaPart<'a>, parts: &mut Parts<'a>) {
        let mut pending = vec![first];
        while let Some(part) = pending.pop().filter(|_| parts.all.len() < MAX_PARTS) {
            if parts.holds(part.at) {
                continue;
            }
            parts.all.push(part);
            let inherited = Vec::from_iter(part.at.items_of("allOf"));
            pending.extend(inherited.into_iter().rev().map(|at| SchemaPart { at, is_named: false, ..part }));
            match self.target(part.at) {
                Some(Some((at, owner))) => pending.push(SchemaPart { at, owner, is_named: true }),
                Some(None) => parts.has_gap = true,
                None => {}
            }
        }
    }

    /// The members of a part's `oneOf` or `anyOf`, unless one of them is among the parts already. That is so
    /// once it is chosen, and also for a child that inherits from the parent which lists it.
    fn open_choice(&mut self, part: At<'a>, parts: &Parts<'a>) -> Option<Vec<At<'a>>> {
        ["oneOf", "anyOf"].into_iter().map(|key| Vec::from_iter(part.items_of(key))).find(|members| {
            let is_chosen = |&member: &At<'a>| {
                parts.holds(member)
                    || self
                        .target(member)
                        .flatten()
                        .is_some_and(|(at, _)| parts.holds(at) && at.address() != part.address())
            };
            !members.is_empty() && !members.iter().any(is_chosen)
        })
    }

    fn shape_of(&mut self, parts: Parts<'a>, is_input: bool) -> ShapeId {
        let mut key = SchemaKey {
            parts: Vec::new(),
            is_input,
            is_nullable: false,
            tag: parts.tag.clone(),
            has_heirs: self.family(&parts).is_some(),
        };
        let mut is_nullable = false;
        for part in parts.each() {
            let is_open = self.open_choice(part, &parts).is_some();
            is_nullable |= says_nullable(part);
            if is_open || constrains(part.node) {
                key.parts.push((part.address(), is_open));
            }
        }
        if parts.has_gap && key.parts.is_empty() {
            return self.surface.add(Shape::Unknown);
        }
        let nullable_key = SchemaKey { is_nullable, ..key.clone() };
        if let Some(&known) = self.built.get(&nullable_key) {
            return known;
        }
        let name = self.name_of(&parts);
        let plain = *self.built.entry(key).or_insert_with(|| {
            let id = self.surface.add(Shape::Unknown);
            self.merged += parts.all.len().saturating_sub(1);
            self.unbuilt.push(Unbuilt { id, parts: parts.clone(), is_input });
            id
        });
        if !is_nullable {
            return plain;
        }
        let members = vec![plain, self.surface.add(Shape::Null)];
        let id = self.surface.add(Shape::Union(members));
        // Whether the schema itself or its user says so, the name lets a change be told in the right place.
        let says_so =
            |part: &SchemaPart<'_>| says_nullable(part.at) && Some(part.owner) == name.map(|(name, _)| name);
        if let Some((name, at)) = name.filter(|_| parts.all.iter().any(says_so)) {
            let place = self.place(at);
            self.surface.limits.insert(id, Limits { name, place, ..Limits::default() });
        }
        self.built.insert(nullable_key, id);
        id
    }

    /// The schema that a value is, as opposed to one that it only inherits from or adds to.
    fn name_of(&mut self, parts: &Parts<'a>) -> Option<(Name, At<'a>)> {
        let first = parts.all.iter().position(|part| part.is_named && part.at.get("$ref").is_none())?;
        let named = parts.all[first];
        let mut own = Parts::default();
        self.flatten(named, &mut own);
        let adds = |part: At<'_>| constrains(part.node) && !own.holds(part);
        (!parts.each().any(adds)).then_some((named.owner, named.at))
    }

    pub(super) fn build_shapes(&mut self) {
        while let Some(Unbuilt { id, parts, is_input }) = self.unbuilt.pop() {
            if self.surface.shapes.len() + self.merged > MAX_SHAPES {
                self.unbuilt.clear();
                let cause =
                    format!("its schemas make more than {MAX_SHAPES} shapes, and the rest are not compared");
                return parts.all.first().into_iter().for_each(|part| self.gap(part.at, cause.clone()));
            }
            let name = self.name_of(&parts);
            let mut limits = Limits::default();
            let choice = parts.all.iter().find_map(|part| Some((part, self.open_choice(part.at, &parts)?)));
            self.surface.shapes[id as usize] = if let Some((part, members)) = choice {
                let discriminator = part.at.get("discriminator");
                limits.is_exclusive = part.at.get("oneOf").is_some() && discriminator.is_none();
                let members = members.into_iter().map(|at| SchemaPart { at, is_named: false, ..*part });
                self.union(&parts, members.collect(), discriminator, is_input)
            } else if let Some((discriminator, members)) = self.family(&parts) {
                self.union(&parts, members, Some(discriminator), is_input)
            } else {
                limits = keywords::limits(&Vec::from_iter(parts.each()), is_input);
                self.typed(&parts, name, &limits, is_input)
            };
            if let Some((name, at)) = name {
                (limits.name, limits.place) = (name, self.place(at));
            }
            if limits != Limits::default() {
                self.surface.limits.insert(id, limits);
            }
        }
    }

    /// Where a discriminator lists no choices, a schema stands for itself and for all that inherit from it.
    fn family(&mut self, parts: &Parts<'a>) -> Option<(At<'a>, Vec<SchemaPart<'a>>)> {
        let is_parent = |part: &At<'_>| part.get("oneOf").is_none() && part.get("anyOf").is_none();
        let mut discriminators =
            parts.each().filter_map(|part| part.get("discriminator").filter(|_| is_parent(&part)));
        let discriminator = discriminators.next().filter(|_| parts.tag.is_none())?;
        let (name, parent) = self.name_of(parts)?;
        let heirs = self.heirs_of(parent, discriminator);
        let members = [(parent, name)].into_iter().chain(heirs);
        let members = Vec::from_iter(members.map(|(at, owner)| SchemaPart { at, owner, is_named: true }));
        (members.len() > 1).then_some((discriminator, members))
    }

    fn union(
        &mut self,
        parts: &Parts<'a>,
        members: Vec<SchemaPart<'a>>,
        discriminator: Option<At<'a>>,
        is_input: bool,
    ) -> Shape {
        let choose = |member: SchemaPart<'a>| {
            let named = if member.is_named {
                Some((member.at, member.owner))
            } else {
                self.target(member.at).flatten().map(|(at, name)| (self.documents.end_of(at), name))
            };
            let tag = discriminator.map(|it| self.tag(it, named)).or_else(|| parts.tag.clone());
            // The member comes first, so that the shape takes its name.
            let mut chosen = Parts { all: Vec::new(), has_gap: parts.has_gap, tag };
            self.flatten(member, &mut chosen);
            let rest = Vec::from_iter(parts.all.iter().filter(|part| !chosen.holds(part.at)).copied());
            chosen.all.extend(rest);
            self.shape_of(chosen, is_input)
        };
        Shape::Union(members.into_iter().map(choose).collect())
    }

    fn typed(
        &mut self,
        parts: &Parts<'a>,
        name: Option<(Name, At<'a>)>,
        limits: &Limits,
        is_input: bool,
    ) -> Shape {
        let has = |key| parts.each().any(|part| part.get(key).is_some());
        let mut shapes =
            Vec::from_iter(parts.types().into_iter().map(|ty| match &*ty.to_ascii_lowercase() {
                "object" => self.object(parts, name, is_input),
                // People forget `items`, and write the elements' properties beside the type.
                "array" if !has("items") && has("properties") => {
                    let element = self.object(parts, name, is_input);
                    Shape::List(self.surface.add(element))
                }
                "array" => Shape::List(self.beneath(parts, "items", is_input)),
                "string" | "file" | "date" | "date-time" | "datetime" | "uuid" => Shape::Scalar(Scalar::Text),
                "integer" | "int" | "long" | "int32" | "int64" => Shape::Scalar(Scalar::Integer),
                "number" | "float" | "double" | "decimal" => Shape::Scalar(Scalar::Number),
                "boolean" | "bool" => Shape::Scalar(Scalar::Boolean),
                "null" => Shape::Null,
                _ if parts.has_gap => Shape::Unknown,
                _ => Shape::Any,
            }));
        if shapes.len() == 1 {
            return shapes.swap_remove(0);
        }
        let member = |shape| {
            let id = self.surface.add(shape);
            self.surface.limits.insert(id, limits.clone());
            id
        };
        Shape::Union(shapes.into_iter().map(member).collect())
    }

    /// The property that a discriminator reads holds only the values that select this object. Where its own
    /// schema allows none of them, the document relies on that schema.
    fn tagged(&mut self, parts: Parts<'a>, tag: &Tag, is_input: bool) -> ShapeId {
        let mut limits = keywords::limits(&Vec::from_iter(parts.each()), is_input);
        let mut values = tag.values.clone();
        values.retain(|value| limits.values.as_ref().is_none_or(|own| own.contains(value)));
        if values.is_empty() || parts.types() != ["string"] {
            return self.shape_of(parts, is_input);
        }
        limits.values = Some(values);
        let id = self.surface.add(Shape::Scalar(Scalar::Text));
        self.surface.limits.insert(id, limits);
        id
    }

    fn beneath(&mut self, parts: &Parts<'a>, keyword: &str, is_input: bool) -> ShapeId {
        let holders =
            Vec::from_iter(parts.all.iter().filter_map(|part| Some((part.owner, part.at.get(keyword)?))));
        let owner = holders.first().map(|&(owner, _)| owner).unwrap_or_default();
        self.schema(&Vec::from_iter(holders.into_iter().map(|(_, at)| at)), owner, is_input)
    }

    fn object(&mut self, parts: &Parts<'a>, name: Option<(Name, At<'a>)>, is_input: bool) -> Shape {
        let mut properties: IndexMap<&str, (Name, Vec<At<'a>>)> = IndexMap::new();
        for part in &parts.all {
            for (key, at) in part.at.entries_of("properties") {
                properties.entry(key).or_insert((part.owner, Vec::new())).1.push(at);
            }
        }
        let has_other_keys = parts
            .each()
            .filter_map(|part| part.node.get("additionalProperties"))
            .any(|it| it.text() != Some("false"));
        let has_typed_values =
            parts.each().any(|part| !part.node.entries_of("additionalProperties").is_empty());
        if properties.is_empty() && has_typed_values {
            return Shape::Map(self.beneath(parts, "additionalProperties", is_input));
        }
        let is_open = has_other_keys || parts.has_gap || properties.is_empty();
        let mut required = Vec::new();
        for part in &parts.all {
            for (key, at) in part.at.items_of("required").filter_map(|at| Some((at.node.text()?, at))) {
                required.push(key);
                // A request must hold a required key even if nothing describes it.
                if is_input && !parts.has_gap {
                    properties.entry(key).or_insert((part.owner, vec![At { label: at.node.span, ..at }]));
                }
            }
        }
        let mut fields = Vec::new();
        for (key, (owner, schemas)) in properties {
            let inner = self.parts_of(&schemas, member_label(&owner, key).into());
            if !inner.each().any(|part| part.is(if is_input { "readOnly" } else { "writeOnly" })) {
                fields.push(Field {
                    aliases: Vec::new(),
                    name: key.into(),
                    code_name: key.into(),
                    owner,
                    // `required: true` on the property is the habit of an older JSON Schema.
                    is_required: required.contains(&key) || schemas.iter().any(|at| at.is("required")),
                    retirement: keywords::retirement(inner.each()),
                    place: self.place(schemas[0]),
                    shape: match parts.tag.as_ref().filter(|tag| tag.property == key) {
                        Some(tag) => self.tagged(inner, tag, is_input),
                        None => self.shape_of(inner, is_input),
                    },
                });
            }
        }
        let Some((name, at)) = name.or(parts.all.first().map(|part| (part.owner, part.at))) else {
            return Shape::Unknown;
        };
        let object = Shape::Object(Object { name, fields, is_open, place: self.place(at) });
        // The fields of a part that could not be read must not look removed.
        if parts.has_gap {
            Shape::Union(vec![self.surface.add(object), self.surface.add(Shape::Unknown)])
        } else {
            object
        }
    }
}
