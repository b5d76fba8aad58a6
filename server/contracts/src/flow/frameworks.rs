//! What the library base classes of Django REST framework and React give to their subclasses.

use api_model::{Name, Scalar};
use api_source::summary::Dialect;

use super::{
    heap::{Kind, Owner, Slot},
    machine::Machine,
    program::Site,
    value::{Arguments, Atom, ObjectId, TypeId, Value},
};
use crate::tables::TYPES;

impl Machine<'_> {
    pub(crate) fn is_serializer(&mut self, ty: TypeId) -> bool {
        self.library_base(ty, |base| TYPES.serializers.contains(base)).is_some()
    }

    pub(crate) fn framework_construct(&mut self, id: ObjectId, ty: TypeId, arguments: &Arguments) {
        if self.program.code(arguments.site.file).dialect == Dialect::Script {
            if self.library_base(ty, |base| base.ends_with("Component")).is_some() {
                self.put(id, "props".into(), &arguments.at(0), arguments.site);
            }
        } else if arguments.named("many").is_some() {
            self.store(Owner::Object(id), Slot::Declared, &Atom::Scalar(Scalar::Boolean).into());
        }
    }

    /// A serializer's `data` is its fields, or a list of them.
    pub(crate) fn framework_member(&mut self, id: ObjectId, ty: TypeId, name: Name) -> Option<Value> {
        (name == "data" && self.is_serializer(ty)).then(|| {
            let is_many = !self.load(Owner::Object(id), Slot::Declared).is_empty();
            Atom::Typed(if is_many { self.list_type(ty) } else { ty }).into()
        })
    }

    /// The methods that a generic view inherits.
    pub(crate) fn framework_method(
        &mut self,
        view: ObjectId,
        ty: TypeId,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let class = self.ty(ty).class?;
        self.library_base(ty, |base| base.ends_with("ViewSet") || base.ends_with("APIView"))?;
        let (this, site) = (Value::from(Atom::Object(view)), arguments.site);
        let none = Arguments::new(site, []);
        Some(match name.as_str() {
            "get_serializer_class" => {
                self.instance_member(view, class, None, "serializer_class".into(), site)
            }
            "get_serializer" => {
                let classes = self.call_method(&this, "get_serializer_class".into(), &none);
                self.call(&classes, arguments)
            }
            "retrieve" | "create" | "update" | "partial_update" | "list" => {
                let mut data = Value::default();
                for atom in self.call_method(&this, "get_serializer_class".into(), &none).atoms() {
                    data.insert(if let Atom::Class(class) = atom {
                        Atom::Typed(self.type_of_class(class))
                    } else {
                        Atom::Unknown
                    });
                }
                if name != "list" {
                    return Some(data);
                }
                let list = self.collection(Kind::List, site, &data);
                self.paginated(&this, list, site)
            }
            "get_paginated_response" => self.paginated(&this, arguments.at(0), site),
            "destroy" => Value::default(),
            _ => return None,
        })
    }

    /// Wraps a list in the envelope of the view's paginator, or of the one in the project's settings.
    fn paginated(&mut self, view: &Value, list: Value, site: Site) -> Value {
        let chosen = self.member(view, "pagination_class".into(), site);
        let is_declared = view
            .objects()
            .filter_map(|id| self.object(id).class)
            .collect::<Vec<_>>()
            .into_iter()
            .any(|class| self.field_named(class, "pagination_class".into()).is_some());
        let paginators = if is_declared {
            chosen.only(|atom| atom != Atom::Unknown)
        } else {
            self.default_paginator(site)
        };
        let mut envelopes = Value::default();
        for paginator in paginators.atoms() {
            let own = match paginator {
                Atom::Class(class) => {
                    let ty = self.type_of_class(class);
                    self.call_declared(
                        ty,
                        None,
                        "get_paginated_response".into(),
                        &Arguments::new(site, [list.clone()]),
                    )
                }
                _ => None,
            };
            let (text, count) =
                (Value::from(Atom::Scalar(Scalar::Text)), Value::from(Atom::Scalar(Scalar::Integer)));
            let usual =
                [("count", count), ("next", text.clone()), ("previous", text), ("results", list.clone())];
            envelopes.add(&own.unwrap_or_else(|| self.dictionary(site, &usual)));
        }
        if envelopes.is_empty() { list } else { envelopes }
    }

    fn default_paginator(&mut self, site: Site) -> Value {
        let (program, name) = (self.program, Name::from("REST_FRAMEWORK"));
        let files = (0..program.files.len() as u32).filter(|&file| program.has_variable(file, name));
        let settings: Value =
            files.map(|file| self.symbol_value(super::program::Symbol::Variable(file, name), site)).collect();
        let configured = self.member(&settings, "DEFAULT_PAGINATION_CLASS".into(), site);
        let resolve = |dotted: Name| {
            let own = dotted
                .rsplit_once('.')
                .and_then(|(module, class)| Some((program.module(site.file, module)?, class)));
            own.map_or(Atom::Library(dotted).into(), |(module, class)| {
                self.member(&Atom::Module(module).into(), class.into(), site)
            })
        };
        configured.texts().map(resolve).collect()
    }
}
