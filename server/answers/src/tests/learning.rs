use super::{Company, document};
use crate::{Changes, DateOrder, Source};

#[test]
fn a_changed_source_replaces_what_it_said() {
    let company = Company::unknown();
    company.learn("about.md", "Employees: 12\nWebsite: old.example\nPhone: 555 0100\n");
    let changes = company.learn("about.md", "\nPhone: 555 0100\nEmployees: 15\n");
    assert_eq!(changes, Changes { added: 0, changed: 1, removed: 1 });
    company.expect("Headcount | filled | 15 \n Website | gap | ");
    let evidence = &company.answer("Headcount").evidence[0];
    assert_eq!(evidence.source, "about.md:3");
    assert_eq!(company.knowledge().history(&company.memory, &evidence.id)[0].1, "Employees: 12");
}

#[test]
fn the_newer_of_two_sources_wins_and_a_tie_is_doubted() {
    let company = Company::new();
    company.learn(
        "update.md",
        "As of 1 February 2026\n\nEmployees: 51\n\nTurnover for 2025 was £5m (provisional).",
    );
    company.expect("Headcount | filled | 51 \n Turnover in the last 2 years | filled | 2025: £5m (provisional); 2024: £3.4m");
    company.learn("other.md", "Company number: 555");
    company.expect("Company number | review");
}

#[test]
fn figures_are_read_in_every_layout() {
    for text in [
        "Turnover:\n- 2023-24: Rs 5 lakh\n- 2024-25: Rs 6 lakh",
        "Turnover: Rs 5 lakh (FY 2023-24), Rs 6 lakh (FY 2024-25)",
        "Turnover 2023/24: Rs 5 lakh\nTurnover 2024/25: Rs 6 lakh",
        "| | 2023-24 | 2024-25 |\n|-|-|-|\n| Turnover | Rs 5 lakh | Rs 6 lakh |\n| Profit | 1 | 2 |",
        "| Year | Turnover | Profit |\n|-|-|-|\n| 2023-2024 | Rs 5 lakh | 1 |\n| 2024-2025 | Rs 6 lakh | 2 |",
    ] {
        let company = Company::unknown();
        company.learn("facts.md", text);
        company.expect("Turnover (last two years) | filled | 2024-25: Rs 6 lakh; 2023-24: Rs 5 lakh");
    }
}

#[test]
fn a_policy_is_on_file_and_its_fields_are_not_the_companys() {
    let company = Company::unknown();
    company
        .learn("irp.md", "# Incident Response Plan\n\nPhone: 555 0199\n\nWe tell customers within 48 hours.");
    company.learn("backup-policy-draft.md", "Backups are daily.");
    company.expect("Do you have an incident response plan? | filled | ~Yes \n Phone | open \n Do you have a backup policy? | review");
}

#[test]
fn a_message_is_evidence_but_fills_nothing() {
    let company = Company::unknown();
    let head = "From: a@example.com\nSubject: Numbers\nDate: Mon, 2 Feb 2026 10:00:00 +0000\nContent-Type: text/html\n\n";
    company.learn(
        "a.eml",
        &format!("{head}<p>Employees: 30 &amp; rising</p><blockquote>Website: x.example</blockquote>"),
    );
    company.expect("Employees | review | 30 & rising \n Website | gap");
    assert_eq!(company.answer("Employees").evidence[0].date.to_string(), "2026-02-02");
}

#[test]
fn an_ambiguous_expiry_is_never_guessed() {
    let expiry = |rows: &str, order| {
        let source = Source::read("d.csv", &document("d.csv", &format!("Document,Expiry\n{rows}")), order);
        source.map(|it| it.papers[0].1.expires.unwrap().to_string()).map_err(|cause| cause.to_string())
    };
    assert!(expiry("Permit,03/04/2026", None).unwrap_err().starts_with("line 2: \"03/04/2026\" could have"));
    assert_eq!(expiry("Permit,03/04/2026", Some(DateOrder::MonthFirst)).unwrap(), "2026-03-04");
    assert_eq!(expiry("Permit,03/04/2026\nLicence,31/12/2026", None).unwrap(), "2026-04-03");
    for date in [
        "3 April 2026",
        "\"Apr 3, 2026\"",
        "03-Apr-26",
        "3.4.2026",
        "46115",
        "2026/04/03",
        "2026-04-03 00:00:00",
    ] {
        assert_eq!(expiry(&format!("Permit,{date}"), None).unwrap(), "2026-04-03", "{date}");
    }
}

