//! Drafting with a model, which is a scripted server.

use precedent_llm::scripted::Reply;
use serde_json::{Value, json};

use super::{assert_holds, company, each};
use crate::recall::with_llm;

fn submits(text: &str) -> Reply {
    Reply::says(json!({"evidence": ["E1"], "action": "submit_answer", "text": text}))
}

#[test]
fn only_open_questions_are_drafted_and_a_draft_waits_for_approval() {
    let mut sandbox = company();
    sandbox.json(&["answers", "note", "always give the period"]);
    let server = with_llm(&mut sandbox, [submits("Yes. Backups are kept for 35 days [E1].")]);
    let filled = sandbox.json(&["answers", "fill", "form.csv", "--out", "copy.csv"]);
    assert_eq!(each(&filled, "status"), ["filled", "filled", "gap", "filled", "gap"]);
    assert_eq!(filled["out"]["blank"][0]["why"], "a draft that is not yet approved");
    let [request] = &server.received()[..] else { panic!("one question is open and has evidence") };
    assert_holds(
        request.body["messages"][1]["content"].as_str().unwrap(),
        &["35 days", "always give the period"],
    );

    sandbox.json(&["answers", "review", "form.review.md", "--approve-all", "--out", "copy.csv"]);
    assert_holds(&sandbox.read("copy.csv"), &["kept?,Yes. Backups are kept for 35 days.\n"]);
    sandbox.json(&["answers", "fill", "form.csv"]);
    assert_eq!(server.received().len(), 1);
}

#[test]
fn plain_text_a_failure_or_an_invention_is_never_an_answer() {
    let flags = Reply::says(json!({"evidence": [], "action": "flag_gap", "text": "No period is given."}));
    for (script, status, note) in [
        (vec![Reply::says("Yes, of course."); 4], "review", "no usable reply to question 2"),
        (vec![Reply::error(401, "bad key".into())], "review", "drafting stopped at question 2"),
        (vec![submits("Yes, of course: backups are kept for 90 days.")], "gap", ""),
        (vec![flags], "gap", ""),
    ] {
        let mut sandbox = company();
        with_llm(&mut sandbox, script);
        let filled = sandbox.json(&["answers", "fill", "form.csv"]);
        assert_eq!(each(&filled, "status")[1], status);
        assert!(!each(&filled, "answer")[1].contains("of course"));
        assert_holds(&filled["notes"].to_string(), &[note]);
    }
}

#[test]
fn a_project_or_a_flag_keeps_the_model_out() {
    let mut sandbox = company();
    let server = with_llm(&mut sandbox, []);
    sandbox.json(&["answers", "fill", "form.csv", "--no-llm"]);
    sandbox.write("precedent.toml", "llm.enabled = false");
    assert_holds(
        &sandbox.json(&["answers", "fill", "form.csv"])["notes"].to_string(),
        &["turns the LLM off"],
    );
    assert!(server.received().is_empty());
}

#[test]
fn embeddings_find_evidence_in_other_words_and_are_cached() {
    let vectors = |all: &[[f32; 2]]| {
        let data: Vec<Value> =
            all.iter().enumerate().map(|(index, it)| json!({"index": index, "embedding": it})).collect();
        Reply::status(200, json!({ "data": data }))
    };
    let mut sandbox = crate::support::Sandbox::new();
    sandbox.write("about.md", "We like tea.\n\nBackups are restored each month.\n");
    sandbox.write("form.md", "- Can you recover from ransomware?\n");
    sandbox.json(&["answers", "learn", "about.md"]);
    let (question, draft) = (vectors(&[[0.1, 3.0]]), submits("Backups are restored each month."));
    let script = [vectors(&[[2.0, 0.0], [0.0, 2.0]]), question.clone(), draft.clone(), question, draft];
    let server = with_llm(&mut sandbox, script);
    sandbox.environment.push(("PRECEDENT_LLM_EMBEDDINGS".to_owned(), "vectors".to_owned()));
    for _ in 0..2 {
        let answer = &sandbox.json(&["answers", "fill", "form.md"])["answers"][0];
        assert_eq!(
            [&answer["status"], &answer["evidence"][0]["text"]],
            ["review", "Backups are restored each month."]
        );
    }
    assert!(server.received()[0].head.starts_with("POST /v1/embeddings"));
    assert_holds(&sandbox.json(&["answers", "fill", "form.md"])["notes"].to_string(), &["embeddings failed"]);
}

#[test]
fn a_note_typed_into_one_review_enters_the_drafts_of_later_forms_until_it_is_forgotten() {
    let (mut sandbox, note) = (company(), "name the retention period first");
    sandbox.json(&["answers", "fill", "form.csv"]);
    let review =
        sandbox.read("form.review.md").replace("later draft.\n", &format!("later draft.\n\n- {note}\n"));
    sandbox.write("form.review.md", review);
    sandbox.json(&["answers", "review", "form.review.md", "--approve-all"]);

    let server = with_llm(&mut sandbox, vec![submits("Yes. Backups are kept for 35 days."); 2]);
    sandbox.write("next.md", "- Are backups kept?\n");
    sandbox.json(&["answers", "fill", "next.md"]);
    assert_holds(&sandbox.read("next.review.md"), &[note]);
    let listed = sandbox.json(&["memory", "list", "--kind", "standing-note"]);
    sandbox.json(&["memory", "forget", listed["memories"][0]["id"].as_str().unwrap()]);
    sandbox.json(&["answers", "fill", "next.md"]);
    let requests = server.received();
    let has_note =
        requests.iter().map(|it| it.body["messages"][1]["content"].as_str().unwrap().contains(note));
    assert_eq!(Vec::from_iter(has_note), [true, false]);
}
