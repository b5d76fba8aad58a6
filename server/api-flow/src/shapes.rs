//! Builds an application's surface from its handlers: from declared types where they tell, else from values.

use api_model::{
    Name, Scalar,
    places::Places,
    surface::{
        ANY_METHOD, Endpoint, Field, Level, Limits, Object, Part, Retirement, Shape, ShapeId, Surface,
    },
    url::{endpoint_key, route_path, segments},
};
use api_source::program::{FunctionRef, Site};
use rustc_hash::FxHashMap;

use crate::{
    heap::{Kind, Owner, Slot},
    machine::Machine,
    model::{Property, WrittenAs},
    reach::{Exchanges, Reach},
    registry::Role,
    routing::Handler,
    value::{Atom, ObjectId, TypeId, Value},
};

/// A chain of types that each hold the next is cut here, which bounds the stack.
const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Sent(TypeId),
    Received(TypeId, bool),
    Object(ObjectId),
}

pub(crate) struct SurfaceBuilder<'m, 'a> {
    machine: &'m mut Machine<'a>,
    pub surface: Surface,
    pub places: Places,
    /// For each function, the endpoints that run it.
    pub runs_for: FxHashMap<FunctionRef, Vec<Name>>,
    exchanges: Exchanges<'a>,
    built: FxHashMap<Source, ShapeId>,
    depth: u32,
    /// The place for what has none of its own, such as a library's field.
    handler_site: Site,
    handler_name: Name,
}

impl<'m, 'a> SurfaceBuilder<'m, 'a> {
    pub(crate) fn new(machine: &'m mut Machine<'a>) -> Self {
        let (surface, places, runs_for, exchanges, built, handler_site) = Default::default();
        Self {
            machine,
            surface,
            places,
            runs_for,
            exchanges,
            built,
            depth: 0,
            handler_site,
            handler_name: Name::default(),
        }
    }

    fn place(&mut self, site: Site) -> u32 {
        self.places.of_mark(self.machine.program.path(site.file), site.mark)
    }

    pub(crate) fn add_handler(&mut self, handler: &Handler, context: &str) {
        (self.handler_site, self.handler_name) = (handler.site, handler.name);
        self.machine.budget.begin(true);
        let response = self.response(handler);
        let reach = self.machine.reach_of(handler, &mut self.exchanges);
        let methods =
            if handler.methods.is_empty() { &[ANY_METHOD.into()] } else { handler.methods.as_slice() };
        let place = self.place(handler.site);
        let mut parameters = self.inputs(handler, &reach, place);
        let request =
            parameters.extract_if(.., |(part, _)| *part == Part::Body).last().map(|(_, shape)| shape);
        let statuses = Vec::from_iter(reach.statuses.iter().map(|(&code, &site)| (code, self.place(site))));
        let first = self.surface.endpoints.len();
        for (path, routing) in handler.routes(context) {
            self.surface.endpoints.extend(methods.iter().map(|&method| Endpoint {
                method,
                path: path.as_str().into(),
                key: endpoint_key(&method, &path),
                context_segments: segments(&route_path(context)).len(),
                handler: handler.name,
                response,
                request,
                parameters: parameters.clone(),
                statuses: statuses.clone(),
                terms: None,
                routing: routing.clone(),
                is_from_spec: false,
                place,
            }));
        }
        for function in reach.functions {
            self.runs_for
                .entry(function)
                .or_default()
                .extend(self.surface.endpoints[first..].iter().map(|it| it.key));
        }
    }

