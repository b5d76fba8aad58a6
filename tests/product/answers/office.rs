//! Workbooks, Word files and PDFs: read, written back, and refused.

use std::{fs, process::Command};

use serde_json::json;

use super::{
    assert_holds, assert_refused, company, each,
    fixtures::{
        control_workbook, paragraph, parts_of, pdf, scanned_pdf, sectioned_workbook, word_document, workbook,
        zipped,
    },
};
use crate::support::{Sandbox, has_tool};

fn inline(place: &str, text: &str) -> String {
    format!(r#"{place} t="inlineStr"><is><t xml:space="preserve">{text}</t>"#)
}

#[test]
fn a_sectioned_workbook_is_patched_in_its_answer_cells_alone() {
    let sandbox = company();
    sandbox.write("form.xlsx", sectioned_workbook());
    let filled = sandbox.json(&["answers", "fill", "form.xlsx", "--out", "copy.xlsx"]);
    assert_eq!(each(&filled, "id"), ["ORG-01", "ORG-02", "ORG-03", "SEC-01", "SEC-02", "SEC-03", "SEC-04"]);
    assert_eq!(
        filled["out"]["blank"],
        json!([{"id": "SEC-04", "question": "Do you offer escrow?", "why": "a gap"}])
    );
    assert_eq!(fs::read(sandbox.path("form.xlsx")).unwrap(), sectioned_workbook());

    let (before, after) =
        (parts_of(sectioned_workbook()), parts_of(fs::read(sandbox.path("copy.xlsx")).unwrap()));
    let changed: Vec<_> = before.keys().filter(|name| before[*name] != after[*name]).collect();
    assert_eq!(changed, ["xl/workbook.xml", "xl/worksheets/sheet1.xml"]);
    assert_holds(&after["xl/workbook.xml"], &[r#"</sheets><calcPr fullCalcOnLoad="1"/>"#]);
    assert_holds(
        &after["xl/worksheets/sheet1.xml"],
        &[
            &inline(r#"<c r="C4" s="1""#, "Harrow Lane Software Ltd"),
            r#"<c r="C5"><v>46</v></c><c r="D5" s="1"/>"#,
            &inline(r#"<c r="C6""#, "+44 113 496 0100"),
            &inline(r#"<c r="C8" s="1""#, "YES"),
            &inline(r#"<c r="D8" s="1""#, "with hardware keys &amp; codes."),
            &inline(r#"<c r="C10" s="1""#, "N/A"),
            r#"<c r="C11" s="1"/>"#,
            "<f>COUNTA(C8:C11)</f>",
        ],
    );
}

#[test]
fn dropdowns_get_their_own_words_and_tick_columns_a_tick() {
    let sandbox = company();
    sandbox.write("form.xlsx", control_workbook());
    let filled = sandbox.json(&["answers", "fill", "form.xlsx", "--out", "copy.xlsx"]);
    assert_eq!(each(&filled, "id"), ["IAM-01.1", "DSP-01.1", "DSI-01.1", "DSI-01.2"]);
    let after = parts_of(fs::read(sandbox.path("copy.xlsx")).unwrap());
    let detail = "with hardware keys &amp; codes.";
    let newer =
        [inline(r#""C3" s="1""#, "Yes"), inline(r#""E3" s="1""#, detail), inline(r#""C4" s="1""#, "NA")];
    assert_holds(&after["xl/worksheets/sheet0.xml"], &newer.each_ref().map(String::as_str));
    let older = [inline(r#""E4""#, "X"), inline(r#""D5""#, "X"), inline(r#""G5""#, detail)];
    assert_holds(&after["xl/worksheets/sheet1.xml"], &older.each_ref().map(String::as_str));

    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.xlsx", "--sheet", "older"]), "id").len(), 2);
    assert_refused(&sandbox, &["fill", "form.xlsx", "--sheet", "Old"], "Its sheets are: Newer and Older");

    // The copy is a form that was filled in before.
    let other = Sandbox::new();
    other.write("sent.xlsx", fs::read(sandbox.path("copy.xlsx")).unwrap());
    other.write("next.md", "- Do you sell customer data?\n- Do you require MFA for all staff?\n");
    other.json(&["answers", "learn", "sent.xlsx"]);
    assert_eq!(
        each(&other.json(&["answers", "fill", "next.md"]), "answer"),
        ["No", "Yes. with hardware keys & codes."]
    );
}

#[test]
fn a_filled_workbook_opens_in_libreoffice_with_its_dropdowns_and_formulas() {
    if !has_tool("soffice") {
        return;
    }
    let sandbox = company();
    sandbox.write("form.xlsx", sectioned_workbook());
    sandbox.json(&["answers", "fill", "form.xlsx"]);
    sandbox.json(&["answers", "review", "form.review.md", "--edit", "ORG-01", "=1+1", "--out", "copy.xlsx"]);
    let profile = format!("-env:UserInstallation={}", crate::support::uri(&sandbox.scratch.join("office")));
    let mut convert = Command::new("soffice");
    convert.args([&profile, "--headless", "--convert-to", "fods", "copy.xlsx"]).current_dir(sandbox.path(""));
    assert!(convert.output().unwrap().status.success());
    let opened = sandbox.read("copy.fods");
    assert_holds(
        &opened,
        &[
            "cell-content-is-in-list([$&apos;Back end&apos;.$B$1:.$B$3])",
            r#"table:content-validation-name="val1" office:value-type="string""#,
            "<text:p>YES</text:p>",
            "<text:p>=1+1</text:p>",
            r#"table:formula="of:=COUNTA([.C8:.C11])""#,
        ],
    );
    assert_eq!(opened.matches("table:formula=").count(), 4);
}

#[test]
fn a_word_form_is_answered_in_its_cells_and_after_its_questions() {
    let row = |question, answer: &str| {
        format!("<w:tr><w:tc>{}</w:tc><w:tc>{answer}</w:tc></w:tr>", paragraph(question))
    };
    let dropdown = format!(
        r#"<w:sdt><w:sdtPr><w:showingPlcHdr/><w:dropDownList><w:listItem w:displayText="YES"/><w:listItem w:displayText="NO"/></w:dropDownList></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>"#,
        paragraph("Choose an item.")
    );
    let rows = [
        row("Question", &paragraph("Response")),
        row("Company name", "<w:p><w:pPr><w:rPr><w:i/></w:rPr></w:pPr></w:p>"),
        row("Do you sell customer data?", &dropdown),
        row("Is MFA mandatory for all staff?", &paragraph("☐ Yes ☐ No")),
    ];
    let prose = [paragraph("Telephone: ______"), paragraph("How many employees do you have?")];
    let sandbox = company();
    sandbox.write("form.docx", word_document(&format!("<w:tbl>{}</w:tbl>{}", rows.concat(), prose.concat())));
    let filled = sandbox.json(&["answers", "fill", "form.docx", "--out", "copy.docx"]);
    assert_eq!(each(&filled, "status"), ["filled"; 5]);
    let text = &parts_of(fs::read(sandbox.path("copy.docx")).unwrap())["word/document.xml"]
        .replace(r#" xml:space="preserve""#, "");
    assert_holds(
        text,
        &[
            "</w:pPr><w:r><w:rPr><w:i/></w:rPr><w:t>Harrow Lane Software Ltd</w:t></w:r></w:p>",
            &format!("</w:dropDownList></w:sdtPr><w:sdtContent>{}", paragraph("NO")),
            "<w:sdtPr><w:dropDownList>",
            "☒ Yes ☐ No",
            "<w:t>Telephone:</w:t></w:r><w:r><w:t> +44 113 496 0100</w:t>",
            &format!("{}{}", prose[1], paragraph("Answer: 46")),
        ],
    );
}

#[test]
fn a_pdf_gives_the_questions_of_its_markdown_twin_and_gets_a_side_file() {
    let first = [
        "Supplier survey, page 1",
        "",
        "Please answer each question.",
        "",
        "Do you sell",
        "customer data?",
        "",
        "Do you have a plan for keeping",
    ];
    let second = ["Supplier survey, page 2", "", "", "the lights on", "", "How many employees do you have?"];
    let sandbox = company();
    sandbox.write("survey.pdf", pdf(&[&first, &second], ""));
    sandbox.write("survey.md", "- Do you sell customer data?\n- Do you have a plan for keeping\n  the lights on\n- How many employees do you have?\n");
    let filled = sandbox.json(&["answers", "fill", "survey.pdf", "--out", "copy.pdf"]);
    let twin = sandbox.json(&["answers", "fill", "survey.md"]);
    assert_eq!(each(&filled, "question"), each(&twin, "question"));
    assert_eq!([&filled["review_file"], &twin["review_file"]], ["survey.review.md", "survey.md.review.md"]);
    assert_holds(&sandbox.read("copy.answers.md"), &["## 3. How many employees do you have?\n\n46\n"]);
}

#[test]
fn a_folder_becomes_an_inventory() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "papers/iso-9001-certificate.pdf",
        pdf(&[&["This certificate is valid until 15 March 2026."]], ""),
    );
    sandbox.write("papers/trade_licence.pdf", scanned_pdf());
    sandbox.write("papers/Backup policy.docx", word_document(&paragraph("Backups are tested each month.")));
    sandbox.write("papers/list.xlsx", workbook(&[("List", &["Document|Expiry", "Fire permit|@46023"], "")]));
    sandbox.write("papers/broken.docx", "no zip");
    let learnt = sandbox.run(&["answers", "learn", "papers", "--inventory", "inventory.csv"]).stdout;
    assert_holds(
        &learnt,
        &[
            "Trade licence is on file (papers/trade_licence.pdf, contents unread)",
            "warning: Iso 9001 certificate expires on 2026-03-15, in 13 days",
            "warning: Fire permit expired on 2026-01-01",
            "note: papers/broken.docx was passed over: it is damaged",
        ],
    );
    assert_holds(&sandbox.read("inventory.csv"), &["Backup policy,yes,,papers/Backup policy.docx,"]);
    sandbox.write(
        "form.md",
        "- Do you hold a trade licence?\n- Do you hold a fire permit?\n- Are backups tested?\n",
    );
    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.md"]), "status"), ["filled", "gap", "review"]);
    fs::remove_file(sandbox.path("papers/trade_licence.pdf")).unwrap();
    sandbox.json(&["answers", "learn", "papers"]);
    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.md"]), "status")[0], "gap");
}

/// The start of a file in Office's older container, which holds a stream of this name.
fn compound(stream: &str) -> Vec<u8> {
    [b"\xd0\xcf\x11\xe0".to_vec(), stream.encode_utf16().flat_map(u16::to_le_bytes).collect()].concat()
}

#[test]
fn an_encrypted_file_is_refused_by_name_and_passed_over_in_a_folder() {
    let key = "ab".repeat(32);
    let locked =
        format!("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>");
    let mail = "From: a@example.invalid\nSubject: Policy\nContent-Type: application/pkcs7-mime\n\nMIAGCSqG\n";
    let files = [
        ("papers/locked.xlsx", compound("EncryptedPackage")),
        ("papers/locked.docx", compound("EncryptedPackage")),
        ("papers/locked.pdf", pdf(&[&["Do you?"]], &locked)),
        ("papers/locked.eml", mail.into()),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("papers/profile.md", "- Employees: 46\n");
    for (name, bytes) in &files {
        sandbox.write(name, bytes);
        assert_refused(&sandbox, &["fill", name], "it is encrypted");
        assert_refused(&sandbox, &["learn", "papers/profile.md", name], "it is encrypted");
    }
    assert_eq!(sandbox.json(&["memory", "list"])["total"], 0);
    let learnt = sandbox.run(&["answers", "learn", "papers"]).stdout;
    for (name, _) in files {
        assert_holds(&learnt, &["Learnt from 1 file", &format!("{name} was passed over: it is encrypted")]);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let nested = format!("{}{}", "<w:sdt>".repeat(5000), "</w:sdt>".repeat(5000));
    let sandbox = company();
    for (name, bytes, cause) in [
        ("cut.xlsx", sectioned_workbook()[..900].to_vec(), "not a whole zip file"),
        ("old.docx", compound("WordDocument"), "old binary Office format"),
        ("word.xlsx", word_document(""), "holds no workbook"),
        ("deep.docx", word_document(&nested), "200 levels"),
        ("swollen.docx", zipped(&[("_rels/.rels".to_owned(), " ".repeat(65 << 20))]), "64 MiB when unpacked"),
        ("raw.xlsx", workbook(&[("A", &["Question|Answer", "=Z1→"], "")]), "no saved results"),
        ("cut.pdf", b"%PDF-1.4\nnothing".to_vec(), "damaged"),
        ("scan.pdf", scanned_pdf(), "has no text"),
        ("huge.pdf", vec![0; 33 << 20], "limit of 32 MiB"),
        ("open.csv", b"Question,Answer\n\"Who?,\nWhy?,\n".to_vec(), "opened on line 2"),
        ("prose.md", b"Nothing is asked here.".to_vec(), "no questions were found"),
        ("sheet.ods", b"x".to_vec(), "save it as .xlsx"),
    ] {
        sandbox.write(name, bytes);
        assert_refused(&sandbox, &["fill", name], cause);
    }
    assert!(sandbox.files().iter().all(|file| !file.contains("review")));
}
