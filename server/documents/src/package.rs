//! The zip file that an XLSX or a DOCX is.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use zip::{CompressionMethod, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

use crate::{Error, xml};

/// Of the parts that are read, together.
const MAX_UNPACKED_BYTES: u64 = 64 << 20;
const MOST_PARTS: usize = 10_000;
/// Both encrypted files and those of Office 2003 start so.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(crate) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    budget: u64,
}

pub(crate) struct Relation {
    pub(crate) id: String,
    /// The last word of its type, such as `styles`.
    pub(crate) kind: String,
    pub(crate) part: String,
}

impl<'a> Package<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.starts_with(COMPOUND_FILE) {
            let name: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
            let is_encrypted = bytes.windows(name.len()).any(|window| window == name);
            return Err(if is_encrypted { Error::Encrypted } else { Error::OldOffice });
        }
        let archive =
            ZipArchive::new(Cursor::new(bytes)).map_err(|_| Error::damaged("it is not a whole zip file"))?;
        if archive.len() > MOST_PARTS {
            return Err(Error::PastLimit(format!("{MOST_PARTS} parts")));
        }
        Ok(Self { archive, budget: MAX_UNPACKED_BYTES })
    }

    pub(crate) fn text(&mut self, part: &str) -> Result<String, Error> {
        let too_large = || Error::PastLimit(format!("{} MiB when unpacked", MAX_UNPACKED_BYTES >> 20));
        let file = self.archive.by_name(part).map_err(|cause| match cause {
            ZipError::FileNotFound => Error::damaged(format!("it has no {part}")),
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Error::Encrypted,
            other => Error::damaged(other),
        })?;
        if file.size() > self.budget {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        file.take(self.budget + 1).read_to_end(&mut bytes).map_err(Error::damaged)?;
        self.budget = self.budget.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        String::from_utf8(bytes).map_err(|_| Error::damaged(format!("{part} is not UTF-8")))
    }

    /// The workbook or the document itself.
    pub(crate) fn main_part(&mut self) -> Result<String, Error> {
        let main = self.relations("")?.into_iter().find(|relation| relation.kind == "officeDocument");
        main.map(|relation| relation.part).ok_or_else(|| Error::damaged("it holds no Office document"))
    }

    pub(crate) fn relations(&mut self, part: &str) -> Result<Vec<Relation>, Error> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
        let list = format!("{folder}_rels/{name}.rels");
        if self.archive.index_for_name(&list).is_none() {
            return Ok(Vec::new());
        }
        let text = self.text(&list)?;
        let relation = |node: roxmltree::Node<'_, '_>| {
            let target = node.attribute("Target")?;
            Some(Relation {
                id: node.attribute("Id")?.to_owned(),
                kind: node.attribute("Type")?.rsplit('/').next()?.to_owned(),
                part: target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned),
            })
        };
        Ok(xml::parse(&text)?.root_element().children().filter_map(relation).collect())
    }

    /// The text of the part of this kind, if there is one.
    pub(crate) fn related(&mut self, relations: &[Relation], kind: &str) -> Result<Option<String>, Error> {
        relations.iter().find(|it| it.kind == kind).map(|relation| self.text(&relation.part)).transpose()
    }

    /// Every other part is copied without being unpacked.
    pub(crate) fn with_parts(mut self, changed: &BTreeMap<String, String>) -> Result<Vec<u8>, Error> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        for index in 0..self.archive.len() {
            let file = self.archive.by_index_raw(index).map_err(Error::damaged)?;
            match changed.get_key_value(file.name()) {
                Some((name, text)) => {
                    writer.start_file(name, options).map_err(Error::damaged)?;
                    writer.write_all(text.as_bytes()).map_err(Error::damaged)?;
                }
                None => writer.raw_copy_file(file).map_err(Error::damaged)?,
            }
        }
        Ok(writer.finish().map_err(Error::damaged)?.into_inner())
    }
}
