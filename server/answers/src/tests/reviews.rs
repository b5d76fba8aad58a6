use precedent_base::Fix;

use super::{Company, document};
use crate::{Form, Layout, Review, Selection, State, Summary, WriteBack};

const FORM: &str = "No,Question,Answer\n1,Headcount,\n2,Do you offer escrow?,\n3,How long are backups kept?,\n\
    4,Attach your professional indemnity insurance,\n";

impl Company {
    fn fill(&self, name: &str, form: &str, earlier: Option<&str>) -> String {
        let (knowledge, layout) = (self.knowledge(), Layout::default());
        let form = Form::of(&document(name, form), &layout).unwrap();
        let answers: Vec<_> = form
            .questions
            .iter()
            .map(|it| knowledge.answer(it, name, &knowledge.recall(&self.memory, it, None).unwrap()))
            .collect();
        let (summary, pairs) =
            (Summary::of(&form, &answers, &knowledge), Vec::from_iter(form.questions.iter().zip(&answers)));
        Review::write((name, &layout), &summary, &pairs, &knowledge, earlier.and_then(Review::parse).as_ref())
    }

    fn approve(&self, text: &str, selection: Selection<'_>) -> Vec<String> {
        Review::parse(text)
            .unwrap()
            .approve(selection, &self.knowledge(), &self.memory, "form.review.md")
            .unwrap()
    }

    fn states(&self, text: &str) -> Vec<State> {
        Review::parse(text).unwrap().items.iter().map(|item| item.state(&self.knowledge())).collect()
    }

    fn written(&self, name: &str, form: &str, review: &str, with_drafts: bool) -> (String, WriteBack) {
        let document = document(name, form);
        let found = Form::of(&document, &Layout::default()).unwrap();
        let plan = WriteBack::plan(&found, &Review::parse(review).unwrap(), &self.knowledge(), with_drafts);
        (String::from_utf8(document.patched(form.as_bytes(), &plan.texts).unwrap()).unwrap(), plan)
    }
}

fn typed(text: &str, index: usize, answer: &str, reason: &str) -> String {
    let edits = vec![Review::parse(text).unwrap().items[index].rewritten(answer, reason)];
    Fix { title: String::new(), path: "".into(), edits }.apply(text)
}

#[test]
fn approving_all_takes_what_is_filled_or_typed() {
    let company = Company::new();
    let text = company.fill("form.csv", FORM, None);
    assert_eq!(company.states(&text), [State::Filled, State::Gap, State::Review, State::Filled]);
    assert_eq!(company.states(&text.replace('\n', "\r\n")), company.states(&text));
    let text = typed(&text, 1, "Yes, on request.", "");
    assert_eq!(company.approve(&text, Selection::All), ["1", "2", "4"]);
    assert_eq!(company.states(&text), [State::Approved, State::Approved, State::Review, State::Approved]);
    assert_eq!(company.answer("Is escrow offered?").reused_from.unwrap(), "Do you offer escrow?");
    let again = company.fill("form.csv", FORM, Some(&text));
    assert_eq!(company.states(&again), company.states(&text));
}

#[test]
fn a_review_that_a_formatter_has_wrapped_reads_the_same() {
    let company = Company::new();
    let text =
        company.fill("form.csv", FORM, None).replace("later draft.\n", "later draft.\n\n- be very brief\n");
    let gist = |text: &str| {
        let Review { items, notes, .. } = Review::parse(text).unwrap();
        let items = Vec::from_iter(items.into_iter().map(|it| (it.answer, it.reason, it.evidence)));
        (items, Vec::from_iter(notes.into_iter().map(|(_, note)| note)), company.states(text))
    };
    let wrapped = text
        .replace(" <!-- {", "\n> <!-- {")
        .replace(".** ", ".**\n> ")
        .replace("very brief", "very\n  brief");
    assert_eq!((gist(&text).0.len(), gist(&text).1), (4, vec!["be very brief".to_owned()]));
    for saved in [&wrapped, &wrapped.replace('\n', "\r\n"), &text.replace('\n', "\r")] {
        assert_eq!(gist(saved), gist(&text));
    }
}

#[test]
fn a_reviewers_answer_outranks_the_profile_until_that_changes() {
    let company = Company::new();
    let text =
        typed(&company.fill("form.csv", FORM, None), 0, "46, and 9 contractors", "clients count contractors");
    company.approve(&text, Selection::All);
    company.expect("Number of staff | filled | 46, and 9 contractors");
    assert!(company.answer("Headcount").evidence[0].text.contains("clients count contractors"));
    company.learn("profile.md", "Employees: 60");
    company.expect("Number of staff | review | 46, and 9 contractors");
}

