//! The properties that a class has on the wire, for providers and consumers alike.

use std::rc::Rc;

use api_model::{Name, Scalar};
use api_source::summary::{Dialect, Type};

use crate::{
    flow::{Machine, Scope, Site, TypeId},
    tables::TYPES,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub(crate) properties: Vec<Property>,
    /// It may have properties that the source does not show.
    pub(crate) is_open: bool,
    /// Building one from a dictionary fails if a required property is missing.
    pub(crate) validates: bool,
    /// It is written as a single value, such as an enum's name.
    pub(crate) written_as: Option<WrittenAs>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum WrittenAs {
    Scalar(Scalar),
    Type(TypeId),
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Property {
    pub(crate) code_name: Name,
    pub(crate) sent_as: Name,
    pub(crate) received_as: Name,
    pub(crate) ty: TypeId,
    pub(crate) owner: Name,
    /// `None` for a library's property.
    pub(crate) site: Option<Site>,
    pub(crate) is_sent: bool,
    pub(crate) is_received: bool,
    pub(crate) is_required: bool,
    pub(crate) is_deprecated: bool,
}

impl Property {
    pub(super) fn new(name: Name, ty: TypeId, owner: Name, site: Option<Site>) -> Self {
        Self {
            code_name: name,
            sent_as: name,
            received_as: name,
            ty,
            owner,
            site,
            is_sent: true,
            is_received: true,
            is_required: false,
            is_deprecated: false,
        }
    }
}

impl Model {
    pub(super) fn written_as(form: WrittenAs) -> Self {
        Self { written_as: Some(form), ..Self::default() }
    }

    /// A subclass's property takes the place of the one that it overrides.
    pub(super) fn set(&mut self, property: Property) {
        match self.properties.iter_mut().find(|held| held.code_name == property.code_name) {
            Some(held) => *held = property,
            None => self.properties.push(property),
        }
    }
}

impl Machine<'_> {
    pub(crate) fn model(&mut self, ty: TypeId) -> Rc<Model> {
        if let Some(known) = self.models.get(&ty) {
            return known.clone();
        }
        let unknown = Rc::new(Model::written_as(WrittenAs::Unknown));
        if self.budget.is_spent() {
            return unknown;
        }
        // A class can unwrap itself.
        self.models.insert(ty, unknown);
        let mut model = match self.ty(ty).class.map(|class| self.program.code(class.file).dialect) {
            None => self.envelope_model(ty),
            Some(Dialect::Java) => self.jackson_model(ty),
            Some(Dialect::Python) if self.is_serializer(ty) => self.serializer_model(ty),
            Some(Dialect::Python) => self.pydantic_model(ty),
            Some(Dialect::Script) => Model::written_as(WrittenAs::Unknown),
        };
        model.is_open |= self.ancestors(ty).into_iter().any(|(class, _)| self.program.class(class).broken);
        self.affords_copies(model.properties.len());
        let model = Rc::new(model);
        self.models.insert(ty, model.clone());
        model
    }

    pub(super) fn unknown_type(&mut self) -> TypeId {
        self.intern_type(Name::default(), None, Vec::new())
    }

    fn envelope_model(&mut self, ty: TypeId) -> Model {
        let (name, content) = (self.ty(ty).name, self.ty(ty).arguments.first().copied());
        let Some(fields) = TYPES.envelopes.get(&name) else { return Model::written_as(WrittenAs::Unknown) };
        let content = content.unwrap_or_else(|| self.unknown_type());
        let property = |(&field, written): (&Name, &String)| {
            let scope = Scope { file: 0, class: None, applied: None };
            let ty = if written == "List<T>" {
                self.list_type(content)
            } else {
                self.resolve(&Type::parse(written), scope)
            };
            Property::new(field, ty, name, None)
        };
        Model { properties: fields.iter().map(property).collect(), is_open: true, ..Model::default() }
    }
}