#[test]
fn an_expiry_that_cannot_be_read_proves_nothing() {
    let company = Company::unknown();
    company.learn("d.csv", "Document,Expiry\nTrade licence,ask Sam");
    company.expect("Do you hold a trade licence? | review");
}

#[test]
fn a_renewal_replaces_the_expired_document() {
    let company = Company::new();
    company.learn("iso-14001-certificate.txt", "This certificate is valid until 30 November 2028.");
    company.expect("Do you hold ISO 14001? | filled | ~2028-11-30");
}

#[test]
fn earlier_forms_are_learnt_in_prose_too_and_blank_ones_are_not() {
    let company = Company::unknown();
    company.learn("sent.md", "- Do you train staff?\n  - Yes, each spring.\n- Describe your logging\n  - It is central.\n- Is SSO offered?\n  - No");
    company.learn("blank.md", "- Do you vet staff?\n- Do you scan code?\n- Do you patch servers?");
    company.expect("Do you train employees? | filled | Yes, each spring. \n Explain your logging | filled | It is central. \n Do you scan code? | gap");
}

#[test]
fn a_further_phrase_is_met_only_by_what_the_value_says() {
    let company = Company::unknown();
    let profile = "Bank: Aire Mutual, Leeds (current account)\nEquipment: hand tools and two vans\nContact person: Ann Oyelaran, Director\n\
        Email: ann@example.com\nAccidents: None reportable in the last five years";
    company.learn("about.md", profile);
    company.expect(
        "Name of your main bank | filled | ~Aire Mutual
        Tools and equipment owned | filled | hand tools and two vans
        Accidents over the last five years | filled | ~None reportable
        Name and designation of the contact person | filled | Ann Oyelaran, Director
        Email of the contact person | filled | ann@example.com
        Accidents over the last ten years | open
        Cranes and equipment | open
        Bank account number | open
        Bank account | open",
    );
}

#[test]
fn a_documents_age_is_checked_where_the_question_limits_it() {
    let company = Company::unknown();
    company.learn("d.csv", "Document,Held,Issued\nSolvency certificate,yes,2025-06-01");
    company.expect(
        "Attach a solvency certificate not older than one year | filled
        Attach a solvency certificate issued within the last 6 months | review",
    );
}

#[test]
fn a_policy_with_commands_and_a_table_to_sign_is_no_form() {
    let company = Company::unknown();
    let policy = "# Incident Policy\n\nEvery incident is reported to the duty engineer within one hour of being noticed, \
        by day or by night, and is written up afterwards for the whole team to read.\n\n\
        1. Identify the systems\n2. Describe the harm\n3. List the clients\n\n\
        Clients are told within two days, by mail and by telephone.\n\n| Name | |\n|-|-|\n| Signature | |\n| Date | |\n";
    company.learn("incident-policy.md", policy);
    company.expect("Do you have an incident policy? | filled \n When are clients told? | review | ~two days \n List the clients | open");
}

#[test]
fn a_value_of_the_wrong_kind_is_not_filled() {
    let company = Company::unknown();
    let profile = "NORDLICHT GMBH\n\nPhone: 555 0101\nInsurance: Public liability, EUR 5m\nSubcontractors: Yes\nTurnover 2025: EUR 9m\n\n\
        REFERENCES\n\nPhone: 555 9999";
    company.learn("about.txt", profile);
    company.learn("d.csv", "Document,Held\nModern slavery statement 2021,yes");
    company.expect(
        "Phone number | filled | 555 0101
        Turnover 2025 in € | filled | EUR 9m
        Turnover 2025 (in USD) | review
        Insurance policy number | review
        List your subcontractors | review
        Attach your modern slavery statement | review",
    );
}

