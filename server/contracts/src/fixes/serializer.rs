//! Which library writes a class to the wire, and so which annotation it would obey.
//!
//! A fix that the library ignores would end the warning and leave the break. So where this cannot tell, none is offered.

use std::{collections::BTreeSet, sync::Arc};

use api_model::{
    Name,
    surface::{Endpoint, Level, Part, ShapeId, Surface},
};
use api_source::lower::is_build_file;
use precedent_base::{Location, RelPath, text::pattern};
use precedent_syntax::{Document, Language};

use crate::{apps::App, world::World};

/// How far up a class's bases are followed.
const MOST_BASES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Serializer {
    Jackson,
    Gson,
    Kotlinx,
    Moshi,
    GoTag,
    SystemText,
    Newtonsoft,
    /// FastAPI writes the model itself, which it does by alias.
    Pydantic {
        /// Requests hold it too, so the old name must also be accepted.
        is_received: bool,
    },
}

impl Serializer {
    /// The one whose annotations a file uses, or that its language has built in.
    pub(super) fn named_in(language: Language, text: &str) -> Option<Self> {
        let signs: &[_] = match language {
            Language::Go => &[("", Self::GoTag)],
            Language::CSharp => {
                &[("JsonProperty(", Self::Newtonsoft), ("JsonPropertyName(", Self::SystemText)]
            }
            _ => &[
                ("@Serializable", Self::Kotlinx),
                ("@JsonClass", Self::Moshi),
                ("@SerializedName", Self::Gson),
                ("@Json", Self::Jackson),
            ],
        };
        signs.iter().find(|(sign, _)| text.contains(sign)).map(|&(_, serializer)| serializer)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Model {
    Pydantic,
    /// Its `Field` takes only some of Pydantic's options.
    SqlModel,
}

/// The provider of a field that has changed.
pub(crate) struct Provider<'p> {
    pub(crate) world: &'p World,
    pub(crate) app: usize,
    /// The field's class, and the labels of the endpoints that return it.
    pub(crate) owner: Name,
    pub(crate) endpoints: &'p BTreeSet<String>,
    /// A file's present text.
    pub(crate) read: &'p dyn Fn(&RelPath) -> Option<Arc<str>>,
}

impl Provider<'_> {
    /// The text of the file that declares the field at `at`, with another name for it on the wire.
    pub(crate) fn with_wire_name(&self, at: &Location, text: &str, names: [&str; 2]) -> Option<String> {
        super::annotate::with_wire_name(
            &at.path,
            text,
            at.range.start,
            names,
            self.serializer(&at.path, text),
        )
    }

    fn serializer(&self, path: &RelPath, text: &str) -> Option<Serializer> {
        match Language::of(path)? {
            Language::Java => return self.java_serializer(),
            Language::Kotlin if text.contains("@Serializable") => return Some(Serializer::Kotlinx),
            Language::Kotlin => return self.java_serializer(),
            Language::Go => return Some(Serializer::GoTag),
            Language::CSharp if self.sources().any(|text| text.contains("AddNewtonsoftJson")) => {
                return Some(Serializer::Newtonsoft);
            }
            Language::CSharp => return Some(Serializer::SystemText),
            Language::Python => {}
            _ => return None,
        }
        let (model, is_received) = (self.model(text)?, self.is_received());
        let is_obeyed = self.endpoints().all(|endpoint| self.is_written_by_fastapi(endpoint));
        (is_obeyed && (model == Model::Pydantic || !is_received))
            .then_some(Serializer::Pydantic { is_received })
    }

    /// Whether the field's class understands all of Pydantic's `Field(...)`. To a dataclass that is only a default.
    pub(super) fn takes_field_options(&self, text: &str) -> bool {
        self.model(text) == Some(Model::Pydantic)
    }

    fn app(&self) -> &App {
        &self.world.apps[self.app]
    }

    fn surface(&self) -> &Surface {
        &self.world.analyses[self.app].surface
    }

    fn endpoints(&self) -> impl Iterator<Item = &Endpoint> {
        self.surface().endpoints.iter().filter(|endpoint| self.endpoints.contains(&endpoint.label()))
    }

    fn sources(&self) -> impl Iterator<Item = Arc<str>> {
        self.app().sources.iter().chain(&self.app().shared_sources).filter_map(self.read)
    }

    fn build_files(&self) -> impl Iterator<Item = Arc<str>> {
        let paths = self.world.snapshot.files.keys();
        paths.filter(|path| is_build_file(path) && path.parent() == self.app().folder).filter_map(self.read)
    }

