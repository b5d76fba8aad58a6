//! A generated client has a method for every endpoint and copies every field. Only what other code takes from it is used.

use api_model::{Name, NameMap, NameSet, usage::How};
use api_source::{
    program::{FunctionRef, Program, Site},
    summary::{Expr, Key, config_key},
};

use heck::ToLowerCamelCase;

use crate::{
    machine::Machine,
    payload::Use,
    value::{Atom, ObjectId, Value},
};

#[derive(Default)]
pub(crate) struct Generated {
    /// The names that code which is not generated has in it.
    named: NameSet,
    /// For each key that a copy spells otherwise, its name on the wire.
    wire_names: NameMap<Name>,
}

impl Generated {
    pub(crate) fn of(program: &Program<'_>) -> Self {
        let mut found = Self::default();
        if program.files.iter().all(|file| !file.code.is_generated) {
            return found;
        }
        for code in program.files.iter().map(|file| file.code) {
            for body in code.functions.iter().filter_map(|function| function.body.as_ref()) {
                body.walk(&mut |expression| match expression {
                    Expr::Object(entries, _) if code.is_generated => {
                        entries.iter().for_each(|entry| found.add_copy(&entry.key, &entry.value));
                    }
                    Expr::Object(entries, _) => {
                        found.named.extend(entries.iter().filter_map(|entry| {
                            if let Key::Name(name, _) = entry.key { Some(name) } else { None }
                        }));
                    }
                    Expr::Name(name, _) | Expr::Member(_, name, _) if !code.is_generated => {
                        _ = found.named.insert(*name)
                    }
                    _ => {}
                });
            }
        }
        found
    }

    /// `termsUrl: json["terms_url"]`. The copy that is sent has them the other way round.
    fn add_copy(&mut self, key: &Key, value: &Expr) {
        let Key::Name(own, _) = *key else { return };
        value.walk(&mut |part| {
            let read = match part {
                Expr::Index(parts, _) => parts[1].text(),
                Expr::Member(_, name, _) => Some(*name),
                _ => None,
            };
            let is_respelt =
                |wire: &Name| *wire != own && !own.contains('_') && config_key(wire) == config_key(&own);
            self.wire_names.extend(read.filter(is_respelt).map(|wire| (own, wire)));
        });
    }

    /// Whether other code has a key, as the wire or a copy spells it.
    pub(crate) fn is_named(&self, key: Name) -> bool {
        self.named.contains(&key) || self.named.contains(&key.to_lower_camel_case().into())
    }

    pub(crate) fn wire_name(&self, name: Name) -> Name {
        self.wire_names.get(&name).copied().unwrap_or(name)
    }
}

impl Machine<'_> {
    pub(crate) fn is_generated(&self, site: Site) -> bool {
        self.program.code(site.file).is_generated
    }

    pub(crate) fn is_spare(&self, function: FunctionRef) -> bool {
        self.program.code(function.file).is_generated
            && !self.generated.named.contains(&self.program.function(function).name)
    }

    /// Code that reads a copy's key uses the field that was copied.
    pub(crate) fn use_copied(&mut self, copy: ObjectId, held: &Value, site: Site) {
        if self.is_generated(site) || !self.is_generated(self.object(copy).site) {
            return;
        }
        for atom in held.atoms() {
            if let Atom::Body(id) = atom
                && !self.payloads[id as usize].path.is_empty()
            {
                self.uses.entry((id, site)).or_insert(Use { how: How::Reads, expects: None });
            }
        }
    }
}