#[test]
fn an_export_of_data_is_refused() {
    let source = Source::read("data.csv", &document("data.csv", &"a,b\n".repeat(10_001)), None);
    assert_eq!(source.unwrap_err(), crate::SourceError::TooMuch);
}

#[test]
fn a_file_proves_nothing_that_its_own_text_puts_in_doubt() {
    let company = Company::new();
    let certificate = |name| {
        format!("This certifies that {name} conforms.\n\nValid until 1 May 2028\n\nVAT number: DE 811")
    };
    company.learn("iso-9001-certificate.md", &certificate("Nimbus Cloud GmbH"));
    company.learn("iso-14001-certificate.md", &certificate("Nimbus Cloud GmbH"));
    company.learn("iso-45001-certificate.md", &certificate("HARROW LANE SOFTWARE LTD"));
    company
        .learn("iso-20000-certificate.md", "This certificate was withdrawn in June. Valid until 1 May 2028");
    company.learn("iso-50001-certificate.md", "Well done.");
    company.learn("plan.md", "# Business Continuity Plan\n\nWe do not have one yet.");
    company.expect(
        "Do you hold ISO 45001? | filled
        Do you hold ISO 9001? | review
        Do you hold ISO 14001? | gap | No
        Do you hold ISO 20000? | review
        Do you hold ISO 50001? | review
        Do you have a business continuity plan? | review
        VAT number | open",
    );
}

#[test]
fn a_loose_profile_gives_its_name_its_insurances_and_its_closed_years() {
    let company = Company::unknown();
    company.learn("about.md", "# Larkspur Ltd\n\nCountry: Wales\nWe count things.\n\nTurnover 2025: £3m\nTurnover 2026: £5m (forecast)");
    company
        .learn("p.md", "## Insurance\n\n- Professional indemnity insurance £2m, valid until 31 January 2026");
    company.expect(
        "Company name | filled | Larkspur Ltd
        Country | filled | Wales
        Turnover last year | filled | 2025: £3m
        Turnover 2026 | review
        Do you hold professional indemnity insurance? | gap | No",
    );
}

#[test]
fn reuse_heeds_who_does_what_and_when() {
    let mut company = Company::unknown();
    let rows = [
        "Do you share customer data with subcontractors?,No",
        "Do you vet employees?,Yes",
        "Do you encrypt data?,Yes",
        "Have you ever had a data breach?,No",
    ];
    company.learn("sent.csv", &format!("Date,Question,Answer\n2026-02-01,{}", rows.join("\n2026-02-01,")));
    company.expect(
        "Is customer data shared with subcontractors? | filled | No
        Do subcontractors share customer data with you? | open
        Do you share subcontractor data with customers? | open
        Do employees vet you? | open
        Have you had a data breach in the last 5 years? | gap | 
        Have you ever had a data breach? | filled",
    );
    company.today = "2026-12-01".parse().unwrap();
    company.expect("Have you ever had a data breach? | review \n Do you vet employees? | filled");
}

#[test]
fn long_tables_are_learnt_and_looked_up_without_comparing_every_two_rows() {
    let (company, started) = (Company::unknown(), std::time::Instant::now());
    let table =
        |header: &str, row: fn(usize) -> String| header.to_owned() + &String::from_iter((0..3000).map(row));
    company.learn("facts.csv", &table("No,Field,Value\n", |number| format!(",Phone,{number}\n")));
    company
        .learn("papers.csv", &table("Document,Expires\n", |number| format!("Permit {number},2027-01-01\n")));
    assert_eq!(crate::Knowledge::documents(&company.memory, company.today).unwrap().len(), 3000);
    company.expect("Phone | review \n Attach permit 1234 | filled | ~Permit 1234");
    assert!(started.elapsed().as_secs() < 90);
}
