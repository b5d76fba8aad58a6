//! After an edit, an amended solution says what a whole one would, or there is none.

use api_flow::{Earlier, Limits, Solution, amend, solve};
use api_frameworks::REGISTRY;
use api_source::{
    environment::Environment,
    lower::summarize,
    program::{File, Program},
    summary::Content,
};
use precedent_base::RelPath;
use precedent_syntax::{Document, Language};

type Files<'f> = [(&'f str, &'f str)];

const PYTHON: &Files<'_> = &[
    ("client.py", "import requests\ndef rate(): return requests.get('http://bank/rate').json()['rate']\n"),
    (
        "main.py",
        "from fastapi import FastAPI\nfrom routes import router\n\
         def create():\n    app = FastAPI()\n    app.include_router(router, prefix='/v1')\n",
    ),
    ("models.py", "from pydantic import BaseModel\nclass Room(BaseModel):\n    id: int\n    seats: int\n"),
    (
        "routes.py",
        "from fastapi import APIRouter\nfrom models import Room\nfrom words import greeting\nrouter = APIRouter()\n\
         @router.get('/rooms')\ndef rooms(floor: int = 0) -> Room: return find(floor)\n\
         @router.get('/hello')\ndef hello(): return greeting()\n",
    ),
    ("words.py", "def greeting(): return {'text': 'hello', 'length': 5}\n"),
];

const JAVA: &Files<'_> = &[
    ("Room.java", "record Room(int id, int seats) {}"),
    (
        "Rooms.java",
        "import org.springframework.web.bind.annotation.*;\n\
         @RestController class Rooms { @GetMapping(\"/rooms\") Room one() { return find(); } }",
    ),
];

fn with_program<T>(files: &Files<'_>, ask: impl FnOnce(&Program<'_>) -> T) -> T {
    let summaries = Vec::from_iter(files.iter().map(|(path, text)| {
        let path = RelPath::new(path);
        (summarize(&path, &Document::new(Language::of(&path), text)), path)
    }));
    let files = summaries.iter().map(|(summary, path)| {
        let Content::Code(code) = &summary.content else { panic!("{path} is no code") };
        File { path, code, is_own: true }
    });
    ask(&Program::new(files.collect(), &Environment::default()))
}

/// The solution before the edit, the whole one after it, and the amended one.
fn solutions(files: &Files<'_>, old: &str, new: &str) -> (Solution, Solution, Option<Solution>) {
    let before = with_program(files, |program| solve(program, &REGISTRY, "", Limits::default()));
    let at = files.iter().position(|(_, text)| text.contains(old)).expect("a file has the old text");
    let (text, mut edited) = (files[at].1.replace(old, new), files.to_vec());
    edited[at].1 = &text;
    let Solution { basis, usage, usage_places, .. } = &before;
    let earlier = Earlier { basis, usage, usage_places, edited: &[at as u32] };
    let (whole, amended) = with_program(&edited, |program| {
        (
            solve(program, &REGISTRY, "", Limits::default()),
            amend(program, &REGISTRY, "", Limits::default(), earlier),
        )
    });
    (before, whole, amended)
}

#[test]
fn an_edit_to_what_is_served_is_amended() {
    for (files, old, new) in [
        (PYTHON, "    seats: int\n", ""),
        (PYTHON, "floor: int = 0", "floor: int"),
        (PYTHON, "'/rooms'", "'/halls'"),
        (PYTHON, "'/v1'", "'/v2'"),
        (PYTHON, "'length'", "'size'"),
        (JAVA, "int seats", "String seats"),
        (JAVA, "@GetMapping", "@PostMapping"),
    ] {
        let (before, whole, amended) = solutions(files, old, new);
        let amended = amended.unwrap_or_else(|| panic!("{old} was solved whole"));
        let served = |solution: &Solution| format!("{:?}", solution.surface);
        assert_ne!(served(&before), served(&whole), "{old}");
        assert_eq!(served(&amended), served(&whole), "{old}");
        let urls =
            |solution: &Solution| Vec::from_iter(solution.usage.calls.iter().map(|it| it.urls.clone()));
        assert_eq!(urls(&amended), urls(&whole), "{old}");
    }
}

#[test]
fn an_edit_that_may_change_a_call_or_the_set_up_is_not() {
    for (old, new) in [
        ("['rate']", "['price']"),
        ("def greeting()", "import requests\ndef other(): requests.get('/a')\ndef greeting()"),
        ("def greeting()", "import client\ndef other(): client.rate()['amount']\ndef greeting()"),
        ("def create()", "def build()"),
    ] {
        assert!(solutions(PYTHON, old, new).2.is_none(), "{new}");
    }
}
