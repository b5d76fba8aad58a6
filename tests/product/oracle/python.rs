//! Python's libraries.

use std::{env, process::Command};

use api_model::surface::Part;
use serde_json::json;

use super::{Round, inferred, printed};
use crate::support::{Sandbox, is_available};

#[test]
fn awkward_names_are_those_that_pydantic_writes() {
    let sandbox = Sandbox::with_copy_of("tests/fixtures/wire-names");
    let python = || {
        let mut command = Command::new("python3");
        sandbox.isolate(&mut command).envs(env::var_os("PYDANTIC").map(|folder| ("PYTHONPATH", folder)));
        command
    };
    let import = python().args(["-c", "from pydantic import computed_field"]).output();
    if !is_available(import.is_ok_and(|output| output.status.success()), "Python with Pydantic 2") {
        return;
    }
    let written = printed(python().arg("awkward.py"));
    let mut written = Vec::from_iter(written.as_object().unwrap());
    let mut round = Round::new(written.len());
    round.random().shuffle(&mut written);
    let handler = |name| format!("@app.post('/{name}')\ndef post(body: {name}) -> {name}: ...\n");
    let handlers: String = written.iter().map(|(name, _)| handler(name)).collect();
    sandbox.write(
        "api.py",
        format!("from fastapi import FastAPI\nfrom awkward import *\napp = FastAPI()\n{handlers}"),
    );
    let surface = inferred(&sandbox);
    for (name, sample) in written {
        round.sent(&surface, &format!("POST /{name}"), std::slice::from_ref(sample));
    }
    let taken = json!([{"names": ["CourseTitle"], "required": false}]);
    round.received(&surface, "POST /Pascal", Part::Body, &taken);
    round.finish("pydantic", &sandbox, &["awkward.py"]);
}