    /// A shape for each part that the handler takes, and one for the headers that it sets.
    fn inputs(&mut self, handler: &Handler, reach: &Reach, place: u32) -> Vec<(Part, ShapeId)> {
        let mut shapes = Vec::new();
        for part in [Part::Body, Part::Query, Part::Header, Part::Cookie, Part::ResponseHeader] {
            let mut checked =
                Vec::from_iter(reach.received.iter().filter(|(held, _)| *held == part).map(|&(_, ty)| ty));
            checked.dedup();
            // A body is any one of the types that it is checked against, and parameters are those of them all.
            let (typed, loose) = match (part, handler.request) {
                (Part::Body, Some(ty)) => {
                    (Some(self.of_type(Source::Received(ty, handler.validates), ty)), Vec::new())
                }
                (Part::Body, None) => {
                    let all = Vec::from_iter(
                        checked.iter().map(|&ty| self.of_type(Source::Received(ty, true), ty)),
                    );
                    ((!all.is_empty()).then(|| self.surface.add(Shape::Union(all))), Vec::new())
                }
                _ => (None, Vec::from_iter(checked.iter().map(|&ty| self.machine.model(ty)))),
            };
            let loose = loose.iter().flat_map(|model| &model.properties).filter(|it| it.is_received);
            let own = handler.inputs.iter().filter(|(held, _)| *held == part).map(|(_, it)| it);
            let found = reach.keys.iter().filter(|(held, _)| *held == part).map(|(_, it)| it);
            let mut fields = Vec::<Field>::new();
            for property in own.chain(loose).chain(found) {
                match fields.iter_mut().find(|field| field.answers_to(property.received_as)) {
                    Some(held) => held.is_required |= property.is_required,
                    None => {
                        let shape = self
                            .of_type(Source::Received(property.ty, property.is_checked_within), property.ty);
                        fields.push(self.field(property, shape, Some(true), self.handler_site));
                    }
                }
            }
            let known = Level::new(&self.surface, Vec::from_iter(typed));
            fields.retain(|field| known.field(field.name).is_none());
            if typed.is_some() && fields.is_empty() {
                shapes.extend(typed.map(|shape| (part, shape)));
            } else if !fields.is_empty() {
                fields.extend(known.fields().cloned());
                shapes.push((
                    part,
                    self.surface.add(Shape::Object(Object {
                        name: handler.name,
                        fields,
                        is_open: true,
                        place,
                    })),
                ));
            }
        }
        shapes
    }

    /// `validates` is `None` for what is sent. `site` stands in for a library's property.
    fn field(&mut self, property: &Property, shape: ShapeId, validates: Option<bool>, site: Site) -> Field {
        Field {
            name: if validates.is_some() { property.received_as } else { property.sent_as },
            code_name: property.code_name,
            owner: property.owner,
            shape,
            is_required: property.is_required && validates == Some(true),
            aliases: if validates.is_some() { property.aliases.clone() } else { Vec::new() },
            retirement: Retirement { is_deprecated: property.is_deprecated, sunset: None },
            place: self.place(property.site.unwrap_or(site)),
        }
    }

    /// Notes the values that an enum or a literal type allows.
    fn limit_values(&mut self, id: ShapeId, ty: TypeId) {
        let resolved = self.machine.ty(ty).clone();
        let (name, site, mut values) = match resolved.class {
            Some(class) => {
                let site = Site { file: class.file, mark: self.machine.program.class(class).mark };
                (resolved.name, site, self.machine.model(ty).values.clone())
            }
            None if resolved.role == Role::Envelope => {
                let model = self.machine.model(ty);
                (resolved.name, model.site.unwrap_or(self.handler_site), model.values.clone())
            }
            None if self.literal_kind(ty).is_some() => {
                let values = resolved.arguments.iter().map(|&value| self.machine.ty(value).name).collect();
                (Name::default(), self.handler_site, values)
            }
            None => return,
        };
        if !values.is_empty() {
            values.sort();
            let place = self.place(site);
            self.surface.limits.insert(id, Limits { name, place, values: Some(values), ..Limits::default() });
        }
    }

    /// Of a literal type whose values are all of one kind.
    fn literal_kind(&self, ty: TypeId) -> Option<Scalar> {
        let resolved = self.machine.ty(ty);
        let mut kinds = resolved.arguments.iter().map(|&value| self.machine.scalar_of(value));
        kinds.next()?.filter(|&first| resolved.role == Role::Literal && kinds.all(|kind| kind == Some(first)))
    }

