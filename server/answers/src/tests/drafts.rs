use precedent_llm::Task;
use serde_json::{Value, json};

use super::Company;
use crate::{Answer, Status};

/// The answer that a model's `text` becomes, if it cites the evidence that holds `cited`.
fn drafted(company: &Company, asked: &str, text: &str, cited: Option<&str>) -> Answer {
    let knowledge = company.knowledge();
    let drafting = company.drafting(asked).unwrap();
    let data: Value = serde_json::from_str(&drafting.prompt().data).unwrap();
    let holding = |words| {
        data["evidence"].as_array().unwrap().iter().find(|it| it["text"].as_str().unwrap().contains(words))
    };
    let ids = Vec::from_iter(cited.map(|words| &holding(words).unwrap()["id"]));
    let reply = drafting.check(json!({"evidence": ids, "action": "submit_answer", "text": text})).unwrap();
    knowledge.drafted(&drafting, reply, "model")
}

#[test]
fn a_draft_gets_the_status_that_its_evidence_earns() {
    let (company, kept) = (Company::new(), "Are backups kept?");
    for (asked, text, cited, status) in [
        (kept, "Yes. Backups are kept for 35 days.", Some("Backups"), Status::Filled),
        (kept, "Yes. Backups are kept for 35 days.", None, Status::Review),
        (kept, "Yes. Backups are encrypted and tested in an offline vault.", Some("Backups"), Status::Review),
        ("Are backups encrypted offline?", "Yes.", Some("Backups"), Status::Review),
        ("Do you sell customer data?", "Yes.", Some("sell"), Status::Review),
        (kept, "Yes. Backups are kept for 90 days.", Some("Backups"), Status::Gap),
        (kept, "Yes. Backups are kept for 35 months.", Some("Backups"), Status::Gap),
        (kept, "Yes. Backups are kept for ninety days.", Some("Backups"), Status::Gap),
        (kept, "Yes. Backups are kept under our ISO 9001 system.", Some("Backups"), Status::Gap),
        (kept, "Yes. We are ISO 14001 certified and keep backups.", Some("Backups"), Status::Gap),
        (kept, "Yes. Backups are kept under a government licence.", Some("Backups"), Status::Gap),
        ("Are backups kept to ISO 9001?", "Yes.", Some("Backups"), Status::Gap),
    ] {
        let answer = drafted(&company, asked, text, cited);
        assert_eq!(answer.status, status, "{text}: {}", answer.reason);
        assert_eq!(answer.answer.is_empty(), status == Status::Gap, "{text}");
    }
}

#[test]
fn a_reply_must_submit_or_flag_and_cite_what_it_was_given() {
    let drafting = Company::new().drafting("Are backups kept?").unwrap();
    for reply in [
        json!({"text": "Yes"}),
        json!({"evidence": ["E1"], "action": "chat", "text": "Yes"}),
        json!({"evidence": ["E1"], "action": "submit_answer", "text": " "}),
        json!({"evidence": ["E99"], "action": "submit_answer", "text": "Yes"}),
    ] {
        assert!(drafting.check(reply.clone()).is_err(), "{reply}");
    }
}

#[test]
fn a_note_that_is_too_long_for_a_prompt_keeps_no_other_out() {
    let company = Company::new();
    let short = ["be brief", "be exact", "be kind", "be plain"];
    for note in short.map(str::to_owned).into_iter().chain(["a ", "b ", "c "].map(|it| it.repeat(2000))) {
        crate::add_note(&company.memory, &note, "test", company.today).unwrap();
    }
    let drafting = company.drafting("Are backups kept?").unwrap();
    let data: Value = serde_json::from_str(&drafting.prompt().data).unwrap();
    let mut sent: Vec<String> = serde_json::from_value(data["notes"].clone()).unwrap();
    sent.sort();
    assert_eq!(sent, short);
}
