//! flask-smorest, whose decorators name marshmallow's schemas.

use api_flow::{Framework, Handler, Machine, Package, Property, Registry};
use api_model::surface::Part;
use api_source::{languages::Dialect, program::FunctionRef};

use super::{
    marshmallow::take_arguments,
    marshmallow_schemas::{Choice, schema_type},
    shared::written::{Called, decorators},
};

const SMOREST: Package = Package(Dialect::Python, &["flask_smorest"]);
const PAGING: &[(Part, &str)] =
    &[(Part::Query, "page"), (Part::Query, "page_size"), (Part::ResponseHeader, "X-Pagination")];

pub(crate) struct Smorest;

impl Framework for Smorest {
    fn register(&self, registry: &mut Registry) {
        registry.hooks(SMOREST).describe.push(describe);
    }
}

fn is_on_blueprint(machine: &mut Machine<'_>, decorator: Called<'_>) -> bool {
    let made = decorator.receiver().and_then(|blueprint| blueprint.call()?.callee().library_class(machine));
    made.is_some_and(|class| SMOREST.holds(&class))
}

fn describe(machine: &mut Machine<'_>, handler: &mut Handler, function: FunctionRef) {
    for decorator in decorators(machine.program, function) {
        match decorator.call.name() {
            _ if !is_on_blueprint(machine, decorator) => {}
            "arguments" => take_arguments(machine, handler, decorator),
            "response" => {
                handler.status = decorator.at_or(0, "status_code").and_then(|status| status.status());
                if let Some(schema) = decorator.at_or(1, "schema").filter(|schema| !schema.is_none()) {
                    let ty = schema_type(machine, schema, Choice::default())
                        .unwrap_or_else(|| machine.unknown_type());
                    (handler.declared, handler.is_filtered) = (Some(ty), true);
                }
            }
            "paginate" => {
                let (unknown, owner, site) = (machine.unknown_type(), handler.name, Some(decorator.site()));
                handler.inputs.extend(
                    PAGING
                        .iter()
                        .map(|&(part, name)| (part, Property::new(name.into(), unknown, owner, site))),
                );
            }
            _ => {}
        }
    }
}
