//! What must not be filled, though its words fit the question.

use super::{Company, document};
use crate::{Form, Layout, Status};

fn company(files: &[(&str, &str)]) -> Company {
    let company = Company::unknown();
    company.learn(
        "profile.md",
        "# Company profile\n\nCompany name: Quillfern Ltd\n\n## Key facts\n\n- Employees: 12",
    );
    for (name, text) in files {
        company.learn(name, text);
    }
    company
}

#[test]
fn a_heading_that_is_not_known_to_be_harmless_casts_doubt() {
    for heading in
        ["Nimbrel", "Our hosting provider", "Hosting", "Once we have moved", "Suppliers", "Worked example"]
    {
        let notes = format!(
            "## {heading}\n\n- Headquarters: Reno\n- Employees: 900\n\n## Other\n\n- Bank: Aire Mutual"
        );
        company(&[("notes.md", &notes)])
            .expect("Headquarters | review | Reno \n Employees | filled | 12 \n Bank | filled | Aire Mutual");
    }
    company(&[("roadmap.md", "- Bug bounty: Yes"), ("vendors/nimbrel.md", "- Uptime SLA: 99%")])
        .expect("Do you have a bug bounty? | review \n Uptime SLA | review");
    company(&[("notes.md", "# Nimbrel\n\n- Headquarters: Reno")]).expect("Headquarters | review");
    company(&[("notes.md", "## Kiosks\n\n- Encryption: AES\n\n## Security\n\n- Uptime SLA: 99%")])
        .expect("Encryption | review \n Encryption of kiosks | filled | AES \n Uptime SLA | filled | 99%");
}

#[test]
fn only_the_companys_own_document_proves_a_certificate() {
    for text in [
        "## Certifications\n\n- ISO 27001 certified: Yes",
        "## Nimbrel\n\n- ISO 27001 certificate, valid until 3 May 2027",
        "## Our hosting provider\n\n| Certificate | Expires |\n|---|---|\n| ISO 27001 | 2027-05-03 |",
        "| Supplier | Certificate | Expires |\n|---|---|---|\n| Nimbrel | ISO 27001 | 2027-05-03 |",
    ] {
        company(&[("notes.md", text)]).expect("Are you ISO 27001 certified? | open");
    }
}

#[test]
fn a_forecast_is_no_turnover() {
    let figures = "## Turnover\n\n- 2024: £3m\n- 2025: £4m\n- 2026: £9m\n\n## Outlook\n\n- Profit 2025: £2m";
    company(&[("money.md", figures)]).expect(
        "Turnover last year | filled | 2025: £4m \n Turnover in 2026 | review | £9m \n Profit last year | open",
    );
}

#[test]
fn a_form_that_a_supplier_filled_in_is_not_the_companys() {
    let form = |name| {
        format!("Question,Answer\nCompany name,{name}\nDo you run a bug bounty?,Yes\nIs MFA required?,Yes")
    };
    company(&[("form.csv", &form("Nimbrel Inc"))])
        .expect("Do you run a bug bounty? | review \n Company name | filled | Quillfern Ltd");
    company(&[("form.csv", &form("Quillfern"))]).expect("Do you run a bug bounty? | filled | Yes");
}

#[test]
fn a_template_proves_nothing() {
    for text in [
        "<Company Name> keeps backups.",
        "{{company}} keeps backups.",
        "We keep them for [NUMBER OF DAYS].",
        "",
    ] {
        company(&[("backup-policy.md", &format!("# Backup Policy\n\n{text}"))])
            .expect("Do you have a backup policy? | review");
    }
    company(&[("facts.md", "- Website: www.<your domain>.com")]).expect("Website | review");
}

#[test]
fn a_newer_statement_that_disagrees_unsettles_an_earlier_answer() {
    let earlier = "Question,Answer,Date\nAre laptops encrypted?,Yes,2026-01-05\nWhere are backups stored?,In Leeds,2026-01-05";
    for (policy, laptops, backups) in [
        ("Laptops are encrypted. Backups are stored in Leeds.", "filled", "filled"),
        ("Only some laptops are encrypted.\n\nBackups are stored in Dublin.", "review", "review"),
    ] {
        let policy = format!("# IT policy\n\nLast updated: 2026-02-01\n\n{policy}");
        company(&[("old.csv", earlier), ("it-policy.md", &policy)])
            .expect(&format!("Are laptops encrypted? | {laptops} \n Where are backups stored? | {backups}"));
    }
}

#[test]
fn a_small_word_makes_another_question() {
    let earlier = "Question,Answer,Date\nDo you audit hosts?,Yes,2026-01-05\nHow is data encrypted?,With AES,2026-01-05";
    company(&[("old.csv", earlier)]).expect(
        "Are you audited by hosts? | open \n Which data is encrypted? | open \n Do you audit hosts? | filled",
    );
}

#[test]
fn a_question_keeps_every_heading_that_says_whom_it_is_about() {
    let table = "| Question | Answer |\n|---|---|\n| Company name | |";
    let text = format!("## Your hosting provider\n\n### Details\n\n{table}\n\n## Vendor details\n\n{table}");
    let (company, form) = (company(&[]), Form::of(&document("f.md", &text), &Layout::default()).unwrap());
    let is_filled = |question| company.answer_with(&company.knowledge(), question).status == Status::Filled;
    assert_eq!(Vec::from_iter(form.questions.iter().map(is_filled)), [false, true]);
}

#[test]
fn a_yes_or_a_no_is_proposed_only_where_a_sentence_plainly_says_it() {
    let policy = "---\ntitle: Staff policy\nweight: 3\n---\n\nHiring is slow. We do not perform background checks, but we take references.\n\n\
        Laptops are encrypted.\n\nPhones are wiped where possible.\n\n<table><tr><td>Support records</td><td>5 years</td></tr></table>";
    company(&[("staff/index.md", policy)]).expect(
        "Do you perform background checks? | review | No. We do not perform background checks, but we take references. Hiring is slow.
        Are laptops encrypted? | review | Yes. Laptops are encrypted.
        Are phones wiped? | review | Phones are wiped where possible.
        How long do you keep support records? | review | Support records: 5 years
        Do you have a staff policy? | filled | ~Yes",
    );
}
