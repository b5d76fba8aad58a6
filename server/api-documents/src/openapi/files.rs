//! Reads a document that a person named, from the disk or from a revision, with the files that it refers to.

use std::path::{Path, PathBuf};

use api_model::{
    Name, NameSet,
    places::{Places, Spot},
    surface::Endpoint,
    surface::{PlaceId, Surface},
    url::{endpoint_key, mounted},
};
use indexmap::IndexMap;
use precedent_base::{LineIndex, Location, RelPath};
use precedent_formats::{Node, parse_json, parse_yaml};
use precedent_project::{
    MAX_DOCUMENT_BYTES, Repository, Unreadable, decode_up_to, read_up_to, relative_path,
};
use serde::Serialize;

use super::{Gap, Loader, is_api, referenced_files};
use crate::Error;

const MAX_FILES: usize = 10_000;

pub struct SpecFile {
    pub surface: Surface,
    places: Places,
    pub gaps: Vec<Gap>,
    source: Source,
    /// The main file comes first.
    lines: IndexMap<RelPath, LineIndex>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line {
    pub path: String,
    pub line: u32,
}

impl From<Location> for Line {
    fn from(at: Location) -> Self {
        Self { line: at.line(), path: at.path.to_string() }
    }
}

struct Source {
    /// No reference leads out of this: the git checkout around the file, or else its drive.
    top: PathBuf,
    /// Where the command was typed.
    folder: PathBuf,
    /// The name that was typed, and its commit.
    revision: Option<(String, Repository, String)>,
}

fn refusal(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::BadInput(format!("cannot compare {name}: {cause}"))
}

impl Source {
    /// `other` is the file that a bare revision is a revision of.
    fn of(name: &str, other: Option<&str>, folder: &Path) -> Result<(Self, RelPath), Error> {
        let folder = dunce::canonicalize(folder).map_err(|cause| refusal(name, cause))?;
        let within = |top: &Path, file: &Path| RelPath::default().join(relative_path(top, file).as_str());
        if let Ok(file) = dunce::canonicalize(folder.join(name)) {
            let top = Repository::top_above(&file).or(file.ancestors().last()).unwrap_or(&file).to_owned();
            let path = within(&top, &file);
            return Ok((Self { top, folder, revision: None }, path));
        }
        let looks_like_file = [".yaml", ".yml", ".json"].iter().any(|end| name.ends_with(end));
        let bare =
            other.filter(|_| !looks_like_file).map(|other| (name, other.rsplit(':').next().unwrap_or(other)));
        let (Some((revision, file)), Some(top)) =
            (name.split_once(':').or(bare), Repository::top_above(&folder))
        else {
            return Err(refusal(name, "there is no such file"));
        };
        let repository = Repository::at(top);
        let commit = repository.resolve(revision)?;
        // Git counts from the top of the checkout, and people from where they are.
        let nearby = within(top, &folder).join(file);
        let path =
            if repository.file(&commit, &nearby)?.is_ok() { nearby } else { RelPath::default().join(file) };
        Ok((
            Self { top: top.to_owned(), folder, revision: Some((revision.to_owned(), repository, commit)) },
            path,
        ))
    }

    fn shown(&self, path: &RelPath) -> String {
        let file = self.top.join(path.as_str());
        let nearby = relative_path(&self.folder, &file);
        match &self.revision {
            Some((name, ..)) => format!("{name}:{path}"),
            None if nearby.as_str().starts_with("../../") => file.display().to_string(),
            None => nearby.to_string(),
        }
    }

