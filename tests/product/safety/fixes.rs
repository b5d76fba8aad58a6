//! "Keep X as the name on the wire" is offered only where the real library then writes that name.

use std::{env, path::Path, process::Command};

use serde_json::Value;

use super::*;
use crate::support::{Editor, has_tool, is_available};

/// Renames `description` in a file and applies the fix, if one is offered.
fn renamed_and_fixed(sandbox: &Sandbox, path: &str) -> bool {
    add_web(sandbox, "web");
    sandbox.commit();
    sandbox.write(path, sandbox.read(path).replace("description", "summary"));
    expect(sandbox, &["check"], 1, &["api/renamed-field"]);
    let mut editor = Editor::start(sandbox);
    editor.open(path);
    editor.settle();
    let actions = editor.actions(path);
    let Some(fix) = actions.iter().find(|it| it["title"] == "Keep description as the name on the wire")
    else {
        return false;
    };
    editor.apply(fix);
    editor.save(path);
    expect(sandbox, &["check"], 0, &["No findings"]);
    true
}

#[track_caller]
fn printed(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn python_api(framework: &str, model: &str, handlers: &str) -> Sandbox {
    let (sandbox, module) = (Sandbox::new(), framework.to_lowercase());
    sandbox.write("api/requirements.txt", "");
    let model = format!("{model}\n    id: int\n    description: str\n");
    sandbox.write(
        "api/main.py",
        format!("from {module} import {framework}\n{model}\napp = {framework}()\n{handlers}"),
    );
    sandbox
}

const PYDANTIC: &str = "from pydantic import BaseModel\nclass Course(BaseModel):";
const NEW: &str = "Course(id=1, description='d')";

fn handler(options: &str, returns: &str, result: &str) -> String {
    format!("@app.get('/api/courses/{{id}}'{options})\ndef one(id: int){returns}:\n    return {result}\n")
}

#[test]
fn fastapi_sends_and_accepts_the_old_name_after_the_fix() {
    let python = |sandbox: &Sandbox, script: &str| {
        let mut command = Command::new("python3");
        sandbox.isolate(&mut command).envs(env::var_os("PYDANTIC").map(|folder| ("PYTHONPATH", folder)));
        command.current_dir(sandbox.path("api")).args(["-B", "-c", script]);
        command
    };
    let receives = "@app.post('/api/courses')\ndef add(course: Course) -> Course:\n    return course\n";
    let inherited = "from pydantic import BaseModel\nclass Base(BaseModel):\n    model_config = {'frozen': True}\nclass Course(Base):";
    for (model, handlers) in [
        (PYDANTIC, handler("", "", NEW)),
        (PYDANTIC, handler(", response_model=Course", "", &format!("{NEW}.model_dump()"))),
        (PYDANTIC, handler("", " -> Course", NEW) + receives),
        (inherited, handler("", " -> Course", NEW) + receives),
        ("from sqlmodel import Field, SQLModel\nclass Course(SQLModel):", handler("", " -> Course", NEW)),
    ] {
        let sandbox = python_api("FastAPI", model, &handlers);
        assert!(renamed_and_fixed(&sandbox, "api/main.py"), "{handlers}");
        let import = python(&sandbox, "import fastapi, httpx, sqlmodel").output();
        if !is_available(
            import.is_ok_and(|output| output.status.success()),
            "Python with FastAPI and SQLModel",
        ) {
            continue;
        }
        let mut requests = vec!["get('/api/courses/1')"];
        requests.extend(
            handlers.contains(receives).then_some("post('/api/courses', json={'id': 1, 'description': 'd'})"),
        );
        for request in requests {
            let script = format!(
                "import main\nfrom fastapi.testclient import TestClient\nprint(TestClient(main.app).{request}.text)"
            );
            assert_eq!(
                printed(&mut python(&sandbox, &script))["description"],
                "d",
                "{}",
                sandbox.read("api/main.py")
            );
        }
    }
}

#[test]
fn no_alias_is_offered_where_it_would_be_ignored() {
    let dumped = format!("{NEW}.model_dump()");
    for (framework, model, handlers) in [
        ("FastAPI", PYDANTIC, handler("", "", &dumped)),
        ("FastAPI", PYDANTIC, handler(", response_model_by_alias=False", " -> Course", NEW)),
        (
            "FastAPI",
            "from typing_extensions import TypedDict\nclass Course(TypedDict):",
            handler("", " -> Course", NEW),
        ),
        (
            "FastAPI",
            "from dataclasses import dataclass\n@dataclass\nclass Course:",
            handler("", " -> Course", NEW),
        ),
        (
            "FastAPI",
            "from pydantic.v1 import BaseModel\nclass Course(BaseModel):",
            handler("", " -> Course", NEW),
        ),
        ("Flask", PYDANTIC, handler("", "", &dumped).replace("{id}", "<int:id>")),
    ] {
        assert!(
            !renamed_and_fixed(&python_api(framework, model, &handlers), "api/main.py"),
            "{model}\n{handlers}"
        );
    }
}

#[test]
fn jackson_and_gson_each_get_their_own_annotation() {
    let jars = ["jackson-core", "jackson-databind", "jackson-annotations", "gson"]
        .map(|jar| format!("/usr/share/java/{jar}.jar"));
    for (mapper, write) in [
        ("jackson", Some("new com.fasterxml.jackson.databind.ObjectMapper().writeValueAsString")),
        ("gson", Some("new com.google.gson.Gson().toJson")),
        ("jsonb", None),
    ] {
        let sandbox = Sandbox::new();
        add_api(&sandbox);
        sandbox.write(MODEL, COURSE.replace("description;", "description = \"d\";"));
        sandbox.write(
            "api/application.properties",
            format!("spring.mvc.converters.preferred-json-mapper={mapper}"),
        );
        assert_eq!(renamed_and_fixed(&sandbox, MODEL), write.is_some(), "{mapper}");
        let Some(write) = write else { continue };
        if !has_tool("javac")
            || !is_available(jars.iter().all(|jar| Path::new(jar).exists()), "Debian's Jackson and Gson")
        {
            continue;
        }
        let main = format!(
            "public static void main(String[] a) throws Exception {{ System.out.print({write}(new Course())); }}"
        );
        sandbox.write(
            "../Course.java",
            format!("{}{main} }}", sandbox.read(MODEL).trim_end().trim_end_matches('}')),
        );
        let mut java = Command::new("java");
        assert_eq!(
            printed(sandbox.isolate(&mut java).args(["-cp", &jars.join(":"), "../Course.java"]))["description"],
            "d"
        );
    }
}
