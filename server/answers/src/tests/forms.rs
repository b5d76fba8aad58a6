use super::document;
use crate::{Form, FormError, Layout};

fn found(name: &str, text: &str, layout: &Layout) -> Result<Vec<String>, FormError> {
    let form = Form::of(&document(name, text), layout)?;
    Ok(form.questions.iter().map(|it| format!("{} {}", it.id, it.text)).collect())
}

#[test]
fn tables_are_found_however_they_are_saved() {
    for text in [
        "No,Question,Answer\n1,Company name,\n2,\"Do you log, and why?\",\n",
        "\u{feff}Sl. No.;Particulars;Response\r\n1;Company name;\r\n2;Do you log, and why?;\r\n",
        "sep=;\nNo;Question;Answer\n1;Company name;\n2;Do you log, and why?;\n",
        "Vendor questions\nSent 2 March\n\nID\tQuestion\n1\tCompany name\n\n2\tDo you log, and why?\n",
        "1,Company name\n2,\"Do you log, and why?\"\n",
        "#,Question,Answer\n,GENERAL,\n1,Company name,Select one\n#,Question,Answer\n2,\"Do you log, and why?\",\n,© Someone,\n",
        "Ref,Requirement,Compliant?,Comments\nA,General,,\n1,Company name,,\n2,\"Do you log, and why?\",,\n",
        "No,Question,Yes,No,N/A\n1,Company name,,,\n2,\"Do you log, and why?\",,,\n",
    ] {
        assert_eq!(
            found("f.csv", text, &Layout::default()).unwrap(),
            ["1 Company name", "2 Do you log, and why?"],
            "{text}"
        );
    }
}

#[test]
fn questions_are_told_from_prose() {
    let text = "# Form\n\nWhy do we ask? Because we must: see https://example.com/a?b=1\n\nWhy? Because. Please return this form soon.\n\n\
        1. Do you encrypt\n   laptops?\n2. Describe your backups\n   - daily ones\n\nCompany name: ______\n\n## Is MFA used?\n";
    let expected =
        ["1 Do you encrypt laptops?", "2 Describe your backups", "3 Company name:", "4 Is MFA used?"];
    assert_eq!(found("f.md", text, &Layout::default()).unwrap(), expected);
    let outline = "# Assessment\n\n## Goals\n\n## Security\n\n### Threat model\n\nTODO\n";
    assert_eq!(found("f.md", outline, &Layout::default()).unwrap(), ["1 Goals", "2 Threat model"]);
}

#[test]
fn a_label_in_a_numbered_list_of_questions_is_one_too() {
    let text = "Before you start\n\n1. Read the guide\n2. Sign it\n\n# Form\n\n\
        1. Name of the firm\n2. Do you log?\n3. Thank you for your time.\n4. Security\n   - Is MFA used?\n";
    let questions = found("f.md", text, &Layout::default()).unwrap();
    assert_eq!(questions, ["1 Name of the firm", "2 Do you log?", "3 Is MFA used?"]);
}

#[test]
fn a_question_that_leans_on_another_carries_it() {
    let text = "Section,Question,Answer\nGeneral,Phone,\nBank,Phone,\nAudit,Were you audited?,\nAudit,\"If yes, by whom?\",\n";
    let form = Form::of(&document("f.csv", text), &Layout::default()).unwrap();
    assert_eq!(
        Vec::from_iter(form.questions.iter().map(|it| &*it.context)),
        ["", "Bank", "", "Were you audited?"]
    );
}

#[test]
fn a_column_for_each_year_is_a_question_for_each() {
    for text in ["Particulars,2024,2025\nTurnover,,\n", ",2024,2025\nTurnover,,\n"] {
        assert_eq!(found("f.csv", text, &Layout::default()).unwrap(), ["1 Turnover 2024", "2 Turnover 2025"]);
    }
}

#[test]
fn labels_may_stand_side_by_side() {
    let labels = found("f.csv", "Phone,,Email,\nCity,,,\n", &Layout::default()).unwrap();
    assert_eq!(labels, ["1 Phone", "2 Email", "3 City"]);
}

#[test]
fn options_override_the_guess() {
    let text = "Thema,Frage,Antwort\nA,Firmenname,alt\nB,Anschrift,alt\n";
    assert_eq!(found("f.csv", text, &Layout::default()), Err(FormError::NoQuestions));
    let mut layout = Layout {
        question_column: Some("Frage".into()),
        answer_column: Some("C".into()),
        ..Layout::default()
    };
    assert_eq!(found("f.csv", text, &layout), Err(FormError::AllAnswered));
    layout.overwrite = true;
    assert_eq!(found("f.csv", text, &layout).unwrap(), ["1 Firmenname", "2 Anschrift"]);
    layout.id_column = Some("Nummer".into());
    assert_eq!(found("f.csv", text, &layout), Err(FormError::NoColumn("Nummer".into())));
}
