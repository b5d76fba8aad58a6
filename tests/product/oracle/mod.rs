//! The real libraries as the oracle. A seeded generator writes models, the library serialises and validates them,
//! and Precedent must agree or say that it does not know.
//!
//! `ORACLE_MODELS` asks for a longer round, and `ORACLE_SEED` for other models.

mod compiled;
mod java;
mod python;

use std::{
    env,
    io::{self, Write},
    process::Command,
};

use api_model::{
    Scalar,
    surface::{Endpoint, Level, Part, Shape, ShapeId, Surface},
};
use fastrand::Rng;
use serde_json::Value;

use crate::support::Sandbox;

/// One run of a generator, with what was compared in it.
pub(crate) struct Round {
    /// How many models to write.
    pub(crate) size: usize,
    /// Whether the language's types say where null may stand.
    pub(crate) declares_null: bool,
    seed: u64,
    agreed: usize,
    unknown: usize,
    wrong: Vec<String>,
}

impl Round {
    pub(crate) fn new(quick_size: usize) -> Self {
        let setting = |name| env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
        let size = setting("ORACLE_MODELS").map_or(quick_size, |size| size as usize);
        let seed = setting("ORACLE_SEED").unwrap_or(1);
        Self { size, declares_null: false, seed, agreed: 0, unknown: 0, wrong: Vec::new() }
    }

    pub(crate) fn random(&self) -> Rng {
        Rng::with_seed(self.seed)
    }

    /// Compares an endpoint's response with what the library wrote. Each field must be in one of the samples.
    pub(crate) fn sent(&mut self, surface: &Surface, label: &str, samples: &[Value]) {
        let shapes = Vec::from_iter(endpoints(surface, label).map(|endpoint| endpoint.response));
        self.judge(!shapes.is_empty(), false, || format!("{label} is not listed"));
        if !shapes.is_empty() {
            self.values(surface, &shapes, &Vec::from_iter(samples), label);
        }
    }

    /// Compares a part of a request with what the library took: `[{"names": ["a", "alias"], "required": true}]`.
    pub(crate) fn received(&mut self, surface: &Surface, label: &str, part: Part, inputs: &Value) {
        let shapes = Vec::from_iter(endpoints(surface, label).filter_map(|endpoint| endpoint.root(part)));
        let (level, inputs) = (Level::new(surface, shapes), inputs.as_array().unwrap());
        let names = |input: &Value| {
            Vec::from_iter(input["names"].as_array().unwrap().iter().map(|it| it.as_str().unwrap().into()))
        };
        // A list of loose inputs is always open, and yet claims to hold those that are declared.
        let may_lack = level.has_unknown || (part == Part::Body && level.is_open());
        for input in inputs {
            for name in names(input) {
                let (field, at) = (level.fields().find(|it| it.answers_to(name)), (label, part.noun()));
                self.judge(field.is_some(), may_lack, || format!("{at:?}: {name} is taken and not listed"));
                let Some(field) = field else { continue };
                self.judge(input["required"] == field.is_required, may_lack && !field.is_required, || {
                    format!("{at:?}: that {name} is required is {}", input["required"])
                });
            }
        }
        for name in level.fields().flat_map(|field| field.aliases.iter().chain([&field.name])) {
            if !inputs.iter().any(|input| names(input).contains(name)) {
                self.wrong.push(format!("{:?}: {name} is listed and not taken", (label, part.noun())));
            }
        }
    }

    fn values(&mut self, surface: &Surface, shapes: &[ShapeId], samples: &[&Value], at: &str) {
        let members = alternatives(surface, shapes);
        let is_unknown = members.iter().any(|&id| matches!(surface.shape(id), Shape::Unknown | Shape::Any));
        let declares_null = self.declares_null;
        for sample in samples.iter().filter(|sample| declares_null || !sample.is_null()) {
            let fits = members.iter().any(|&id| admits(surface, id, sample));
            self.judge(fits, is_unknown, || format!("{at}: {sample} does not fit what is inferred"));
        }
        let (mut elements, mut objects) = (Vec::new(), Vec::new());
        for &id in &members {
            match surface.shape(id) {
                Shape::List(element) => elements.push(*element),
                Shape::Object(_) | Shape::Map(_) => objects.push(id),
                _ => {}
            }
        }
        let items = Vec::from_iter(samples.iter().filter_map(|sample| sample.as_array()).flatten());
        if !elements.is_empty() && !items.is_empty() {
            self.values(surface, &elements, &items, &format!("{at}[]"));
        }
        let written = Vec::from_iter(samples.iter().copied().filter(|sample| sample.is_object()));
        if !objects.is_empty() && !written.is_empty() {
            self.keys(surface, &objects, &written, is_unknown, at);
        }
    }

