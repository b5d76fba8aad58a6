//! Each way for code to multiply the solver's work meets a limit.

use api_flow::{Limits, Solution, solve};
use api_frameworks::REGISTRY;
use api_source::{
    environment::Environment,
    lower::summarize,
    program::{File, Program},
    summary::Content,
};
use precedent_base::RelPath;
use precedent_syntax::{Document, Language};

const SMALL: Limits = Limits {
    question: 20_000,
    pool: 20_000,
    pool_per_function: 0,
    credit: 1000,
    share: 1_000_000,
    run: 1_000_000,
};
const HEAD: &str =
    "import requests\nfrom fastapi import APIRouter\nfrom pydantic import BaseModel\nr = APIRouter()\n";

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn solved(code: &str, limits: Limits) -> Solution {
    let path = RelPath::new("main.py");
    let summary = summarize(&path, &Document::new(Some(Language::Python), &[HEAD, code].concat()));
    assert!(summary.damage.is_none(), "{code:.200}");
    let Content::Code(code) = &summary.content else { panic!("no code") };
    let environment = Environment::default();
    let program = Program::new(vec![File { path: &path, code, is_own: true }], &environment);
    solve(&program, &REGISTRY, "", limits)
}

fn is_cut_short(code: &str, limits: Limits) -> bool {
    solved(code, limits).basis.work > limits.question
}

/// A function of 200 such lines, which is evaluated for each of 100 URLs.
fn called_often(line: impl Fn(usize) -> String) -> String {
    format!("def f(a):\n{}{}", numbered(200, line), numbered(100, |n| format!("f('/x{n}')\n")))
}

#[test]
fn a_question_that_meets_its_limit_says_where_and_costs_no_other_its_answer() {
    let costly = called_often(|_| "    g(a)\n".to_owned());
    let code = costly
        + "def later():\n    requests.get('/a').json()['title']\n@r.get('/b')\ndef b(): return {'c': 1}\n";
    assert!(solved(&code, Limits::default()).usage.limits.is_empty());
    let Solution { usage, .. } = solved(&code, SMALL);
    assert!(!usage.limits.is_empty());
    let mut reads = usage.calls.iter().flat_map(|call| &call.reads);
    assert!(reads.any(|read| read.path == ["title"]));
}

#[test]
fn what_is_kept_is_limited() {
    let limits = SMALL;
    let keys = format!("b = {{{}}}\n", numbered(200, |n| format!("'k{n}': 1, ")));
    let model = format!("class B(BaseModel):\n{}", numbered(200, |n| format!("    k{n}: int\n")));
    let routes = |options: &str, result: &str| {
        numbered(100, |n| format!("@r.get('/a{n}'{options})\ndef a{n}(): return {result}\n"))
    };
    let relations = numbered(12, |n| format!("    f{n}: 'M{n}'\n"));
    let related = numbered(12, |n| format!("class M{n}(BaseModel):\n{relations}"));
    let heirs = numbered(100, |n| format!("class C{n}(B): pass\nC{n}.model_validate(requests.get('/a'))\n"));
    let filtered = numbered(100, |n| {
        format!("@r.get('/a{n}', response_model=B, response_model_exclude=['k{n}'])\ndef a{n}(): return 1\n")
    });
    let cases = [
        ("objects", called_often(|_| "    b = [a]\n".to_owned())),
        ("texts", called_often(|n| format!("    b = a + '/{n:0200}'\n"))),
        ("paths", related + "M0.model_validate(requests.get('/a').json())\n"),
        ("spread keys", keys.clone() + &routes("", "{**b}")),
        ("sent keys", keys.clone() + &"requests.post('/a', json=b)\n".repeat(100)),
        ("inherited fields", model.clone() + &heirs),
        ("filtered fields", model.clone() + &filtered),
    ];
    for (name, code) in cases {
        assert!(is_cut_short(&code, limits), "{name}");
    }
    for shared in [keys + &routes("", "b"), model + &routes(", response_model=B", "1")] {
        assert!(!is_cut_short(&shared, limits));
    }
}

#[test]
fn a_function_with_thousands_of_variables_and_branches_is_followed_to_its_end() {
    let branches = numbered(10_000, |n| format!("    if v{n}:\n        v{} = v{n}\n", n + 1));
    let code = format!("def f():\n    v0 = requests.get('/a').json()\n{branches}    v10000['title']\n");
    let Solution { usage, .. } = solved(&code, Limits::default());
    assert!(usage.limits.is_empty());
    assert_eq!(Vec::from_iter(usage.calls[0].reads.iter().map(|read| read.path[0])), ["title"]);
}

/// Each of these takes few steps, keeps little, and would run for minutes or more.
#[test]
fn work_inside_one_step_is_limited() {
    let routers = numbered(30, |n| format!("r{n} = APIRouter()\n"))
        + &numbered(900, |n| format!("r{}.include_router(r{})\n", n / 30, n % 30));
    let lists = format!("l = [] {}\nl.append(l)\n", "or [] ".repeat(47));
    let cases = [
        ("routers that hold each other", routers + "@r0.get('/a')\ndef a(): return 1\n"),
        ("lists that hold each other", lists + &called_often(|_| "    l.x\n".to_owned())),
        (
            "a long tuple",
            format!("t = ({})\n{}", "'/a', ".repeat(3000), called_often(|_| "    a.join(t)\n".to_owned())),
        ),
    ];
    for (name, code) in cases {
        assert!(solved(&code, SMALL).basis.work < 20 * SMALL.question, "{name}");
    }
}

#[test]
fn a_function_that_every_response_goes_through_has_more_than_its_share() {
    let checks = numbered(50, |_| "    g(1, 2, 3)\n".to_owned());
    let calls = numbered(40, |n| format!("unwrap(requests.get('/a{n}'))['title']\n"));
    let code = format!("def unwrap(response):\n{checks}    return response.json()\n{calls}");
    let Solution { usage, .. } = solved(&code, Limits { share: 3000, ..Limits::default() });
    assert_eq!(usage.calls.iter().filter(|call| !call.reads.is_empty()).count(), 40);
}
