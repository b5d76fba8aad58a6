//! Writes classes, records and enums with random members and annotations.

use std::ops::Range;

use fastrand::Rng;

use super::Library;

const IMPORTS: &str = "import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.*;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.google.gson.annotations.*;
import java.math.BigDecimal;
import java.util.*;
import lombok.*;
import lombok.experimental.Accessors;
import lombok.experimental.FieldDefaults;
class Keys { static final String TITLE = \"title\"; }
";
/// No two of these give the same accessor.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "title", "pageCount", "isOpen", "eTag", "URL", "imageURLPath", "line2Text", "x", "_hidden", "mOwner", "island",
    "snake_name", "$cash", "Name", "getter", "aB",
];
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "String", "String", "int", "long", "Long", "boolean", "boolean", "Boolean", "double", "BigDecimal", "Date", "UUID",
    "byte[]", "List<String>", "List<Long>", "Map<String, Integer>",
];
/// In these, `NAME` stands for a name of the field's own.
#[rustfmt::skip]
const ON_MEMBERS: &[&str] = &[
    "@JsonProperty", "@JsonProperty(\"NAME\")", "@JsonProperty(\"NAME\")", "@JsonProperty(value = \"NAME\", required = true)",
    "@JsonProperty(access = JsonProperty.Access.READ_ONLY)", "@JsonProperty(access = JsonProperty.Access.WRITE_ONLY)",
    "@JsonProperty(value = \"NAME\", access = JsonProperty.Access.READ_WRITE)", "@JsonIgnore", "@JsonIgnore",
    "@JsonIgnore(false)", "@JsonAlias({\"NAME_a\", \"NAME_b\"})", "@JsonFormat(shape = JsonFormat.Shape.STRING)",
    "@JsonFormat(shape = JsonFormat.Shape.NUMBER)", "@JsonFormat(pattern = \"yyyy\")",
    "@JsonSerialize(using = ToStringSerializer.class)", "@JsonSerialize", "@JsonDeserialize", "@JsonSetter(\"NAME_in\")",
    "@JsonView(Keys.class)", "@JsonUnwrapped(enabled = false)",
];
#[rustfmt::skip]
const ON_OBJECTS: &[&str] = &[
    "@JsonUnwrapped(prefix = \"NAME_\")", "@JsonUnwrapped(suffix = \"_NAME\")", "@JsonIgnoreProperties({\"title\", \"x\"})",
    "@JsonIgnoreProperties(value = {\"title\", \"pageCount\"}, allowGetters = true)", "@JsonIncludeProperties({\"id\", \"x\"})",
];
const ON_GETTERS: &[&str] = &["@JsonGetter(\"NAME_out\")", "@JsonGetter", "@java.beans.Transient"];
#[rustfmt::skip]
const FOR_GSON: &[&str] = &[
    "@SerializedName(\"NAME\")", "@SerializedName(value = \"NAME\", alternate = {\"NAME_a\"})", "@Expose", "@Expose",
    "@Expose(serialize = false)", "@Expose(deserialize = false)",
];
#[rustfmt::skip]
const LOMBOK_ON_FIELDS: &[&str] = &[
    "@Getter", "@Getter(AccessLevel.NONE)", "@Getter(AccessLevel.PROTECTED)", "@Setter(AccessLevel.NONE)",
    "@Getter(onMethod_ = @JsonIgnore)", "@Getter(onMethod = @__({@JsonProperty(\"NAME\")}))", "@Accessors(fluent = true)",
    "@Accessors(prefix = {\"m\", \"_\"})",
];
#[rustfmt::skip]
const LOMBOK_ON_CLASSES: &[&str] = &[
    "@Data", "@Data", "@Getter", "@Getter @Setter", "@Setter", "@Value", "@Data @Accessors(chain = true)",
    "@Data @Accessors(fluent = true)", "@Data @Accessors(prefix = {\"m\", \"_\", \"\"})",
    "@FieldDefaults(level = AccessLevel.PUBLIC)", "@Data @NoArgsConstructor @AllArgsConstructor", "@Getter @AllArgsConstructor",
];
#[rustfmt::skip]
const ON_CLASSES: &[&str] = &[
    "@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)", "@JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class)",
    "@JsonNaming(PropertyNamingStrategies.UpperCamelCaseStrategy.class)", "@JsonNaming(PropertyNamingStrategies.LowerDotCaseStrategy.class)",
    "@JsonNaming", "@JsonIgnoreProperties({Keys.TITLE, \"pageCount\", \"x\"})", "@JsonIgnoreProperties(ignoreUnknown = true)",
    "@JsonIgnoreProperties(value = {\"title\", \"island\"}, allowGetters = true)",
    "@JsonIgnoreProperties(value = {\"title\", \"x\"}, allowGetters = false, allowSetters = true)",
    "@JsonIncludeProperties({\"id\", \"title\", \"open\", \"etag\"})", "@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)",
    "@JsonAutoDetect(getterVisibility = JsonAutoDetect.Visibility.NONE, setterVisibility = JsonAutoDetect.Visibility.PUBLIC_ONLY)",
    "@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.NON_PRIVATE, isGetterVisibility = JsonAutoDetect.Visibility.NONE)",
    "@JsonFormat(shape = JsonFormat.Shape.ARRAY)", "@JsonIgnoreType", "@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)",
];
#[rustfmt::skip]
const ENUM_MEMBERS: &[&str] = &[
    "", "", "@JsonValue public String code() { return code; }", "@JsonValue public int getRank() { return this.rank; }",
    "@JsonValue public String lower() { return name().toLowerCase(); }", "@Override public String toString() { return code; }",
    "@JsonValue @Override public String toString() { return String.valueOf(rank); }",
    "@JsonValue public String longer() { return code + rank; }",
];
const MAX_NESTING: u8 = 2;

