//! The properties that a class has on the wire, for providers and consumers alike.

use std::rc::Rc;

use api_model::{Name, Scalar};
use api_source::{
    program::{ClassRef, FunctionRef, Site},
    summary::{Expr, Field},
};

use crate::{machine::Machine, value::TypeId};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub properties: Vec<Property>,
    /// It may have properties that the source does not show.
    pub is_open: bool,
    /// Building one from a dictionary fails if a required property is missing.
    pub validates: bool,
    /// It is written as a single value, such as an enum's name.
    pub written_as: Option<WrittenAs>,
    /// The values that an enum has on the wire, if all are known. A number is written in decimal.
    pub values: Vec<Name>,
    /// Where it is declared, if not by a class.
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug)]
pub enum WrittenAs {
    Scalar(Scalar),
    Type(TypeId),
    /// It is not read as it is written.
    Apart {
        sent: TypeId,
        received: TypeId,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub code_name: Name,
    pub sent_as: Name,
    pub received_as: Name,
    /// Other names under which it is received.
    pub aliases: Vec<Name>,
    pub ty: TypeId,
    pub owner: Name,
    /// `None` for a library's property.
    pub site: Option<Site>,
    pub is_sent: bool,
    pub is_received: bool,
    pub is_required: bool,
    /// Validation goes on into its value, so what that requires counts too.
    pub is_checked_within: bool,
    pub is_deprecated: bool,
}

impl Property {
    pub fn new(name: Name, ty: TypeId, owner: Name, site: Option<Site>) -> Self {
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
            aliases: Vec::new(),
            is_checked_within: true,
            is_deprecated: false,
        }
    }
}

impl Model {
    pub fn written_as(form: WrittenAs) -> Self {
        Self { written_as: Some(form), ..Self::default() }
    }

    /// A subclass's property takes the place of the one that it overrides.
    pub fn set(&mut self, property: Property) {
        match self.properties.iter_mut().find(|held| held.code_name == property.code_name) {
            Some(held) => *held = property,
            None => self.properties.push(property),
        }
    }
}

impl<'a> Machine<'a> {
    pub fn model(&mut self, ty: TypeId) -> Rc<Model> {
        self.model_by(ty, |machine| {
            let found =
                machine.hooks_for(machine.ty(ty).dialect).model.iter().find_map(|model| model(machine, ty));
            found.unwrap_or_else(|| machine.declared_model(ty))
        })
    }

    pub(crate) fn model_by(&mut self, ty: TypeId, make: impl FnOnce(&mut Self) -> Model) -> Rc<Model> {
        if let Some(known) = self.models.get(&ty) {
            return known.clone();
        }
        let unknown = Rc::new(Model::written_as(WrittenAs::Unknown));
        if self.budget.is_spent() {
            return unknown;
        }
        // Stands in while the model is made, which ends the cycle of a class that unwraps itself.
        self.models.insert(ty, unknown);
        let mut model = make(self);
        model.is_open |= self.ancestors(ty).into_iter().any(|(class, _)| self.program.class(class).broken);
        self.affords_copies(model.properties.len());
        let model = Rc::new(model);
        self.models.insert(ty, model.clone());
        model
    }

    /// Where types only describe plain objects, each field is a key.
    fn declared_model(&mut self, ty: TypeId) -> Model {
        if self.ty(ty).class.is_none() || !self.ty(ty).dialect.rules().has_structural_types {
            return Model::written_as(WrittenAs::Unknown);
        }
        let mut model = Model { is_open: true, ..Model::default() };
        for (class, applied) in self.ancestors(ty).into_iter().rev() {
            let declared = self.program.class(class);
            for field in &declared.fields {
                let ty = self
                    .resolve(&field.ty.clone().unwrap_or_default(), self.scope_inside(class, Some(applied)));
                model.set(Property::new(
                    field.name,
                    ty,
                    declared.name,
                    Some(Site { file: class.file, mark: field.mark }),
                ));
            }
        }
        model
    }

    /// The expression that a field is set to where it is declared.
    pub fn initial_expression(&self, class: ClassRef, field: &Field) -> Option<&'a Expr> {
        self.program.function(FunctionRef { file: class.file, index: field.initial? }).only_result()
    }
}
