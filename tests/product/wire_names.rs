//! The names that Precedent infers, against the keys that the real serializers write.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::Command,
};

use serde_json::Value;

use crate::support::{Sandbox, has_tool, is_available};

type Keys = BTreeMap<String, BTreeSet<String>>;

const JARS: &[&str] = &["jackson-core", "jackson-databind", "jackson-annotations", "gson", "lombok"];

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn written_keys(json: &[u8]) -> Keys {
    let samples: BTreeMap<String, BTreeMap<String, Value>> = serde_json::from_slice(json).unwrap();
    samples.into_iter().map(|(name, sample)| (name, sample.into_keys().collect())).collect()
}

/// Each class is served at `GET /NAME`.
fn inferred_keys(sandbox: &Sandbox) -> Keys {
    let mut keys = Keys::new();
    for field in sandbox.json(&["api", "list"])["apis"][0]["fields"].as_array().unwrap() {
        for endpoint in field["endpoints"].as_array().unwrap() {
            let class = endpoint.as_str().unwrap().trim_start_matches("GET /");
            keys.entry(class.to_owned()).or_default().insert(field["field"].as_str().unwrap().to_owned());
        }
    }
    keys
}

#[test]
fn java_names_are_those_that_jackson_gson_and_lombok_write() {
    let jars: Vec<String> = JARS.iter().map(|jar| format!("/usr/share/java/{jar}.jar")).collect();
    let has_jars = jars.iter().all(|jar| Path::new(jar).exists());
    if !has_tool("javac") || !is_available(has_jars, "Debian's Jackson, Gson and Lombok") {
        return;
    }
    let (sandbox, class_path) = (Sandbox::with_copy_of("tests/fixtures/wire-names"), jars.join(":") + ":out");
    let compile = ["-cp", &class_path, "-processorpath", &jars[4], "-d", "out", "Awkward.java"];
    output_of(sandbox.isolate(Command::new("javac").args(compile)));
    for library in ["jackson", "gson"] {
        let run = ["-cp", &class_path, "Awkward", library];
        let written = written_keys(&output_of(sandbox.isolate(Command::new("java").args(run))));
        let handler =
            |name| format!("@GetMapping(\"/{name}\") Awkward.{name} get{name}() {{ return null; }}\n");
        let handlers: String = written.keys().map(handler).collect();
        sandbox.write("Api.java", format!("@RestController class Api {{\n{handlers}}}\n"));
        sandbox.write(
            "application.properties",
            format!("spring.mvc.converters.preferred-json-mapper={library}"),
        );
        assert_eq!(inferred_keys(&sandbox), written, "{library}");
    }
}
