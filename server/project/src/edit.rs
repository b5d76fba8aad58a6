//! Writing files: the user's, on their request, and Precedent's own.

use std::{fs, io, io::Write, path::Path};

pub use toml_edit;
use toml_edit::DocumentMut;

use crate::{decode, read_bytes};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Makes an empty file and its folders, where they are missing, for their owner alone. Later writes keep that mode.
pub fn create_private(path: &Path) -> io::Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let mut file = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    // Closing a file that exists would drop the locks that this process holds on it.
    match file.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => Err(cause),
        _ => Ok(()),
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// The file holds the old text or the new, whatever happens meanwhile. A link stays a link.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    if let Ok(metadata) = path.metadata() {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}

/// A file's text as `change` leaves it, with its byte order mark. One that is not UTF-8 is refused.
pub fn changed(path: &Path, change: impl FnOnce(&str) -> String) -> io::Result<String> {
    let text = fs::read_to_string(path)?;
    let plain = text.trim_start_matches(BYTE_ORDER_MARK);
    Ok(format!("{}{}", &text[..text.len() - plain.len()], change(plain)))
}

/// Keeps the file's comments, layout, line endings and byte order mark. A missing file is made.
pub fn edit_toml<T>(path: &Path, edit: impl FnOnce(&mut DocumentMut) -> io::Result<T>) -> io::Result<T> {
    let bytes = if path.exists() { read_bytes(path).map_err(io::Error::other)? } else { Vec::new() };
    let old = decode(&bytes).map_err(io::Error::other)?.intact().map_err(io::Error::other)?;
    let mut document: DocumentMut = old.parse().map_err(io::Error::other)?;
    let outcome = edit(&mut document)?;
    let new = document.to_string().replace("\r\n", "\n");
    if new != old.replace("\r\n", "\n") {
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        write_whole(
            path,
            &(mark.to_owned() + &new.replace('\n', if old.contains("\r\n") { "\r\n" } else { "\n" })),
        )?;
    }
    Ok(outcome)
}

/// The list of tables `[[section.name]]`, however the file spells it so far.
pub fn tables_in<'d>(
    document: &'d mut DocumentMut,
    section: &str,
    name: &str,
) -> io::Result<&'d mut toml_edit::ArrayOfTables> {
    let mut implicit = toml_edit::Table::new();
    implicit.set_implicit(true);
    let holder = document.entry(section).or_insert(implicit.into());
    *holder = std::mem::take(holder).into_table().map_or_else(|other| other, Into::into);
    let wrong = || io::Error::other(format!("`{section}.{name}` is not a list of tables"));
    let list = holder.as_table_mut().ok_or_else(wrong)?.entry(name).or_insert(toml_edit::array());
    if list.as_array().is_some_and(toml_edit::Array::is_empty) {
        *list = toml_edit::array();
    }
    *list = std::mem::take(list).into_array_of_tables().map_or_else(|other| other, Into::into);
    list.as_array_of_tables_mut().ok_or_else(wrong)
}

/// A new file is for its owner alone.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)?.write_all(text.as_bytes())
}
