//! Small Office files and PDFs, in the shapes that real forms have.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SHEET_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

pub(super) fn zipped(parts: &[(String, String)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(super) fn parts_of(bytes: Vec<u8>) -> BTreeMap<String, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let count = archive.len();
    let part = |index| {
        let (mut file, mut text) = (archive.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (file.name().to_owned(), text)
    };
    (0..count).map(part).collect()
}

fn relations(targets: &[(&str, String)]) -> String {
    let relation = |(index, (kind, target))| {
        format!(r#"<Relationship Id="r{index}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let all: String = targets.iter().map(|(kind, target)| (kind, target)).enumerate().map(relation).collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{all}</Relationships>"#
    )
}

/// Each part has its name, its content type and its text. The first is the main one.
fn package(parts: Vec<(String, String, String)>, more: Option<(&str, String)>) -> Vec<u8> {
    let types: String = parts
        .iter()
        .map(|(name, kind, _)| format!(r#"<Override PartName="/{name}" ContentType="{kind}+xml"/>"#))
        .collect();
    let types = format!(
        r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>"#
    );
    let mut all = vec![
        ("[Content_Types].xml".to_owned(), types),
        ("_rels/.rels".to_owned(), relations(&[("officeDocument", parts[0].0.clone())])),
    ];
    all.extend(
        parts
            .into_iter()
            .map(|(name, _, text)| (name, text))
            .chain(more.map(|(name, text)| (name.to_owned(), text))),
    );
    zipped(&all)
}

/// A sheet's name, which starts with `.` if it is hidden; its rows; and the XML that follows them.
///
/// Cells are parted by `|`. `=FORMULA→result` is a formula, `_` an empty cell with a style, `@45000` a date.
pub(super) type Sheet<'a> = (&'a str, &'a [&'a str], &'a str);

pub(super) fn workbook(sheets: &[Sheet<'_>]) -> Vec<u8> {
    let (mut strings, mut parts, mut listed, mut targets) =
        (Vec::new(), Vec::new(), String::new(), Vec::new());
    for (index, (name, rows, rest)) in sheets.iter().enumerate() {
        let rows: String = (1..).zip(*rows).map(|(number, cells)| row(number, cells, &mut strings)).collect();
        let text = format!(r#"<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData>{rest}</worksheet>"#);
        parts.push((format!("xl/worksheets/sheet{index}.xml"), format!("{SHEET_TYPE}.worksheet"), text));
        targets.push(("worksheet", format!("worksheets/sheet{index}.xml")));
        let (name, state) = name.strip_prefix('.').map_or((*name, "visible"), |name| (name, "hidden"));
        listed +=
            &format!(r#"<sheet name="{name}" sheetId="{}" state="{state}" r:id="r{index}"/>"#, index + 1);
    }
    let strings: String = strings.iter().map(|text| format!("<si><t>{text}</t></si>")).collect();
    let styles = r#"<fonts><font/><font><b/></font></fonts><fills><fill/></fills><borders><border/></borders><cellXfs><xf/><xf fontId="1"/><xf numFmtId="14"/></cellXfs>"#;
    for (kind, root, text) in [("sharedStrings", "sst", &*strings), ("styles", "styleSheet", styles)] {
        parts.push((
            format!("xl/{kind}.xml"),
            format!("{SHEET_TYPE}.{kind}"),
            format!(r#"<{root} xmlns="{MAIN}">{text}</{root}>"#),
        ));
        targets.push((kind, format!("{kind}.xml")));
    }
    let main =
        format!(r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#);
    parts.insert(0, ("xl/workbook.xml".to_owned(), format!("{SHEET_TYPE}.sheet.main"), main));
    package(parts, Some(("xl/_rels/workbook.xml.rels", relations(&targets))))
}

fn row(number: u32, cells: &str, strings: &mut Vec<String>) -> String {
    let cell = |(column, text): (char, &str)| {
        let place = format!(r#"r="{column}{number}""#);
        match text.strip_prefix('=').and_then(|formula| formula.split_once('→')) {
            Some((formula, "")) => format!("<c {place}><f>{formula}</f></c>"),
            Some((formula, result)) => format!(r#"<c {place} t="str"><f>{formula}</f><v>{result}</v></c>"#),
            None if text.is_empty() => String::new(),
            None if text == "_" => format!(r#"<c {place} s="1"/>"#),
            None if text.starts_with('@') => format!(r#"<c {place} s="2"><v>{}</v></c>"#, &text[1..]),
            None => {
                strings.push(text.to_owned());
                format!(r#"<c {place} t="s"><v>{}</v></c>"#, strings.len() - 1)
            }
        }
    };
    format!(r#"<row r="{number}">{}</row>"#, ('A'..).zip(cells.split('|')).map(cell).collect::<String>())
}

/// As HECVAT is built: questions that are formulas, a header for each section, some answers that are
/// formulas, and a dropdown that draws on a hidden sheet.
pub(super) fn sectioned_workbook() -> Vec<u8> {
    let dropdown = r#"<mergeCells><mergeCell ref="A1:D1"/><mergeCell ref="A3:B3"/><mergeCell ref="A7:B7"/></mergeCells><extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"><x14:dataValidations count="1" xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"><x14:dataValidation type="list" allowBlank="1"><x14:formula1><xm:f>'Back end'!$B$1:$B$3</xm:f></x14:formula1><xm:sqref>C8:C11</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst>"#;
    let form = [
        "Vendor assessment",
        "Answer every question in column C.",
        "About you||Answer|Additional Information",
        "ORG-01|='Back end'!A1→Company name|_|_",
        "ORG-02|='Back end'!A2→Number of employees||_",
        "ORG-03|Telephone",
        "Security Questions||Answer|Additional Information",
        "SEC-01|='Back end'!A3→Is MFA mandatory for all employees?|_|_",
        "SEC-02|Do you sell customer data?|_",
        "SEC-03|Do you operate a data center?|_",
        "SEC-04|Do you offer escrow?|_",
        "SEC-05|How many of these were answered?|=COUNTA(C8:C11)→0",
    ];
    let back_end = ["Company name|YES", "Number of employees|NO", "Is MFA mandatory for all employees?|N/A"];
    workbook(&[
        ("Read me", &["Thank you for your time.", "Send the workbook back by mail."], ""),
        ("Questions", &form, dropdown),
        (
            "For analysts",
            &["Security||Reason for Question", "SEC-02|Do you sell customer data?|Trust matters."],
            "",
        ),
        (".Back end", &back_end, ""),
    ])
}

/// As the two editions of CAIQ are built: a dropdown and a column for detail; and a tick under a split header.
pub(super) fn control_workbook() -> Vec<u8> {
    let newer = [
        "Control survey",
        "Question ID|Question|Provider Answer|Control Ownership|Provider Implementation Description (Optional)|Control Specification",
        "IAM-01.1|Is MFA mandatory for all employees?|_|_|_|Require a second factor.",
        "DSP-01.1|Do you operate a data center?|_|_|_",
        "End of survey",
        "© The authors of this survey. All rights reserved.",
    ];
    let rules = r#"<sheetProtection sheet="1"/><mergeCells><mergeCell ref="A5:F5"/><mergeCell ref="A6:F6"/></mergeCells><dataValidations><dataValidation type="list" sqref="C3:C4"><formula1>"Yes,No,NA"</formula1></dataValidation></dataValidations>"#;
    let older = [
        "Control survey",
        "Control Domain|Question ID|Assessment Questions|Assessment Answers|||Notes",
        "|||Yes|No|Not Applicable",
        "Data|DSI-01.1|Do you sell customer data?",
        "|DSI-01.2|Is MFA mandatory for all employees?",
    ];
    let merges = r#"<mergeCells><mergeCell ref="D2:F2"/><mergeCell ref="A2:A3"/><mergeCell ref="C2:C3"/><mergeCell ref="A4:A5"/></mergeCells>"#;
    workbook(&[("Newer", &newer, rules), ("Older", &older, merges)])
}

pub(super) fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

pub(super) fn word_document(body: &str) -> Vec<u8> {
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    let kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main";
    let text = format!(r#"<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>"#);
    package(vec![("word/document.xml".to_owned(), kind.to_owned(), text)], None)
}

/// Each page is its lines. An empty line parts paragraphs, and a page of none is as blank as a scan.
pub(super) fn pdf(pages: &[&[&str]], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 595 842] >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    for lines in pages {
        let content: String = lines.iter().map(|line| format!("({line}) Tj 0 -14 Td ")).collect();
        let content = format!("BT /F1 11 Tf 72 770 Td {content}ET");
        let resources = "/Resources << /Font << /F1 3 0 R >> >>";
        objects
            .push(format!("<< /Type /Page /Parent 2 0 R {resources} /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    pdf_of(objects, trailer)
}

/// One page that is a picture, as a scanner writes it.
pub(super) fn scanned_pdf() -> Vec<u8> {
    let stream =
        |keys: &str, data: &str| format!("<< {keys} /Length {} >>\nstream\n{data}\nendstream", data.len());
    let picture =
        "/Type /XObject /Subtype /Image /Width 4 /Height 4 /ColorSpace /DeviceGray /BitsPerComponent 8";
    let objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 595 842] >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /Resources << /XObject << /Im0 5 0 R >> >> /Contents 4 0 R >>"
            .to_owned(),
        stream("", "q 595 0 0 842 0 0 cm /Im0 Do Q"),
        // Grey levels can spell anything, and these would be instructions if they were read as a page.
        stream(picture, "Q cm Tf (a) Tj ]"),
    ];
    pdf_of(objects, "")
}

fn pdf_of(objects: Vec<String>, trailer: &str) -> Vec<u8> {
    let (mut file, mut table, size) = ("%PDF-1.4\n".to_owned(), String::new(), objects.len() + 1);
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end =
        format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF\n", file.len());
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}{end}").into_bytes()
}
