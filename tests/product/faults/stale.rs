//! An application that is too large for a keystroke shows no warning of an earlier text under a new version.

use super::*;

const ROOMS: &str =
    "from flask import Flask\n@Flask().get('/rooms')\ndef rooms(): return {'id': 1, 'seats': 2}\n";
const SHOP: &str = "import requests\nrequests.get('http://rooms/rooms').json()['seats']\n";

fn large() -> (Sandbox, Editor) {
    let sandbox = Sandbox::new();
    project::BUILD_FILES.into_iter().for_each(|(path, text)| sandbox.write(path, text));
    project::bulk().into_iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox.write("rooms/main.py", ROOMS);
    sandbox.write("shop/main.py", SHOP);
    sandbox.commit();
    let mut editor = Editor::start(&sandbox);
    editor.open("rooms/main.py");
    editor.open("shop/main.py");
    editor.settle();
    editor.replace("rooms/main.py", ", 'seats': 2", "");
    for path in ["rooms/main.py", "shop/main.py"] {
        editor.diagnostics_when(path, |found| !found.is_empty());
    }
    (sandbox, editor)
}

#[test]
fn when_the_provider_restores_the_field() {
    let (_sandbox, mut editor) = large();
    editor.set_text("rooms/main.py", ROOMS);
    assert_eq!(editor.diagnostics("rooms/main.py"), [] as [Value; 0]);
}

#[test]
fn when_the_consumer_stops_reading_it() {
    let (_sandbox, mut editor) = large();
    editor.replace("shop/main.py", "seats", "id");
    assert_eq!(editor.diagnostics("shop/main.py"), [] as [Value; 0]);
    editor.diagnostics_when("rooms/main.py", |found| found.iter().all(|it| it["severity"] != 2));
}