    fn java_serializer(&self) -> Option<Serializer> {
        let keys =
            ["spring.mvc.converters.preferred-json-mapper", "spring.http.converters.preferred-json-mapper"];
        match self.app().environment.first(&keys).as_deref() {
            Some("gson") => return Some(Serializer::Gson),
            Some("jackson") | None => {}
            Some(_) => return None,
        }
        let (in_build, in_code) =
            (pattern("(?i)json-?b|yasson"), pattern(r"GsonHttpMessageConverter|JsonbHttpMessageConverter"));
        let writes_by_hand =
            |endpoint: &Endpoint| self.handler(endpoint).is_some_and(|(_, own)| own.contains(".toJson("));
        let has_other = self.build_files().any(|text| in_build.is_match(&text))
            || self.endpoints().any(writes_by_hand)
            || self.sources().any(|text| in_code.is_match(&text));
        (!has_other).then_some(Serializer::Jackson)
    }

    /// `None` for any other class, and under Pydantic 1, which passes over the options that it does not know.
    fn model(&self, text: &str) -> Option<Model> {
        let first_version = pattern(
            r#"(?i)\bpydantic(?:\[\w+\])?"?\s*(?:<\s*2|[=~]=\s*1\.|=\s*"[\^~]?1\.|>=?[\d.]+,\s*<\s*2)"#,
        );
        if text.contains("pydantic.v1") || self.build_files().any(|text| first_version.is_match(&text)) {
            return None;
        }
        let mut names = vec![self.owner.to_string()];
        for _ in 0..MOST_BASES {
            if names.iter().any(|name| name == "SQLModel") {
                return Some(Model::SqlModel);
            } else if names.iter().any(|name| name == "BaseModel") {
                return Some(if text.contains("sqlmodel") { Model::SqlModel } else { Model::Pydantic });
            }
            let bases = |name: &String| {
                bases_in(text, name).or_else(|| self.sources().find_map(|other| bases_in(&other, name)))
            };
            names = names.iter().filter_map(bases).flatten().collect();
        }
        None
    }

    /// `model_dump()` and Flask write a field under its own name, whatever its alias.
    fn is_written_by_fastapi(&self, endpoint: &Endpoint) -> bool {
        let Some((file, own)) = self.handler(endpoint) else { return false };
        let is_fastapi = file.contains("fastapi")
            || (!pattern(r"\b(?:flask|django)\b").is_match(&file)
                && self.sources().any(|text| text.contains("fastapi")));
        if !is_fastapi || pattern(r"by_alias\s*=\s*False").is_match(&own) {
            return false;
        }
        let declared = pattern(r"(?:response_model\s*=|->)\s*([\w.]+)").captures(&own);
        let is_declared =
            declared.is_some_and(|found| !matches!(&found[1], "None" | "Any" | "dict" | "Dict"));
        let dump = pattern(r"\.(?:model_dump|model_dump_json|dict)\(|\.__dict__|\b(?:vars|dict)\(\w+\)");
        (is_declared && !own.contains("Response(")) || !self.sources().any(|text| dump.is_match(&text))
    }

    /// The text of the file that handles an endpoint, and of the handler with its decorators.
    fn handler(&self, endpoint: &Endpoint) -> Option<(Arc<str>, String)> {
        let at = self.world.declared_at(self.app, endpoint.place);
        let file = (self.read)(&at.path)?;
        let document = Document::new(Language::of(&at.path), &file);
        let offset = document.lines().offset(&file, at.range.start) as usize;
        let inner = document.tree()?.root_node().descendant_for_byte_range(offset, offset)?;
        let mut around = std::iter::successors(Some(inner), |node| node.parent());
        let own = around.find(|node| matches!(node.kind(), "decorated_definition" | "method_declaration"));
        let own = own.map(|node| file[node.byte_range()].to_owned()).unwrap_or_default();
        Some((file, own))
    }

    fn is_received(&self) -> bool {
        let (surface, mut met) = (self.surface(), BTreeSet::new());
        let mut pending: Vec<ShapeId> =
            surface.endpoints.iter().filter_map(|it| it.root(Part::Body)).collect();
        while let Some(shape) = pending.pop() {
            for field in Level::new(surface, vec![shape]).fields() {
                if field.owner == self.owner {
                    return true;
                } else if met.insert(field.shape) {
                    pending.push(field.shape);
                }
            }
        }
        false
    }
}

/// The last word of each base of a Python class, if this text declares it.
fn bases_in(text: &str, class: &str) -> Option<Vec<String>> {
    let found =
        pattern(&format!(r"\bclass {}\b(?:\[[^\]]*\])?\s*(?:\(([^)]*)\))?\s*:", regex::escape(class)))
            .captures(text)?;
    let bases = found.get(1).map_or("", |bases| bases.as_str()).split(',');
    let name = |base: &str| Some(base.split('[').next()?.trim().rsplit('.').next()?.to_owned());
    Some(bases.filter(|base| !base.contains('=') && !base.trim().is_empty()).filter_map(name).collect())
}