    fn response(&mut self, handler: &Handler) -> ShapeId {
        let mut returns = handler.returns.clone();
        if handler.returns_status {
            // `return body, 201`.
            let tuples = returns.only(|atom| self.machine.kind_of(atom) == Some(Kind::Tuple));
            returns = returns
                .only(|atom| !tuples.any(|tuple| tuple == atom))
                .with(&self.machine.at_position(&tuples, 0));
        }
        match handler.declared {
            Some(ty) if handler.is_filtered => self.of_type(Source::Sent(ty), ty),
            Some(ty) => self.of_declared(ty, &returns),
            None => self.of_value(&returns),
        }
    }

    fn of_declared(&mut self, ty: TypeId, value: &Value) -> ShapeId {
        let is_object =
            |atom| matches!(atom, Atom::Object(_) | Atom::Body(_) | Atom::Text(_) | Atom::Scalar(_));
        let tells = |atom| {
            is_object(atom)
                || matches!(atom, Atom::Typed(known) if known != ty && !self.machine.is_erased(known))
        };
        if self.machine.is_erased(ty) && value.any(tells) {
            self.of_value(value)
        } else {
            self.of_type(Source::Sent(ty), ty)
        }
    }

    fn if_afforded(&mut self, shape: Shape) -> Shape {
        match &shape {
            Shape::Object(object) if !self.machine.affords_copies(object.fields.len()) => Shape::Unknown,
            _ => shape,
        }
    }

    /// Reserves the id before building, so that a cycle ends at it.
    fn once(&mut self, source: Source, build: impl FnOnce(&mut Self) -> Shape) -> ShapeId {
        if let Some(&known) = self.built.get(&source) {
            return known;
        }
        let id = self.surface.add(Shape::Unknown);
        if self.depth < MAX_DEPTH && self.machine.affords(1) {
            self.built.insert(source, id);
            self.depth += 1;
            let shape = build(self);
            self.surface.shapes[id as usize] = self.if_afforded(shape);
            self.depth -= 1;
        }
        id
    }

    /// `side` says whether the type is sent or received.
    fn of_type(&mut self, side: Source, ty: TypeId) -> ShapeId {
        let source = if let Source::Received(_, validates) = side {
            Source::Received(ty, validates)
        } else {
            Source::Sent(ty)
        };
        let is_new = !self.built.contains_key(&source);
        let id = self.once(source, |this| {
            let resolved = this.machine.ty(ty).clone();
            let content = this.machine.content_type(ty);
            let declares_null = resolved.dialect.rules().declares_null;
            let is_nullable = declares_null || resolved.path.is_empty();
            let mut inner = || {
                content
                    .map(|content| this.of_type(source, content))
                    .unwrap_or_else(|| this.surface.add(Shape::Unknown))
            };
            match resolved.role {
                Role::List => Shape::List(inner()),
                Role::Map => Shape::Map(inner()),
                Role::Literal => this.literal_kind(ty).map_or(Shape::Unknown, Shape::Scalar),
                Role::Empty if declares_null => Shape::Null,
                Role::Optional if is_nullable => Shape::Union(vec![inner(), this.surface.add(Shape::Null)]),
                Role::Empty => Shape::Union(Vec::new()),
                Role::Union => Shape::Union(
                    resolved.arguments.iter().map(|&member| this.of_type(source, member)).collect(),
                ),
                _ if content.is_some() => Shape::Union(vec![inner()]),
                _ => {
                    this.machine.scalar_of(ty).map_or_else(|| this.of_class(source, ty, None), Shape::Scalar)
                }
            }
        });
        if is_new {
            self.limit_values(id, ty);
        }
        id
    }

