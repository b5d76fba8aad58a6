//! Reading users' documents, and saving a file whole or not at all.

use std::{
    env, fs,
    io::{Read, Write},
    path::Path,
    process::{self, Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context as _, anyhow, bail, ensure};
use precedent_documents::{Document, Error, Format, MAX_FILE_BYTES, pdf};
use precedent_project::bytes_up_to;

/// The hidden command of this program that prints [`pdf_pages`].
pub const PDF_COMMAND: &str = "pdf-pages";
const PDF_TIME_LIMIT: Duration = Duration::from_secs(30);

fn bytes_of(file: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = bytes_up_to(file, MAX_FILE_BYTES)?;
    ensure!(!bytes.is_empty(), "it is empty");
    Ok(bytes)
}

/// The document, and the bytes that it was read from.
pub(super) fn read(file: &Path) -> anyhow::Result<(Document, Vec<u8>)> {
    let Some(format) = Format::of(file) else {
        file.metadata()?;
        match file.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some("xls" | "xlsb" | "ods" | "numbers") => bail!("save it as .xlsx first"),
            Some("doc" | "odt" | "rtf" | "pages") => bail!("save it as .docx first"),
            Some("msg") => bail!("save it as .eml first"),
            _ => bail!("only .md, .txt, .csv, .tsv, .xlsx, .docx, .pdf and .eml files are read"),
        }
    };
    let bytes = bytes_of(file)?;
    let document = if format == Format::Pdf { read_pdf(file)? } else { Document::read(format, &bytes)? };
    Ok((document, bytes))
}

/// The work of the child process, as JSON.
pub fn pdf_pages(file: &Path) -> String {
    let pages = bytes_of(file).and_then(|bytes| Ok(pdf::pages(&bytes)?));
    serde_json::json!(pages.map_err(|cause| cause.to_string())).to_string()
}

/// In a child process, which a bad file can crash or stall at no cost to this one.
fn read_pdf(file: &Path) -> anyhow::Result<Document> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["answers", PDF_COMMAND, "--"]).arg(file);
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.context("cannot start the PDF reader")?;
    let (mut output, (sender, receiver)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
    thread::spawn(move || {
        let mut json = Vec::new();
        sender.send(output.read_to_end(&mut json).map(|_| json)).ok();
    });
    let json = receiver.recv_timeout(PDF_TIME_LIMIT);
    child.kill().ok();
    child.wait()?;
    let json =
        json.map_err(|_| Error::PastLimit(format!("{} s for reading a PDF", PDF_TIME_LIMIT.as_secs())))??;
    let pages: Result<_, String> = serde_json::from_slice(&json)
        .map_err(|_| Error::Damaged("its text cannot be extracted. Print it to a new PDF".to_owned()))?;
    pages.map(pdf::document).map_err(|message| anyhow!(message))
}

/// Unlike `edit::write_whole`, it replaces a link of that name, which a repository could point anywhere.
pub(super) fn save(file: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let partial = file.with_file_name(format!(".{name}.{}.part", process::id()));
    // A repository could hold a link of that name.
    fs::remove_file(&partial).ok();
    let written = fs::File::create_new(&partial).and_then(|mut new| new.write_all(bytes));
    let saved = written.and_then(|()| fs::rename(&partial, file));
    if saved.is_err() {
        fs::remove_file(&partial).ok();
    }
    saved.with_context(|| format!("cannot write {}", file.display()))
}
