use super::Company;
use crate::Kind;

#[test]
fn questions_are_classified() {
    let company = Company::unknown();
    for (question, kind) in [
        ("VAT number", Kind::Field),
        ("Please attach your insurance certificate", Kind::Document),
        ("Is data encrypted at rest?", Kind::YesNo),
        ("Turnover in the last three years", Kind::Figures),
        ("Describe your backups", Kind::Text),
        ("Could you describe your backups?", Kind::Text),
    ] {
        assert_eq!(company.answer(question).kind, kind, "{question}");
    }
}

#[test]
fn an_empty_memory_fills_nothing_and_denies_nothing() {
    Company::unknown().expect("Company name | gap | \n Do you hold ISO 9001? | gap | ");
}

#[test]
fn fields_are_looked_up_in_other_words() {
    Company::new().expect(
        "Name of the firm | filled | Harrow Lane Software Ltd
        Please state your VAT registration no. | filled | GB 204 1187 55
        Constitution of the firm (partnership / LLP / company) | filled | Private limited company
        Company registration number | filled | 09114420
        Registered address | filled | 14 Harrow Lane, Leeds LS1 4AB
        Telephone number | filled | 0113 496 0100
        Phone and e-mail address | filled | Phone: 0113 496 0100; Email: office@harrowlane.example
        How many employees do you have? | filled | 46
        Vendor address | filled | 14 Harrow Lane, Leeds LS1 4AB
        How many employees does the supplier have? | filled | 46
        Headcount | filled | 46
        Name of the CEO | filled | Imogen Achterberg
        Bank account number | filled | 40211873
        Year of establishment | filled | 2014
        When was the company founded? | filled | 2014
        How long have you been in business? | filled | 12 years (since 2014)
        Type of entity (Sole trader, Partnership, LLP, Limited company) | filled | Private limited company
        Total number of employees on payroll | filled | 46
        Name of the owner or CEO | filled | CEO: Imogen Achterberg
        How many employees does Harrow Lane Software have? | filled | 46
        Is there any pending litigation? | filled | None
        List of projects | filled | ~Aire Dental",
    );
}

#[test]
fn a_field_that_is_only_near_is_not_filled() {
    Company::new().expect(
        "Number of employees in Germany | open
        Number of security employees | open
        Name of parent company | open
        Name | open
        Bank address | open
        State of incorporation | open
        Place of incorporation | open
        CEO's phone number | open
        Name and phone of the CEO | open
        Number of projects | open
        List your employees | open
        Do you have employees? | open
        Phone number of your auditor | open
        Mobile number | review | 0113 496 0100
        Number of employees or contractors | open
        Is there any pending litigation or arbitration? | open
        Years in the healthcare business | review | 12 years (since 2014)
        Favourite colour | gap | ",
    );
}

#[test]
fn figures_are_a_timeline_with_the_newest_first() {
    Company::new().expect(
        "Annual turnover for the last three financial years | filled | 2025: £4.2m; 2024: £3.4m; 2023: £2.9m
        Turnover in 2023 | filled | £2.9m
        What was your revenue last year? | filled | 2025: £4.2m
        Average turnover over the past 2 years | filled | ~£3.8m, the average of 2025
        Turnover in 2025, with your SOC 2 report | filled | ~Attached: SOC 2 Type I report
        Turnover in 2025, with your cyber insurance | review | £4.2m
        Turnover in 2019 | gap | 
        Turnover in the last five years | review | ~2022
        Export turnover in 2023 | open
        Net profit in 2023 | open",
    );
}

