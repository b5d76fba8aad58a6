//! The tutor, with real interpreters.

mod causes;
mod evidence;
mod memory;
mod notebooks;
mod runs;
mod slips;
mod stories;

use serde_json::Value;

use crate::support::Sandbox;

fn has_python() -> bool {
    crate::support::has_tool(if cfg!(windows) { "py" } else { "python3" })
}

fn run(sandbox: &Sandbox, name: &str, code: &str) -> Value {
    sandbox.write(name, code);
    sandbox.json(&["run", name])
}

fn record(sandbox: &Sandbox, trace: &str) -> Value {
    sandbox.run_with_input(&["tutor", "record", "--format", "json"], trace).json()
}

/// Each mistake as "KIND at PATH:LINE".
fn places(verdict: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("none").to_owned();
    let place = |told: &Value| format!("{} at {}:{}", text(&told["kind"]), text(&told["path"]), told["line"]);
    verdict["mistakes"].as_array().unwrap().iter().map(place).collect()
}

/// A class whose `main` starts on line 3.
fn java(name: &str, body: &str, members: &str) -> String {
    format!(
        "public class {name} {{ {members}\n    public static void main(String[] args) {{\n{body}\n    }}\n}}\n"
    )
}