    fn parse(&self, path: &RelPath) -> Result<Result<(Node, LineIndex), Unreadable>, Error> {
        let bytes = match &self.revision {
            Some((_, repository, commit)) => repository.file(commit, path)?,
            None => match dunce::canonicalize(self.top.join(path.as_str())) {
                Ok(file) if file.starts_with(&self.top) => read_up_to(&file, MAX_DOCUMENT_BYTES),
                Ok(_) => Err(Unreadable::Io("it is a link out of the repository".to_owned())),
                Err(cause) => Err(Unreadable::Io(cause.to_string())),
            },
        };
        let text = match bytes.and_then(|bytes| decode_up_to(&bytes, MAX_DOCUMENT_BYTES)) {
            Ok(decoded) => decoded.text,
            Err(cause) => return Ok(Err(cause)),
        };
        let as_yaml = || parse_yaml(&text).map(|documents| documents.into_iter().next());
        let is_json = text.trim_start().starts_with('{');
        let parsed =
            if is_json { parse_json(&text).or_else(|error| as_yaml().map_err(|_| error)) } else { as_yaml() };
        let lines = LineIndex::new(&text);
        match parsed {
            Ok(Some(node)) => Ok(Ok((node, lines))),
            Ok(None) => Ok(Err(Unreadable::Io("it is empty".to_owned()))),
            Err(error) => Err(refusal(
                &format!("{}:{}", self.shown(path), lines.position(error.offset).line + 1),
                format!("it cannot be parsed: {error}"),
            )),
        }
    }
}

fn full_path(endpoint: &Endpoint) -> String {
    let base = endpoint.terms.as_ref().and_then(|terms| terms.bases.first());
    mounted(base.map_or("", Name::as_str), &endpoint.path)
}

impl SpecFile {
    pub fn read(name: &str, other: Option<&str>, folder: &Path) -> Result<Self, Error> {
        let (source, main) = Source::of(name, other, folder)?;
        let (document, main_lines) = source.parse(&main)?.map_err(|cause| refusal(name, cause))?;
        if !is_api(&document) && ["openapi", "swagger"].iter().all(|key| document.get(key).is_none()) {
            return Err(refusal(
                name,
                "it is not an OpenAPI document, since it has no `openapi`, `swagger` or `paths`",
            ));
        }
        let mut wanted: indexmap::IndexSet<RelPath> =
            [main.clone()].into_iter().chain(referenced_files(&main, &document)).collect();
        let (mut nodes, mut lines) = (vec![document], IndexMap::from([(main.clone(), main_lines)]));
        for next in 1.. {
            let Some(path) = wanted.get_index(next).cloned() else { break };
            if next == MAX_FILES {
                return Err(refusal(name, format!("it refers to more than {MAX_FILES} files")));
            }
            if matches!(path.extension(), "yaml" | "yml" | "json")
                && let Ok((node, index)) = source.parse(&path)?
            {
                wanted.extend(referenced_files(&path, &node));
                nodes.push(node);
                lines.insert(path, index);
            }
        }
        let (mut surface, mut places, documents) =
            (Surface::default(), Places::default(), Vec::from_iter(lines.keys().zip(&nodes)));
        let mut loader = Loader::new(&documents, &mut surface, &mut places);
        loader.add_document(&main, None);
        let gaps = loader.gaps;
        Ok(Self { surface, places, gaps, source, lines })
    }

    /// Puts the path of each endpoint's first server before its own.
    pub fn mount(&mut self) {
        for endpoint in &mut self.surface.endpoints {
            endpoint.path = full_path(endpoint).into();
            endpoint.key = endpoint_key(&endpoint.method, &endpoint.path);
            endpoint.terms.iter_mut().for_each(|terms| terms.bases.clear());
        }
    }

    /// The keys of its endpoints as they are written, and as they would be once mounted.
    pub fn keys(&self) -> [NameSet; 2] {
        let all = || self.surface.endpoints.iter();
        [all().map(|it| it.key).collect(), all().map(|it| endpoint_key(&it.method, &full_path(it))).collect()]
    }

    pub fn locate(&self, place: Option<PlaceId>) -> Line {
        let place = place.map(|place| self.places.get(place));
        let Some(path) = place.map(|place| &place.path).or(self.lines.keys().next()) else {
            return Line::default();
        };
        let line = match place.map(|place| place.spot) {
            Some(Spot::Span(span)) => self.lines[path].position(span.start).line,
            _ => 0,
        };
        Line { path: self.source.shown(path), line: line + 1 }
    }

    pub fn notes(&self) -> Vec<String> {
        let note = |(place, cause): &Gap| {
            let Line { path, line } = self.locate(Some(*place));
            format!("{path}:{line}: {cause}")
        };
        self.gaps.iter().map(note).collect()
    }
}
