//! Questionnaires: read, searched for questions, learnt from, and written back.

use std::io::{Cursor, Write};

use precedent_answers::{Form, Layout, Source};
use precedent_documents::{Block, Document, Format, Slot};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    campaign::{Target, seeds_in},
    fixtures::{control_workbook, parts_of, sectioned_workbook, word_document},
    novelty::observe,
};

const WORDS: &str = "Question|Answer|Yes|No|N/A|?|1.2.3 |(a) |☐ |☒ |____|Q: |A: |Expires|31/12/9999|$1.5m|If so, |# |- |sep=;\n\
    |=?utf-8?B?|A1|XFD1048576|A0|A1:ZZZ99999|C9:A1|$|&amp;|&#0;|_x000D_|<![CDATA[]]>|<!---->|../";

/// A place for an answer in each paragraph and row.
fn slots(document: &Document) -> Vec<Slot> {
    let of_block = |(block, content): (usize, &Block)| match content {
        Block::Text(_) if block % 2 == 0 => vec![Slot::End { block }],
        Block::Text(_) => vec![Slot::Below { block }],
        Block::Table(table) => {
            let cell = |(row, cells): (usize, usize)| Slot::Cell { block, row, column: row % (cells + 1) };
            table.rows.iter().map(|row| row.cells.len()).enumerate().map(cell).collect()
        }
    };
    document.blocks.iter().enumerate().flat_map(of_block).collect()
}

fn has_questions(format: Format, bytes: &[u8]) -> bool {
    let Ok(document) = observe(Document::read(format, bytes)) else { return false };
    Source::read("form", &document, None).ok();
    let answers: Vec<_> = slots(&document).into_iter().map(|slot| (slot, "Yes, <\"é\">\n|".into())).collect();
    if let Ok(copy) = document.patched(bytes, &answers) {
        Document::read(format, &copy).expect("the filled copy can be read");
    }
    observe(Form::of(&document, &Layout::default()).ok()).is_some()
}

#[test]
fn plain_forms() {
    fn parse(bytes: &[u8]) -> bool {
        let formats = [Format::Markdown, Format::Text, Format::Csv, Format::Mail];
        formats.map(|format| has_questions(format, bytes)).contains(&true)
    }
    Target { name: "plain-forms", seeds: seeds_in("seeds/forms"), words: WORDS, runs: 60, parse }.run();
}

/// A line for each part, with its name first. Damage to the archive itself would only fail its checksums.
fn unpacked(archive: Vec<u8>) -> Vec<u8> {
    let parts = parts_of(archive).into_iter().filter(|(name, _)| !name.starts_with('['));
    parts.flat_map(|(name, xml)| format!("{name} {}\n", xml.replace('\n', "")).into_bytes()).collect()
}

fn packed(lines: &str) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, xml) in lines.lines().filter_map(|line| line.split_once(' ')) {
        if writer.start_file(name, options).is_ok() {
            writer.write_all(xml.as_bytes()).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn office_forms() {
    fn parse(bytes: &[u8]) -> bool {
        let lines = String::from_utf8_lossy(bytes);
        has_questions(if lines.contains("word/") { Format::Docx } else { Format::Xlsx }, &packed(&lines))
    }
    let archives = [sectioned_workbook(), control_workbook(), word_document(include_str!("seeds/body.xml"))];
    Target { name: "office-forms", seeds: archives.map(unpacked).into(), words: WORDS, runs: 100, parse }
        .run();
}