    fn keys(&mut self, surface: &Surface, shapes: &[ShapeId], samples: &[&Value], is_open: bool, at: &str) {
        let (mut fields, mut map_values, mut is_open) = (Vec::new(), Vec::new(), is_open);
        for &id in shapes {
            match surface.shape(id) {
                Shape::Object(object) => {
                    fields.extend(&object.fields);
                    is_open |= object.is_open;
                }
                Shape::Map(values) => map_values.push(*values),
                _ => {}
            }
        }
        let mut keys = Vec::from_iter(samples.iter().flat_map(|sample| sample.as_object().unwrap().keys()));
        keys.sort();
        keys.dedup();
        for field in fields.iter().filter(|field| !keys.iter().any(|key| field.name == key.as_str())) {
            self.wrong.push(format!("{at}: {} is listed and not sent", field.name));
        }
        for key in keys {
            let named = fields.iter().filter(|field| field.name == key.as_str()).map(|field| field.shape);
            let shapes = Vec::from_iter(named.chain(map_values.iter().copied()));
            self.judge(!shapes.is_empty(), is_open, || format!("{at}: {key} is sent and not listed"));
            if !shapes.is_empty() {
                let held = Vec::from_iter(samples.iter().filter_map(|sample| sample.get(key)));
                self.values(surface, &shapes, &held, &format!("{at} {key}"));
            }
        }
    }

    fn judge(&mut self, agrees: bool, is_unknown: bool, fault: impl FnOnce() -> String) {
        match (agrees, is_unknown) {
            (true, _) => self.agreed += 1,
            (false, true) => self.unknown += 1,
            (false, false) => self.wrong.push(fault()),
        }
    }

    /// Prints the figures, and fails on any disagreement. Knowing nothing is no way to pass.
    #[track_caller]
    pub(crate) fn finish(self, library: &str, sandbox: &Sandbox, sources: &[&str]) {
        let Self { size, seed, agreed, unknown, wrong, .. } = self;
        let figures = format!("{agreed} agreed, {unknown} unknown, {} wrong", wrong.len());
        // `eprintln` would be captured, and shown only on a failure.
        writeln!(io::stderr(), "{library}, {size} models, seed {seed}: {figures}").ok();
        if !wrong.is_empty() {
            let kept = format!("{}/oracle-{library}.txt", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&kept, String::from_iter(sources.iter().map(|path| sandbox.read(path)))).unwrap();
            panic!("the models are in {kept}\n{}", wrong[..wrong.len().min(60)].join("\n"));
        }
        assert!(agreed > 4 * unknown, "too much is unknown");
    }
}

fn endpoints<'s>(surface: &'s Surface, label: &'s str) -> impl Iterator<Item = &'s Endpoint> {
    surface.endpoints.iter().filter(move |endpoint| endpoint.label().trim_end_matches('/') == label)
}

/// The shapes, with the members of each union in its place.
fn alternatives(surface: &Surface, shapes: &[ShapeId]) -> Vec<ShapeId> {
    let (mut all, mut next) = (shapes.to_vec(), 0);
    while let Some(&id) = all.get(next) {
        next += 1;
        if let Shape::Union(members) = surface.shape(id) {
            all.extend(Vec::from_iter(members.iter().filter(|member| !all.contains(member))));
        }
    }
    all
}

fn admits(surface: &Surface, id: ShapeId, value: &Value) -> bool {
    let is_of_kind = match (surface.shape(id), value) {
        (Shape::Scalar(Scalar::Integer), Value::Number(number)) => !number.is_f64(),
        (Shape::Null, Value::Null)
        | (Shape::Scalar(Scalar::Text), Value::String(_))
        | (Shape::Scalar(Scalar::Number), Value::Number(_))
        | (Shape::Scalar(Scalar::Boolean), Value::Bool(_))
        | (Shape::List(_), Value::Array(_))
        | (Shape::Object(_) | Shape::Map(_), Value::Object(_)) => true,
        _ => false,
    };
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    is_of_kind && surface.limits(id).values.as_ref().is_none_or(|all| all.contains(&text.as_str().into()))
}

/// What Precedent infers of the sandbox's one application, as its memory keeps it.
pub(crate) fn inferred(sandbox: &Sandbox) -> Surface {
    sandbox.commit();
    sandbox.json(&["api", "list"]);
    let export = sandbox.json(&["memory", "export"]);
    let stored = export["tables"]["api_surfaces"].as_array().unwrap();
    assert_eq!(stored.len(), 1, "a sandbox serves one round");
    let mut served: Value = serde_json::from_str(stored[0]["surface"].as_str().unwrap()).unwrap();
    serde_json::from_value(served["surface"].take()).unwrap()
}

/// The JSON that a program prints.
#[track_caller]
pub(crate) fn printed(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