#[derive(Clone)]
struct Field {
    name: &'static str,
    ty: String,
    /// The name of a getter that a subclass can override.
    getter: Option<String>,
}

#[derive(Clone, Default)]
struct Class {
    name: String,
    /// With those that it inherits.
    fields: Vec<Field>,
    nesting: u8,
    is_extensible: bool,
}

pub(super) struct Classes<'r> {
    pub(super) source: String,
    pub(super) names: Vec<String>,
    random: &'r mut Rng,
    library: Library,
    classes: Vec<Class>,
    enums: Vec<String>,
}

impl<'r> Classes<'r> {
    pub(super) fn new(random: &'r mut Rng, library: Library, numbers: Range<usize>) -> Self {
        let (names, classes, enums) = Default::default();
        let mut all = Self { source: IMPORTS.to_owned(), names, random, library, classes, enums };
        for number in numbers {
            let name = format!("M{number}");
            // Debian's Gson predates its support for records.
            match all.random.u8(..10) {
                0 => all.add_enum(&name),
                1 if library == Library::Jackson => all.add_record(&name),
                _ => all.add_class(&name),
            }
            all.names.push(name);
        }
        all
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.choice(choices).unwrap()
    }

    /// One of the choices in so many of a hundred cases, with a blank after it.
    fn maybe(&mut self, percent: u8, choices: &[&'static str]) -> String {
        if self.random.u8(..100) < percent { format!("{} ", self.pick(choices)) } else { String::new() }
    }

    /// Up to two annotations of different kinds.
    fn annotations(&mut self, percent: u8, choices: &[&'static str]) -> String {
        let [first, second] = [percent, percent / 3].map(|percent| self.maybe(percent, choices));
        let kind = |text: &str| text.split(['(', ' ']).next().map(str::to_owned);
        if kind(&first) == kind(&second) { first } else { first + &second }
    }

    fn add_enum(&mut self, name: &str) {
        let given = ["@JsonProperty(\"NAME\")", "@SerializedName(\"NAME\")"];
        let constants =
            [("FREE", "f", 10), ("ON_LOAN", "l", 20), ("Lost", "x", 30)].map(|(constant, code, rank)| {
                format!(
                    "{}{constant}(\"{code}\", {rank})",
                    self.maybe(25, &given).replace("NAME", &format!("given-{code}"))
                )
            });
        let shapes = [
            "@JsonFormat(shape = JsonFormat.Shape.NUMBER)",
            "@JsonFormat(shape = JsonFormat.Shape.OBJECT) @Getter",
        ];
        let (format, members) = (self.maybe(20, &shapes), self.pick(ENUM_MEMBERS));
        let marked = self.maybe(if members.contains("JsonValue") { 0 } else { 25 }, &["@JsonValue"]);
        let (lombok, constructor) = match self.random.bool() {
            true => ("@AllArgsConstructor ", String::new()),
            false => ("", format!("{name}(String c, int r) {{ rank = r; this.code = c; }}")),
        };
        self.source += &format!(
            "{format}{lombok}enum {name} {{\n  {};\n  {marked}private final String code; private final int rank;\n  {constructor}\n  {members}\n}}\n",
            constants.join(", ")
        );
        self.enums.push(name.to_owned());
    }

    /// Adds some fields that the class does not inherit, and gives them.
    fn new_fields(&mut self, class: &mut Class) -> Vec<Field> {
        let mut names = Vec::from_iter(
            NAMES.iter().copied().filter(|name| class.fields.iter().all(|it| it.name != *name)),
        );
        self.random.shuffle(&mut names);
        names.truncate(self.random.usize(2..6));
        let mut fields = Vec::new();
        for name in names {
            let inner = self.random.choice(&self.classes).filter(|it| it.nesting < MAX_NESTING).cloned();
            let ty = match (self.random.u8(..10), inner, self.random.choice(&self.enums).cloned()) {
                (kind @ 0..2, Some(inner), _) => {
                    class.nesting = class.nesting.max(inner.nesting + 1);
                    if kind == 0 && self.random.bool() { format!("List<{}>", inner.name) } else { inner.name }
                }
                (2, _, Some(name)) => name,
                _ => self.pick(TYPES).to_owned(),
            };
            fields.push(Field { name, ty, getter: None });
        }
        fields
    }

    fn on_field(&mut self, field: &Field) -> String {
        let is_object = self
            .classes
            .iter()
            .any(|class| field.ty.trim_start_matches("List<").trim_end_matches('>') == class.name);
        match self.library {
            Library::Gson => self.annotations(70, FOR_GSON) + &self.maybe(10, ON_MEMBERS),
            Library::Jackson if is_object && self.random.bool() => self.maybe(100, ON_OBJECTS),
            Library::Jackson => self.annotations(35, ON_MEMBERS) + &self.maybe(5, FOR_GSON),
        }
    }

    fn add_record(&mut self, name: &str) {
        let mut class = Class { name: name.to_owned(), ..Class::default() };
        let fields = self.new_fields(&mut class);
        let components =
            Vec::from_iter(fields.iter().map(|field| {
                named_for(field, &format!("{}{} {}", self.on_field(field), field.ty, field.name))
            }));
        let methods =
            self.maybe(30, &["public int getLength() { return 1; }", "public int width() { return 1; }"]);
        let annotations = self.annotations(25, ON_CLASSES);
        self.source +=
            &format!("{annotations}record {name}(\n  {}) {{ {methods}}}\n", components.join(",\n  "));
        self.classes.push(class);
    }

    fn add_class(&mut self, name: &str) {
        let base = self
            .random
            .choice(&self.classes)
            .filter(|it| it.is_extensible && self.random.u8(..3) == 0)
            .cloned();
        let mut class = Class { name: name.to_owned(), ..base.clone().unwrap_or_default() };
        let (annotations, lombok) = (self.annotations(35, ON_CLASSES), self.maybe(50, LOMBOK_ON_CLASSES));
        let is_immutable = lombok.contains("@Value");
        let mut body = if base.is_none() { "  public int id;\n".to_owned() } else { String::new() };
        for field in class.fields.clone() {
            if let Some(getter) = field.getter.as_ref().filter(|_| self.random.u8(..3) == 0) {
                let annotation = self.annotations(70, ON_MEMBERS);
                body += &named_for(
                    &field,
                    &format!("  {annotation}public {} {getter}() {{ return super.{getter}(); }}\n", field.ty),
                );
            }
        }
        let mut fields = self.new_fields(&mut class);
        for field in &mut fields {
            let written = self.field(field, !lombok.is_empty(), is_immutable);
            body += &named_for(field, &written);
        }
        let has_constructor = is_immutable || lombok.contains("Constructor");
        let has_creator = !has_constructor && self.random.u8(..6) == 0;
        if has_creator {
            body += &self.creator(name, &fields);
        }
        body += &self.maybe(
            15,
            &["public String getSummary() { return \"\"; }", "public boolean isEmpty() { return true; }"],
        );
        let extends = base.map_or(String::new(), |base| format!("extends {} ", base.name));
        self.source += &format!("{annotations}{lombok}class {name} {extends}{{\n{body}}}\n");
        class.is_extensible = !has_constructor && !has_creator;
        class.fields.extend(fields);
        self.classes.push(class);
    }

    /// A field with the accessors that are written for it.
    fn field(&mut self, field: &mut Field, has_lombok: bool, is_immutable: bool) -> String {
        let Field { name, ty, .. } = field.clone();
        let (annotations, lombok) = (self.on_field(field), self.maybe(12, LOMBOK_ON_FIELDS));
        let access = self.pick(&["private ", "private ", "private ", "public ", "protected ", ""]);
        let mut text =
            format!("  {annotations}{lombok}{access}{}{ty} {name};\n", self.maybe(6, &["transient"]));
        let stem = name[..1].to_uppercase() + &name[1..];
        let percent = if has_lombok { 15 } else { 70 };
        if self.random.u8(..100) < percent {
            let getter = match self.random.u8(..10) {
                0 => format!("fetch{stem}"),
                1 => format!("getOther{stem}"),
                2..6 if ty.eq_ignore_ascii_case("boolean") => format!("is{}", stem.replace("IsOpen", "Open")),
                _ => format!("get{stem}"),
            };
            let annotations = self.annotations(20, ON_MEMBERS) + &self.maybe(8, ON_GETTERS);
            let access = self.pick(&["public ", "public ", "public ", "public ", ""]);
            text += &format!("  {annotations}{access}{ty} {getter}() {{ return {name}; }}\n");
            field.getter = Some(getter);
        }
        if !is_immutable && self.random.u8(..100) < percent {
            let (annotations, access) =
                (self.annotations(20, ON_MEMBERS), self.pick(&["public", "public", "private"]));
            text +=
                &format!("  {annotations}{access} void set{stem}({ty} value) {{ this.{name} = value; }}\n");
        }
        text
    }

    fn creator(&mut self, class: &str, fields: &[Field]) -> String {
        let given = ["@JsonProperty(\"NAME\")", "@JsonProperty(value = \"NAME\", required = true)"];
        let parameters = Vec::from_iter(fields.iter().map(|field| {
            named_for(field, &format!("{}{} {}", self.maybe(40, &given), field.ty, field.name))
        }));
        let body = String::from_iter(fields.iter().map(|field| format!("this.{0} = {0}; ", field.name)));
        format!(
            "  {}public {class}({}) {{ {body}}}\n",
            self.maybe(60, &["@JsonCreator"]),
            parameters.join(", ")
        )
    }
}

fn named_for(field: &Field, text: &str) -> String {
    text.replace("NAME", &format!("the{}", field.name))
}
