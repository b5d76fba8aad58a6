//! The properties of a Django REST framework serializer.

use api_model::Name;
use api_source::summary::{Call, Expr, Item, Type};

use super::model::{Model, Property};
use crate::flow::{Arguments, Atom, ClassRef, FunctionRef, Machine, Site, TypeId};

impl<'a> Machine<'a> {
    fn class_in(&mut self, expression: &'a Expr, beside: ClassRef) -> Option<ClassRef> {
        let value = self.constant(expression, FunctionRef { file: beside.file, index: 0 }, None);
        value.atoms().find_map(|atom| if let Atom::Class(class) = atom { Some(class) } else { None })
    }

    /// An attribute of the nearest `Meta` class, with the class that sets it.
    fn meta(&mut self, ancestors: &[(ClassRef, TypeId)], name: &str) -> Option<(ClassRef, &'a Expr)> {
        let meta =
            ancestors.iter().find_map(|&(class, _)| self.program.nested_class(class, "Meta".into()))?;
        let (owner, field) = self.field_named(meta, name.into())?;
        Some((owner, self.initial_expression(owner, field)?))
    }

    /// The strings of `("a", "b")` or `Base.Meta.fields + ("c",)`. `None` stands for a part that is not known.
    fn listed_names(
        &mut self,
        class: ClassRef,
        list: &'a Expr,
        depth: u32,
    ) -> Vec<Option<(Name, ClassRef, Site)>> {
        match list {
            Expr::Text(name, mark) => vec![Some((*name, class, Site { file: class.file, mark: *mark }))],
            Expr::List(..) | Expr::Tuple(..) => {
                list.each().into_iter().flat_map(|item| self.listed_names(class, item, depth)).collect()
            }
            Expr::Join(parts, _) => {
                parts.iter().flat_map(|part| self.listed_names(class, part, depth)).collect()
            }
            Expr::Member(owner, name, _) if depth < 8 => {
                let field = self.class_in(owner, class).and_then(|owner| self.field_named(owner, *name));
                let inherited =
                    field.and_then(|(owner, field)| Some((owner, self.initial_expression(owner, field)?)));
                inherited.map_or(vec![None], |(owner, list)| self.listed_names(owner, list, depth + 1))
            }
            _ => vec![None],
        }
    }

    /// The class attributes that are set by a call, as fields of serializers and of models are.
    fn declared_fields(&mut self, ancestors: &[(ClassRef, TypeId)]) -> Model {
        let mut model = Model::default();
        for &(class, _) in ancestors.iter().rev() {
            let declared = self.program.class(class);
            for field in declared.fields.iter().filter(|field| field.name != "objects") {
                if let Some(call) = self.initial_expression(class, field).and_then(Expr::as_call) {
                    let ty = self.field_type(call, class);
                    let mut property = Property::new(
                        field.name,
                        ty,
                        declared.name,
                        Some(Site { file: class.file, mark: field.mark }),
                    );
                    apply_options(&mut property, &call.arguments);
                    model.set(property);
                }
            }
        }
        model
    }

    fn field_type(&mut self, call: &'a Call, class: ClassRef) -> TypeId {
        let ty = match self.class_in(&call.callee, class) {
            Some(nested) => Some(self.type_of_class(nested))
                .filter(|&ty| self.is_serializer(ty))
                .unwrap_or_else(|| self.unknown_type()),
            None => self.resolve(&Type::named(call.name().into()), self.scope_inside(class, None)),
        };
        if call.named("many") == Some(&Expr::Boolean(true)) { self.list_type(ty) } else { ty }
    }

    pub(super) fn serializer_model(&mut self, ty: TypeId) -> Model {
        let ancestors = self.ancestors(ty);
        let declared = self.declared_fields(&ancestors);
        let table = self.meta(&ancestors, "model").and_then(|(owner, model)| self.class_in(model, owner));
        let columns =
            table.map(|table| self.class_ancestors(table)).map(|tables| self.declared_fields(&tables));
        let [listed, excluded] = ["fields", "exclude"]
            .map(|key| self.meta(&ancestors, key).map(|(owner, list)| self.listed_names(owner, list, 0)));
        let unknown = self.unknown_type();
        let mut model = Model::default();
        match listed.filter(|names| !matches!(names[..], [Some((name, ..))] if name == "__all__")) {
            Some(names) => {
                model.is_open = names.contains(&None);
                for (name, meta, site) in names.into_iter().flatten() {
                    let sources = declared
                        .properties
                        .iter()
                        .chain(columns.iter().flat_map(|columns| &columns.properties));
                    let owner = self.program.class(self.program.outer_of(meta).unwrap_or(meta)).name;
                    let source = sources.into_iter().find(|source| source.code_name == name).cloned();
                    model.set(Property {
                        owner,
                        site: Some(site),
                        ..source.unwrap_or(Property::new(name, unknown, owner, None))
                    });
                }
            }
            None => {
                model.is_open = self.library_base(ty, |base| base.ends_with("ModelSerializer")).is_some();
                let id = table
                    .map(|table| Property::new("id".into(), unknown, self.program.class(table).name, None));
                let all = id
                    .into_iter()
                    .chain(columns.into_iter().flat_map(|columns| columns.properties))
                    .chain(declared.properties);
                let is_excluded =
                    |name| excluded.iter().flatten().flatten().any(|(other, ..)| *other == name);
                all.filter(|property| !is_excluded(property.code_name))
                    .for_each(|property| model.set(property));
            }
        }
        if let Some((_, Expr::Object(extra, _))) = self.meta(&ancestors, "extra_kwargs") {
            for property in &mut model.properties {
                if let Some(Expr::Object(options, _)) = Item::named(extra, &property.code_name) {
                    apply_options(property, options);
                }
            }
        }
        self.add_representation(ty, &mut model);
        model
    }

    /// An overridden `to_representation` adds keys, or replaces what they hold.
    fn add_representation(&mut self, ty: TypeId, model: &mut Model) {
        let arguments = Arguments::default();
        let Some(result) = self.call_declared(ty, None, "to_representation".into(), &arguments) else {
            return;
        };
        let (owner, unknown) = (self.ty(ty).name, self.unknown_type());
        for id in result.objects() {
            for (key, site) in self.object(id).keys.clone() {
                let held = self.member(&Atom::Object(id).into(), key, site);
                let ty = held
                    .atoms()
                    .find_map(|atom| if let Atom::Typed(ty) = atom { Some(ty) } else { None })
                    .unwrap_or(unknown);
                match model.properties.iter_mut().find(|property| property.sent_as == key) {
                    Some(property) => property.ty = ty,
                    None => model.properties.push(Property::new(key, ty, owner, Some(site))),
                }
            }
            model.properties.retain(|property| !self.object(id).deleted.contains(&property.sent_as));
        }
        model.is_open |= result.any(|atom| !matches!(atom, Atom::Object(_)));
    }
}

fn apply_options(property: &mut Property, options: &[Item]) {
    let is_set = |key| Item::named(options, key) == Some(&Expr::Boolean(true));
    property.is_sent &= !is_set("write_only");
    property.is_received &= !is_set("read_only");
    property.is_required |= is_set("required");
}
