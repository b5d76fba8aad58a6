//! `api waive`: writes waivers into the root's `precedent.toml`.

use std::{fmt, io};

use anyhow::Context as _;
use precedent_base::words::list;
use precedent_project::{
    Root,
    edit::{edit_toml, tables_in, toml_edit},
    settings::PROJECT_FILE,
};
use serde::Serialize;

use crate::Waiver;

#[derive(Serialize)]
pub struct Waived {
    waivers: Vec<Waiver>,
    path: &'static str,
}

pub fn waive(root: &Root, waivers: Vec<Waiver>) -> anyhow::Result<Waived> {
    let write = |document: &mut _| {
        let tables = tables_in(document, "api", "waive")?;
        waivers.iter().try_for_each(|waiver| put(waiver, tables))
    };
    edit_toml(&root.file_to_write(&PROJECT_FILE.into())?, write)
        .with_context(|| format!("cannot change {PROJECT_FILE}"))?;
    Ok(Waived { waivers, path: PROJECT_FILE })
}

/// A waiver that ran out is renewed where it stands.
fn put(waiver: &Waiver, tables: &mut toml_edit::ArrayOfTables) -> io::Result<()> {
    let Waiver { api, field, consumer, rule, reason, expires } = waiver;
    let key = [
        ("api", Some(api)),
        ("field", Some(field)),
        ("consumer", consumer.as_ref()),
        ("rule", rule.as_ref()),
    ];
    let is_same = |table: &toml_edit::Table| {
        key.iter()
            .all(|(name, value)| table.get(name).and_then(|it| it.as_str()) == value.map(String::as_str))
    };
    if !tables.iter().any(is_same) {
        tables.push(
            key.iter().filter_map(|(name, value)| Some((*name, toml_edit::value((*value)?)))).collect(),
        );
    }
    let expires = expires
        .map(|day| day.to_string().parse::<toml_edit::Datetime>())
        .transpose()
        .map_err(io::Error::other)?;
    for table in tables.iter_mut().filter(|table| is_same(table)) {
        table["reason"] = toml_edit::value(reason);
        table["expires"] = expires.map_or(toml_edit::Item::None, toml_edit::value);
    }
    Ok(())
}

impl fmt::Display for Waived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Waiver { field, expires, .. }) = self.waivers.first() else { return Ok(()) };
        let consumers = Vec::from_iter(self.waivers.iter().filter_map(|waiver| waiver.consumer.as_ref()));
        let whose = if consumers.is_empty() { String::new() } else { format!(" for {}", list(&consumers)) };
        let until = expires.map(|day| format!(" until {day}")).unwrap_or_default();
        writeln!(
            f,
            "Waived the change to {field}{whose}{until}, in {}. A new consumer will still warn.",
            self.path
        )
    }
}
