//! Go's `encoding/json`, and .NET's two serializers. Their toolchains are large, so `.ci/integrations` runs these.

use std::process::Command;

use super::{Round, inferred, printed};
use crate::support::Sandbox;

/// The command prints one reply for each endpoint.
fn compare(library: &str, sandbox: &Sandbox, command: &mut Command) {
    let (surface, mut round) = (inferred(sandbox), Round::new(2));
    for (label, reply) in printed(sandbox.isolate(command)).as_object().unwrap() {
        round.sent(&surface, label, std::slice::from_ref(reply));
    }
    round.finish(library, sandbox, &[]);
}

#[test]
#[ignore = "needs Go"]
fn toolchains_go() {
    let sandbox = Sandbox::with_copy_of("tests/fixtures/oracle-go");
    compare("go", &sandbox, Command::new("go").args(["run", "."]).env("CGO_ENABLED", "0"));
}

#[test]
#[ignore = "needs the .NET SDK"]
fn toolchains_dotnet() {
    for (library, set_up) in [("system-text-json", ""), ("newtonsoft", "services.AddNewtonsoftJson();")] {
        let sandbox = Sandbox::with_copy_of("tests/fixtures/oracle-dotnet");
        let actions = r#"[HttpGet("/course")] public Course One() => null; [HttpGet("/page")] public Page<Room> All() => null;"#;
        sandbox.write(
            "Api.cs",
            format!("public class ApiController {{ {actions} void SetUp() {{ {set_up} }} }}"),
        );
        let mut run = Command::new("dotnet");
        run.args(["run", "--disable-build-servers", "--", library]);
        compare(library, &sandbox, run.envs([("DOTNET_NOLOGO", "1"), ("DOTNET_CLI_TELEMETRY_OPTOUT", "1")]));
    }
}
