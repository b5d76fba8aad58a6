//! Questionnaires through the built program. The Office files and PDFs are built here, by `fixtures`.

mod drafts;
mod editor;
mod fixtures;
mod meaning;
mod office;
mod terminal;

use serde_json::Value;

use crate::support::Sandbox;

const PROFILE: &str = "# Harrow Lane\n\n- Legal name: Harrow Lane Software Ltd\n- Employees: 46\n- Phone: +44 113 496 0100\n\n\
    ## Hosting\n\nBackups are taken every 4 hours and kept for 35 days.\n";
const INVENTORY: &str =
    "Document,Held,Expires,File\nISO 27001 certificate,yes,2026-03-20,iso.pdf\nCyber insurance,no,,\n";
const EARLIER: &str = "Question,Answer\nDo you require MFA for all staff?,\"Yes, with hardware keys & codes.\"\n\
    Do you sell customer data?,No\nDo you operate a data centre?,Not applicable\n";
const FORM: &str = "No,Question,Answer\n1,Headcount,\n2,Are backups kept?,\n3,Do you hold ISO 9001?,\n\
    4,Attach your ISO 27001 certificate,\n5,Do you offer escrow?,\n";

/// A workspace that has learnt a small company, with `form.csv` still to fill.
fn company() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in
        [("profile.md", PROFILE), ("documents.csv", INVENTORY), ("earlier.csv", EARLIER), ("form.csv", FORM)]
    {
        sandbox.write(name, text);
    }
    sandbox.json(&["answers", "learn", "profile.md", "documents.csv", "earlier.csv"]);
    sandbox
}

fn each<'a>(result: &'a Value, key: &str) -> Vec<&'a str> {
    result["answers"].as_array().unwrap().iter().map(|answer| answer[key].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &[&str], cause: &str) {
    let outcome = sandbox.run(&[&["answers"], arguments].concat());
    assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{arguments:?}: {outcome:#?}");
}