    fn of_class(&mut self, side: Source, ty: TypeId, instance: Option<ObjectId>) -> Shape {
        let model = self.machine.model(ty);
        match model.written_as {
            Some(WrittenAs::Scalar(scalar)) => return Shape::Scalar(scalar),
            Some(WrittenAs::Type(other)) => return Shape::Union(vec![self.of_type(side, other)]),
            Some(WrittenAs::Apart { sent, received }) => {
                let other = if let Source::Received(..) = side { received } else { sent };
                return Shape::Union(vec![self.of_type(side, other)]);
            }
            Some(WrittenAs::Unknown) => return Shape::Unknown,
            None => {}
        }
        let resolved = self.machine.ty(ty).clone();
        let site = resolved.class.map_or(model.site.unwrap_or(self.handler_site), |class| Site {
            file: class.file,
            mark: self.machine.program.class(class).mark,
        });
        let validates = if let Source::Received(_, validates) = side { Some(validates) } else { None };
        let mut fields = Vec::new();
        for property in
            model.properties.iter().filter(|p| if validates.is_some() { p.is_received } else { p.is_sent })
        {
            let shape = match instance {
                Some(id) => {
                    let held = self.machine.load(Owner::Object(id), Slot::Key(property.code_name));
                    // An envelope that was given no payload sends null, not something unknown.
                    let is_null = held.is_empty() && !resolved.dialect.rules().has_zero_values;
                    if is_null && self.machine.is_erased(property.ty) {
                        self.of_value(&held)
                    } else {
                        self.of_declared(property.ty, &held)
                    }
                }
                None if validates.is_some() && !property.is_checked_within => {
                    self.of_type(Source::Received(property.ty, false), property.ty)
                }
                None => self.of_type(side, property.ty),
            };
            fields.push(self.field(property, shape, validates, site));
        }
        // A class that is written in place is known by its function.
        let is_unnamed =
            resolved.class.is_some_and(|class| self.machine.program.class(class).written_name().is_empty());
        let name = match instance {
            Some(id) if is_unnamed => self.maker_of(id),
            _ if is_unnamed => self.handler_name,
            _ => resolved.name,
        };
        fields.iter_mut().filter(|_| is_unnamed).for_each(|field| field.owner = name);
        Shape::Object(Object { name, fields, is_open: model.is_open, place: self.place(site) })
    }

    fn of_value(&mut self, value: &Value) -> ShapeId {
        let mut members: Vec<ShapeId> = value.atoms().map(|atom| self.of_atom(atom)).collect();
        members.dedup();
        if let [only] = members[..] { only } else { self.surface.add(Shape::Union(members)) }
    }

    fn of_atom(&mut self, atom: Atom) -> ShapeId {
        if let Some(written) = self.written_for(atom) {
            self.depth += 1;
            let shape = self.of_value(&written);
            self.depth -= 1;
            return shape;
        }
        let ty = match atom {
            Atom::Object(id) => return self.once(Source::Object(id), |this| this.of_object(id)),
            Atom::Text(_) => return self.surface.add(Shape::Scalar(Scalar::Text)),
            Atom::Scalar(scalar) => return self.surface.add(Shape::Scalar(scalar)),
            Atom::Typed(ty) => Some(ty),
            Atom::Body(id) | Atom::Response(id) => self.machine.payloads[id as usize].ty,
            _ => None,
        };
        match ty {
            Some(ty) => self.of_type(Source::Sent(ty), ty),
            None => self.surface.add(Shape::Unknown),
        }
    }

    /// What an instance has written in its place.
    fn written_for(&mut self, atom: Atom) -> Option<Value> {
        let class = self.machine.class_of(atom).filter(|_| self.depth < MAX_DEPTH && !atom.is_payload())?;
        let mut hooks = self.machine.hooks(class.file).serialize.iter();
        let written = hooks.find_map(|serialize| serialize(self.machine, atom, self.handler_site))?;
        self.machine.settle();
        Some(written.without(|other| other == atom)).filter(|written| !written.is_empty())
    }