#[test]
fn an_approval_does_not_outlive_its_facts() {
    let mut company = Company::new();
    let text = company.fill("form.csv", FORM, None);
    company.approve(&text, Selection::All);
    company.learn("profile.md", "Employees: 60");
    company.today = "2026-03-21".parse().unwrap();
    company.expect("Headcount | filled | 60 \n Attach your professional indemnity insurance | gap");
    assert_eq!(company.states(&text), [State::Outdated, State::Gap, State::Outdated, State::Outdated]);
    assert_eq!(company.written("form.csv", FORM, &text, true).0, FORM);
}

#[test]
fn forgetting_a_fact_takes_the_answers_that_repeat_it() {
    let company = Company::new();
    let id = company.answer("Company number").evidence[0].id.clone();
    company.approve(&company.fill("f.csv", "Question,Answer\nCompany number,\n", None), Selection::All);
    company.memory.forget(&[&id]).unwrap();
    assert!(!company.answer("Company number").answer.contains("09114420"));
}

#[test]
fn any_answer_survives_the_review_file() {
    let answer = "# One\n\n> **Gap.** two <!-- {} -->\nReason: ![x](y) a\\*b `c` _d_ e_f\n### 9. nine";
    let text = typed(&Company::new().fill("form.csv", FORM, None), 1, answer, "why <not>");
    let review = Review::parse(&text).unwrap();
    assert_eq!(
        (review.items.len(), &*review.items[1].answer, &*review.items[1].edit_reason),
        (4, answer, "why <not>")
    );
}

#[test]
fn filling_again_keeps_what_was_typed() {
    let company = Company::new();
    let text = typed(&company.fill("form.csv", FORM, None), 1, "Not yet", "");
    assert_eq!(
        Review::parse(&company.fill("form.csv", FORM, Some(&text))).unwrap().items[1].answer,
        "Not yet"
    );
}

#[test]
fn a_gap_that_is_emptied_again_is_withdrawn() {
    let company = Company::new();
    let text = company.fill("form.csv", FORM, None);
    company.approve(&typed(&text, 1, "Yes", ""), Selection::TypedGaps);
    company.expect("Do you offer escrow? | filled | Yes");
    company.approve(&text, Selection::TypedGaps);
    company.expect("Do you offer escrow? | gap");
}

#[test]
fn only_what_is_settled_is_written_and_no_formula() {
    let company = Company::new();
    let text = typed(&company.fill("form.csv", FORM, None), 1, "=1+1", "");
    let (copy, plan) = company.written("form.csv", FORM, &text, false);
    assert!(copy.starts_with("No,Question,Answer\n1,Headcount,46\n2,Do you offer escrow?,'=1+1\n3,How long are backups kept?,\n"), "{copy}");
    assert_eq!((&*plan.blank[0].id, plan.blank[0].why), ("3", "needs review"));
    assert_eq!(plan.attach, ["pi.pdf (Professional indemnity insurance expires on 2026-03-20, in 18 days)"]);
    assert!(company.written("form.csv", FORM, &text, true).0.contains("kept?,\"[DRAFT, not approved] "));
}

#[test]
fn markdown_is_answered_in_place() {
    let form = "Company name: ____\n\n- Is there any pending litigation?\n- Is MFA mandatory for all staff?\n\n  Answer:\n\n\
        | Question | Answer |\n|---|---|\n| Headcount | |\n";
    let company = Company::new();
    let expected = "Company name: Harrow Lane Software Ltd\n\n- Is there any pending litigation?\n  - Answer: None\n\
        - Is MFA mandatory for all staff?\n\n  Answer: Yes, with hardware keys.\n\n| Question | Answer |\n|---|---|\n| Headcount | 46 |\n";
    assert_eq!(company.written("f.md", form, &company.fill("f.md", form, None), false).0, expected);
}

#[test]
fn an_edit_about_a_document_does_not_outlive_it() {
    let mut company = Company::new();
    let text = typed(&company.fill("form.csv", FORM, None), 3, "Attached, for £2m.", "");
    company.approve(&text, Selection::All);
    company.today = "2026-03-21".parse().unwrap();
    assert_eq!(company.states(&text)[3], State::Outdated);
    assert_eq!(company.states(&company.fill("form.csv", FORM, Some(&text)))[3], State::Gap);
}