#[test]
fn documents_are_held_or_they_are_a_gap() {
    let company = Company::new();
    company.expect(
        "Are you ISO 27001 certified? | filled | Yes. On file: ISO/IEC 27001:2022 certificate, number IS 770214, valid until 2027-05-31.
        Attach a copy of your information security policy | filled | Attached: Information security policy.
        Do you have a documented security policy in place? | filled | ~Yes
        Do you carry professional liability insurance? If yes, attach the certificate. | filled | ~Yes. Attached
        Are you ISO 27001 certified? If yes attach the certificate. | filled | ~Yes. Attached
        ISO 27001 certificate number | filled | IS 770214
        Do you have a SOC 2 report? | filled | ~Yes
        Do you hold ISO 9001? | gap | No
        Do you hold ISO 14001 certification? | gap | No
        Are you ISO 22301 certified? | gap | No
        Are you PCI DSS certified? | gap | No
        Do you have cyber insurance? | gap | No
        ISO 14001 certified? | gap | No
        Attach your security policy, not older than one year | review
        Do you have a health, safety and travel policy? | gap | No
        Attach your trade licence | gap | 
        Do you have a SOC 2 Type II report? | open
        Do you hold ISO 27001 and ISO 9001? | open
        Has your ISO 27001 certificate been suspended? | open
        Has your ISO 27001 certificate expired? | open
        Do your subprocessors hold ISO 27001? | open
        Do you have a physical security policy? | open
        Is your information security policy reviewed annually? | open
        Is your professional indemnity insurance at least £5m? | open",
    );
    assert_eq!(company.answer("Attach your trade licence").missing, ["trade licence"]);
    let insured = company.answer("Attach your professional indemnity insurance");
    assert_eq!(insured.expiring, ["Professional indemnity insurance expires on 2026-03-20, in 18 days"]);
}

#[test]
fn an_earlier_answer_serves_only_the_same_question() {
    Company::new().expect(
        "Is MFA mandatory for all staff? | filled | Yes, with hardware keys.
        How frequently are pen tests carried out? | filled | Twice a year, by an outside firm.
        Have you had any data breaches in the last three years? | filled | No.
        Have you had a data breach in the last 3 years? If yes, give the dates. | filled | No.
        Does Harrow Lane Software Ltd require MFA for all staff? | filled | Yes, with hardware keys.
        Is MFA mandatory for all staff? If yes, since when? | open
        Have you had a data breach in the last 5 years? | open
        Do you require multi-factor authentication for all customers? | open
        Do you not require multi-factor authentication for all employees? | open
        Is data transferred from the US to the UK? | open
        Do you conduct penetration tests? | review",
    );
}

#[test]
fn an_earlier_answer_that_may_no_longer_fit_is_doubted() {
    Company::new().expect(
        "Number of employees | filled | 46
        Do you log administrator access? | review | Yes
        Describe your support hours | review
        Who will manage this project? | review
        Describe your environmental management | gap | ",
    );
}

#[test]
fn without_a_model_the_evidence_is_offered_for_review() {
    Company::new().expect(
        "How long are backups kept? | review | ~35 days
        Do you sell customer data? | review | ~We do not sell
        What is your largest project? | review | Patient app for Calder Clinics, £1.2m, 2025",
    );
}

#[test]
fn a_policy_is_evidence_as_people_write_it() {
    let company = Company::unknown();
    company.learn(
        "access-policy.md",
        "# Access policy\n\nThis policy binds Larkfield Health, Inc. and its staff.\n\n\
        Laptop disks are encrypted with FileVault.\n\n\
        We catalogue every asset each quarter. The catalogue holds:\n\n- Owner\n- Location\n\n\
        Our servers — all of them — run from two power feeds.\n\n\
        Entry to the office is controlled by smart locks, which log each physical access.\n\n\
        ## Related standards\n\n- Physical entry controls\n",
    );
    company.learn("backup-policy.md", "# Backup policy\n\nBackup disks are encrypted.\n");
    for (asked, best) in [
        ("Describe how laptop disks are encrypted", "Laptop disks are encrypted with FileVault."),
        ("How often is every asset catalogued?", "We catalogue every asset each quarter."),
        ("Describe the power feeds of your servers", "Our servers — all of them — run from two power feeds."),
        ("Describe your physical entry controls", "Entry to the office is controlled"),
    ] {
        let answer = company.answer(asked).answer;
        assert!(answer.starts_with(best), "{asked}: {answer}");
    }
}