    fn of_object(&mut self, id: ObjectId) -> Shape {
        let object = self.machine.object(id).clone();
        match (object.kind, object.class) {
            (_, Some(class)) => {
                let declared = self.machine.declared_types(&Atom::Object(id).into()).pop();
                let applied = declared.filter(|&ty| self.machine.ty(ty).class == Some(class));
                let ty = applied.unwrap_or_else(|| self.machine.type_of_class(class));
                let is_undeclared = self.machine.program.rules(class.file).has_structural_types
                    && self.machine.model(ty).properties.is_empty();
                if object.kind == Kind::Instance
                    && (is_undeclared
                        || self.machine.library_base(ty, |base| base.role == Role::Map).is_some())
                {
                    return self.of_dictionary(id);
                }
                let instance =
                    Some(id).filter(|_| object.kind == Kind::Instance && self.machine.is_erased(ty));
                if instance.is_some() {
                    self.of_class(Source::Sent(ty), ty, instance)
                } else {
                    Shape::Union(vec![self.of_type(Source::Sent(ty), ty)])
                }
            }
            _ if self.machine.is_sequence(Atom::Object(id)) => {
                let elements = self.machine.elements(&Atom::Object(id).into());
                let element = self.of_value(&elements);
                if object.kind == Kind::Holder { Shape::Union(vec![element]) } else { Shape::List(element) }
            }
            (Kind::Dictionary, _) => self.of_dictionary(id),
            _ => Shape::Unknown,
        }
    }

    fn of_dictionary(&mut self, id: ObjectId) -> Shape {
        let object = self.machine.object(id).clone();
        let dynamic = self.machine.load(Owner::Object(id), Slot::Dynamic);
        let spread = self.machine.load(Owner::Object(id), Slot::Spread);
        let declared = self.machine.load(Owner::Object(id), Slot::Declared);
        if object.keys.is_empty() && spread.is_empty() && dynamic.is_empty() && !declared.is_empty() {
            return Shape::Union(vec![self.of_value(&declared)]);
        }
        if object.keys.is_empty() && spread.is_empty() && !dynamic.is_empty() {
            return Shape::Map(self.of_value(&dynamic));
        }
        let name = self.maker_of(id);
        let mut fields = Vec::new();
        for (key, site) in object.keys {
            let held = self.machine.load(Owner::Object(id), Slot::Key(key));
            let (shape, place) = (self.of_value(&held), self.place(site));
            fields.push(Field { name: key, code_name: key, owner: name, shape, place, ..Field::default() });
        }
        let merged = self.of_value(&spread);
        let merged = Level::new(&self.surface, vec![merged]);
        let inherited: Vec<Field> = merged
            .fields()
            .filter(|field| fields.iter().all(|own| own.name != field.name))
            .cloned()
            .collect();
        let is_open = merged.is_open() || !dynamic.is_empty();
        fields.extend(inherited);
        fields.retain(|field| !object.deleted.contains(&field.name));
        Shape::Object(Object { name, fields, is_open, place: self.place(object.site) })
    }

    /// A dictionary has no name, so it takes its class's or its function's.
    fn maker_of(&self, id: ObjectId) -> Name {
        let machine = &*self.machine;
        let named = |class| Some(machine.program.class(class).written_name()).filter(|name| !name.is_empty());
        if let Some(name) = machine.object(id).class.and_then(named) {
            return name;
        }
        let maker = machine.activations[machine.object(id).scope as usize].closure.function;
        let function = machine.program.function(maker);
        let is_conversion =
            ["to_", "as_", "serialize", "json"].iter().any(|start| function.name.starts_with(start));
        match machine.program.class_of(maker).and_then(named) {
            Some(class) if is_conversion || function.name.is_empty() || function.name == "toJSON" => class,
            Some(class) if machine.program.is_on_server(maker.file) => {
                format!("{class}.{}", function.name).into()
            }
            _ if function.name.is_empty() => machine.program.path(machine.object(id).site.file).stem().into(),
            _ => function.name,
        }
    }
}
