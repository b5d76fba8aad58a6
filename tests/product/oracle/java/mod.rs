//! Debian's Jackson, Gson and Lombok.

mod classes;
mod mappers;

use std::{path::Path, process::Command};

use api_model::surface::Part;
use serde_json::Value;

use self::{classes::Classes, mappers::Library};
use super::{Round, inferred, printed};
use crate::support::{Sandbox, has_tool, is_available};

const JARS: &[&str] = &["lombok", "jackson-core", "jackson-databind", "jackson-annotations", "gson"];
/// Each batch is an application with a mapper of its own.
const BATCH: usize = 80;

fn jars() -> Option<Vec<String>> {
    let jars = Vec::from_iter(JARS.iter().map(|jar| format!("/usr/share/java/{jar}.jar")));
    let has_jars = jars.iter().all(|jar| Path::new(jar).exists());
    (has_tool("javac") && is_available(has_jars, "Debian's Jackson, Gson and Lombok")).then_some(jars)
}

/// Compiles the sandbox's sources, and gives the JSON that a class prints.
fn run(sandbox: &Sandbox, jars: &[String], arguments: &[&str]) -> Value {
    let classes = sandbox.scratch.join("classes").display().to_string();
    let class_path = format!("{}:{classes}", jars.join(":"));
    let mut javac = Command::new("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-parameters", "-nowarn", "-cp", &class_path]);
    javac.args(["-processorpath", &jars[0], "-d", &classes]);
    javac.args(sandbox.files().iter().filter(|file| file.ends_with(".java") && *file != "Api.java"));
    let output = sandbox.isolate(&mut javac).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    printed(
        sandbox.isolate(
            Command::new("java").args(["-XX:TieredStopAtLevel=1", "-cp", &class_path]).args(arguments),
        ),
    )
}

/// Each class is taken and returned at `POST /NAME`.
fn serve<'n>(sandbox: &Sandbox, prefix: &str, names: impl Iterator<Item = &'n String>) {
    let handler = |name| {
        format!(
            "@PostMapping(\"/{name}\") {prefix}{name} post{name}(@RequestBody {prefix}{name} body) {{ return body; }}\n"
        )
    };
    sandbox.write(
        "Api.java",
        format!("@RestController class Api {{\n{}}}\n", String::from_iter(names.map(handler))),
    );
}

fn compare(library: Library, quick_size: usize) {
    let Some(jars) = jars() else { return };
    let mut round = Round::new(quick_size);
    let (mut random, mut sources, mut refused) = (round.random(), String::new(), 0);
    for batch in 0..round.size.div_ceil(BATCH) {
        let sandbox = Sandbox::with_copy_of("tests/fixtures/oracle-java");
        let (setup, settings) = library.set_up(&mut random, batch);
        let classes = Classes::new(&mut random, library, batch * BATCH..(batch + 1) * BATCH);
        sandbox.write("Setup.java", &setup);
        sandbox.write("application.properties", &settings);
        sandbox.write("Models.java", &classes.source);
        sources += &format!("{setup}{settings}{}", classes.source);
        let names = classes.names.iter().map(String::as_str);
        let results = run(&sandbox, &jars, &Vec::from_iter(["Oracle"].into_iter().chain(names)));
        serve(&sandbox, "", classes.names.iter());
        let surface = inferred(&sandbox);
        for (name, result) in results.as_object().unwrap() {
            let label = format!("POST /{name}");
            match result["sent"].as_array() {
                Some(samples) => round.sent(&surface, &label, samples),
                None => refused += 1,
            }
            if result["received"].is_array() {
                round.received(&surface, &label, Part::Body, &result["received"]);
            }
        }
    }
    assert!(refused * 4 < round.size, "the library refused {refused} of the classes");
    let kept = Sandbox::new();
    kept.write("sources", sources);
    round.finish(library.name(), &kept, &["sources"]);
}

#[test]
fn generated_classes_are_as_jackson_writes_and_reads_them() {
    compare(Library::Jackson, 3 * BATCH);
}

#[test]
fn generated_classes_are_as_gson_writes_and_reads_them() {
    compare(Library::Gson, BATCH);
}

#[test]
fn awkward_names_are_those_that_jackson_and_gson_write() {
    let Some(jars) = jars() else { return };
    for library in [Library::Jackson.name(), Library::Gson.name()] {
        let sandbox = Sandbox::with_copy_of("tests/fixtures/wire-names");
        let written = run(&sandbox, &jars, &["Awkward", library]);
        let written = written.as_object().unwrap();
        serve(&sandbox, "Awkward.", written.keys());
        sandbox.write(
            "application.properties",
            format!("spring.mvc.converters.preferred-json-mapper={library}"),
        );
        let (surface, mut round) = (inferred(&sandbox), Round::new(0));
        round.size = written.len();
        for (name, sample) in written {
            round.sent(&surface, &format!("POST /{name}"), std::slice::from_ref(sample));
        }
        round.finish(&format!("awkward-{library}"), &sandbox, &["Awkward.java"]);
    }
}
