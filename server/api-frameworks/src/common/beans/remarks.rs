//! What the place where a class is used says of it. Handlers and properties make these remarks, and models read them.

use api_flow::{Machine, Scope, TypeId};
use api_model::Name;
use api_source::summary::Expr;

pub(crate) type Remarks = Vec<(&'static str, Name)>;

/// It is read from a request's JSON, and its model tells of nothing else.
pub(crate) const RECEIVED: &str = "received";
/// It is read from a parameter's text, where an enum goes by its constants' names.
pub(crate) const CONVERTED: &str = "converted";
/// It is validated, in this group.
pub(crate) const GROUP: &str = "group";
pub(crate) const VIEW: &str = "view";
pub(crate) const IGNORED: &str = "ignored";
pub(crate) const INCLUDED: &str = "included";

pub(crate) fn named(machine: &Machine<'_>, ty: TypeId, key: &str) -> Vec<Name> {
    machine.ty(ty).remarks.iter().filter(|(held, _)| *held == key).map(|&(_, name)| name).collect()
}

/// A remark for each class in an annotation's argument, and for each that those extend.
pub(crate) fn of_classes(
    machine: &mut Machine<'_>,
    key: &'static str,
    written: Option<&Expr>,
    scope: Scope,
) -> Remarks {
    let mut remarks = Vec::new();
    for item in written.map(Expr::each).unwrap_or_default() {
        let Expr::Type(written) = item else { continue };
        let ty = machine.resolve(written, scope);
        for &ancestor in machine.lineage(ty).iter() {
            remarks.extend(machine.ty(ancestor).name.rsplit('.').next().map(|name| (key, name.into())));
        }
    }
    remarks
}
