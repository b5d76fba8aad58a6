//! The mapper with which an application answers: its library, and what its settings and its beans change.

use api_flow::Machine;
use api_model::Name;
use api_source::{
    program::Program,
    summary::{Call, Expr},
    version::Version,
};
use rustc_hash::FxHashMap;

use super::{naming::Naming, set_up::SetUp};
use crate::common::{
    annotated::SPRING_BOOT,
    beans::{Access, class_names},
};

const JACKSON: &[&str] = &["jackson-bom", "jackson-databind"];
#[rustfmt::skip]
const PREFERRED: &[&str] = &[
    "spring.mvc.converters.preferred-json-mapper", "spring.http.converters.preferred-json-mapper",
];
#[rustfmt::skip]
const NAMINGS: &[&str] = &["spring.jackson.property-naming-strategy", "quarkus.jackson.property-naming-strategy"];
/// The settings under which a feature's name may stand.
#[rustfmt::skip]
const FEATURE_GROUPS: &[&str] = &[
    "spring.jackson.serialization", "spring.jackson.mapper", "spring.jackson.generator", "spring.jackson.json.write",
    "spring.jackson.datatype.enum", "spring.jackson.datatype.datetime", "quarkus.jackson",
];

pub(super) const DATES_AS_NUMBERS: &str = "WRITE_DATES_AS_TIMESTAMPS";
pub(super) const ENUMS_AS_NUMBERS: &str = "WRITE_ENUMS_USING_INDEX";
pub(super) const ENUMS_BY_TO_STRING: &str = "WRITE_ENUMS_USING_TO_STRING";
pub(super) const ENUMS_READ_BY_TO_STRING: &str = "READ_ENUMS_USING_TO_STRING";
pub(super) const ENUMS_IN_LOWER_CASE: &str = "WRITE_ENUMS_TO_LOWERCASE";
pub(super) const ENUMS_IN_ANY_CASE: &str = "ACCEPT_CASE_INSENSITIVE_ENUMS";
pub(super) const NUMBERS_AS_STRINGS: &str = "WRITE_NUMBERS_AS_STRINGS";
pub(super) const STANDARD_NAMES: &str = "USE_STD_BEAN_NAMING";
pub(super) const IN_EVERY_VIEW: &str = "DEFAULT_VIEW_INCLUSION";
pub(super) const WRAPS_ROOT: &str = "WRAP_ROOT_VALUE";
#[rustfmt::skip]
const FEATURES: &[&str] = &[
    DATES_AS_NUMBERS, ENUMS_AS_NUMBERS, ENUMS_BY_TO_STRING, ENUMS_READ_BY_TO_STRING, ENUMS_IN_LOWER_CASE,
    ENUMS_IN_ANY_CASE, NUMBERS_AS_STRINGS, STANDARD_NAMES, IN_EVERY_VIEW, WRAPS_ROOT,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Library {
    #[default]
    Jackson2,
    Jackson3,
    Gson,
    /// JSON-B or Fastjson. Jackson's names are the best guess, and no shape is closed.
    Other,
}

/// The least access at which each kind of member is found unasked. `None` finds none.
#[derive(Clone, Copy)]
pub(super) struct Visibility {
    pub(super) field: Option<Access>,
    pub(super) getter: Option<Access>,
    pub(super) is_getter: Option<Access>,
    pub(super) setter: Option<Access>,
}

#[derive(Default)]
pub(super) struct Mapper {
    pub(super) library: Library,
    /// Jackson's, where it is older than 2.18.
    pub(super) old_version: Option<Version>,
    pub(super) naming: Naming,
    pub(super) visibility: Visibility,
    /// Gson writes only what has `@Expose`.
    pub(super) needs_expose: bool,
    /// The types that have a serializer or a mix-in, each with that class's name.
    pub(super) serializers: FxHashMap<Name, Name>,
    features: Vec<&'static str>,
}

impl Default for Visibility {
    fn default() -> Self {
        let public = Some(Access::Public);
        Self { field: public, getter: public, is_getter: public, setter: Some(Access::Private) }
    }
}

impl Visibility {
    /// Takes the constants of `PropertyAccessor` and of `JsonAutoDetect.Visibility`.
    pub(super) fn set(&mut self, accessor: &str, level: &str) {
        let level = match level {
            "ANY" => Some(Access::Private),
            "NON_PRIVATE" => Some(Access::Package),
            "PROTECTED_AND_PUBLIC" => Some(Access::Protected),
            "PUBLIC_ONLY" => Some(Access::Public),
            "NONE" => None,
            _ => return,
        };
        let Self { field, getter, is_getter, setter } = self;
        for (name, held) in
            [("FIELD", field), ("GETTER", getter), ("IS_GETTER", is_getter), ("SETTER", setter)]
        {
            if accessor == name || accessor == "ALL" {
                *held = level;
            }
        }
    }
}

impl Mapper {
    pub(super) fn of(machine: &mut Machine<'_>) -> Self {
        let (program, set_up) = (machine.program, SetUp::of(machine.program));
        let mut mapper =
            Self { library: library(program, &set_up), old_version: old_version(program), ..Self::default() };
        let as_before = program.environment.first(&["spring.jackson.use-jackson2-defaults"]);
        if mapper.library == Library::Jackson3 && as_before.as_deref() != Some("true") {
            mapper.features.extend([ENUMS_BY_TO_STRING, ENUMS_READ_BY_TO_STRING]);
        }
        // Spring Boot sets up only the mapper that it builds itself.
        if !set_up.is_from_scratch {
            mapper.read_settings(program);
        } else if mapper.library == Library::Jackson2 {
            mapper.features.extend([DATES_AS_NUMBERS, IN_EVERY_VIEW]);
        }
        set_up.calls.iter().for_each(|call| mapper.read_call(call));
        mapper.serializers.extend(set_up.components);
        mapper
    }

    pub(super) fn has(&self, feature: &str) -> bool {
        self.features.contains(&feature)
    }

    fn switch(&mut self, name: &str, is_on: bool) {
        self.features.retain(|held| *held != name);
        self.features.extend(FEATURES.iter().filter(|known| is_on && **known == name));
    }

    fn read_settings(&mut self, program: &Program<'_>) {
        let setting = |key: &str| program.environment.first(&[key]);
        let keys = if self.library == Library::Gson { &["spring.gson.field-naming-policy"] } else { NAMINGS };
        self.naming = Naming::named(&program.environment.first(keys).unwrap_or_default());
        self.needs_expose =
            setting("spring.gson.exclude-fields-without-expose-annotation").is_some_and(|it| it == "true");
        let is_first_boot = program.environment.version(SPRING_BOOT).is_some_and(|it| it < Version(2, 0));
        self.switch(DATES_AS_NUMBERS, is_first_boot && setting("spring.jackson.date-format").is_none());
        for feature in FEATURES {
            if let Some(value) =
                FEATURE_GROUPS.iter().find_map(|group| setting(&format!("{group}.{feature}")))
            {
                self.switch(feature, value == "true");
            }
        }
        for accessor in ["ALL", "FIELD", "GETTER", "IS_GETTER", "SETTER"] {
            let level = setting(&format!("spring.jackson.visibility.{accessor}")).unwrap_or_default();
            self.visibility.set(accessor, &level.to_uppercase().replace('-', "_"));
        }
    }

    fn read_call(&mut self, call: &Call) {
        let arguments = Vec::from_iter(call.arguments.iter().map(|item| &item.value));
        let word = |argument: &Expr| argument.last_name().unwrap_or_default();
        match (call.name(), &arguments[..]) {
            ("setPropertyNamingStrategy" | "propertyNamingStrategy", [naming])
                if self.library != Library::Gson =>
            {
                self.naming = Naming::of(naming);
            }
            ("setFieldNamingPolicy" | "setFieldNamingStrategy", [naming])
                if self.library == Library::Gson =>
            {
                self.naming = Naming::of(naming);
            }
            ("excludeFieldsWithoutExposeAnnotation", []) => self.needs_expose = true,
            ("setVisibility" | "visibility", [accessor, level]) => {
                self.visibility.set(&word(accessor), &word(level))
            }
            ("withFieldVisibility", [level]) => self.visibility.set("FIELD", &word(level)),
            ("withGetterVisibility", [level]) => self.visibility.set("GETTER", &word(level)),
            ("withIsGetterVisibility", [level]) => self.visibility.set("IS_GETTER", &word(level)),
            ("withSetterVisibility", [level]) => self.visibility.set("SETTER", &word(level)),
            ("setDateFormat" | "defaultDateFormat" | "dateFormat" | "simpleDateFormat", [_]) => {
                self.switch(DATES_AS_NUMBERS, false);
            }
            ("configure", [feature, Expr::Boolean(is_on)]) => self.switch(&word(feature), *is_on),
            (verb @ ("enable" | "featuresToEnable" | "disable" | "featuresToDisable"), features) => {
                features.iter().for_each(|it| self.switch(&word(it), !verb.ends_with("isable")));
            }
            (
                "addSerializer"
                | "serializerByType"
                | "addMixIn"
                | "mixIn"
                | "setMixInAnnotation"
                | "registerTypeAdapter",
                [ty, serializer],
            ) => self.serializers.extend(written_type(ty).map(|ty| (ty, class_of(serializer)))),
            _ => {}
        }
    }
}

fn old_version(program: &Program<'_>) -> Option<Version> {
    let managed = || match program.environment.version(SPRING_BOOT)? {
        boot if boot < Version(3, 1) => Some(Version(2, 14)),
        boot => (boot < Version(3, 4)).then_some(Version(2, 15)),
    };
    program.environment.version(JACKSON).or_else(managed).filter(|&version| version < Version(2, 18))
}

fn library(program: &Program<'_>, set_up: &SetUp<'_>) -> Library {
    let imports = |root: &str| {
        program.files.iter().flat_map(|file| &file.code.imports).any(|import| import.module.starts_with(root))
    };
    let converts = |start: &str| {
        set_up.made.iter().any(|name| name.starts_with(start) && name.contains("HttpMessageConverter"))
    };
    let is_from = |names, major| program.environment.version(names) >= Some(Version(major, 0));
    match program.environment.first(PREFERRED).as_deref() {
        Some("gson") => Library::Gson,
        Some("jackson2") => Library::Jackson2,
        Some("jsonb") => Library::Other,
        _ if converts("Gson") => Library::Gson,
        _ if converts("FastJson") || converts("Jsonb") => Library::Other,
        _ if is_from(SPRING_BOOT, 4) || is_from(JACKSON, 3) || imports("tools.jackson") => Library::Jackson3,
        _ if (imports("jakarta.json.bind") || imports("javax.json.bind")) && !imports("com.fasterxml") => {
            Library::Other
        }
        _ => Library::Jackson2,
    }
}

/// `Long.class`, or `Long.TYPE` for the primitive.
fn written_type(expression: &Expr) -> Option<Name> {
    match expression {
        Expr::Member(boxed, name, _) if name == "TYPE" => {
            Some(boxed.last_name()?.to_lowercase().replace("integer", "int").into())
        }
        other => class_names(Some(other)).pop(),
    }
}

/// Of `new Writer()`, `Writer.INSTANCE` or `Writer.class`.
fn class_of(expression: &Expr) -> Name {
    match expression {
        Expr::New(new) => new.ty.simple_name().into(),
        Expr::Member(class, ..) => class.last_name().unwrap_or_default(),
        other => class_names(Some(other)).pop().unwrap_or_default(),
    }
}
