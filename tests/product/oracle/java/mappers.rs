//! Writes the set-up of a mapper.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Library {
    Jackson,
    Gson,
}

const IMPORTS: &str = "import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.*;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.google.gson.*;
@interface Bean {}
";
#[rustfmt::skip]
const STRATEGIES: &[&str] = &[
    "SNAKE_CASE", "UPPER_SNAKE_CASE", "KEBAB_CASE", "LOWER_DOT_CASE", "LOWER_CASE", "UPPER_CAMEL_CASE", "LOWER_CAMEL_CASE",
];
#[rustfmt::skip]
const POLICIES: &[&str] = &[
    "LOWER_CASE_WITH_UNDERSCORES", "LOWER_CASE_WITH_DASHES", "LOWER_CASE_WITH_DOTS", "UPPER_CAMEL_CASE",
    "UPPER_CAMEL_CASE_WITH_SPACES", "UPPER_CASE_WITH_UNDERSCORES", "IDENTITY",
];
/// Each option in code, and as Spring Boot's setting if it has one.
const OPTIONS: &[(&str, &str)] = &[
    (
        "enable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)",
        "serialization.write-dates-as-timestamps=true",
    ),
    (
        "enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)",
        "serialization.write-enums-using-to-string=true",
    ),
    (
        "configure(SerializationFeature.WRITE_ENUMS_USING_INDEX, true)",
        "serialization.WRITE_ENUMS_USING_INDEX=true",
    ),
    ("enable(MapperFeature.USE_STD_BEAN_NAMING)", "mapper.use-std-bean-naming=true"),
    ("enable(JsonGenerator.Feature.WRITE_NUMBERS_AS_STRINGS)", "generator.write-numbers-as-strings=true"),
    ("setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)", "visibility.field=any"),
    ("setVisibility(PropertyAccessor.GETTER, JsonAutoDetect.Visibility.NONE)", "visibility.getter=none"),
    ("disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)", ""),
    ("registerModule(new SimpleModule().addSerializer(Long.class, ToStringSerializer.instance))", ""),
    ("registerModule(new SimpleModule().addSerializer(Long.TYPE, new ToStringSerializer()))", ""),
];

impl Library {
    pub(super) fn name(self) -> &'static str {
        if self == Self::Jackson { "jackson" } else { "gson" }
    }

    /// The class that makes the mapper, and `application.properties`. Precedent learns of the options from a bean
    /// in odd batches, and from the settings in even ones. Jackson's first has none.
    pub(super) fn set_up(self, random: &mut Rng, batch: usize) -> (String, String) {
        let is_bean = batch % 2 == 1;
        let mut options = if self == Self::Jackson { jackson(random, is_bean) } else { gson(random) };
        options.retain(|_| batch > 0 || self == Self::Gson);
        let mut settings = format!("spring.mvc.converters.preferred-json-mapper={}\n", self.name());
        let (ty, mut made) = match self {
            Self::Gson => ("Gson", "new GsonBuilder()".to_owned()),
            Self::Jackson if is_bean => ("ObjectMapper", "new ObjectMapper()".to_owned()),
            // As Spring Boot builds it.
            Self::Jackson => (
                "ObjectMapper",
                "new ObjectMapper().disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)".to_owned(),
            ),
        };
        for (code, setting) in options {
            made += &format!(".{code}");
            if !is_bean {
                settings += &format!("spring.{}.{setting}\n", self.name());
            }
        }
        made += if self == Self::Gson {
            ".create()"
        } else {
            ".disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)"
        };
        let bean = if is_bean { "@Bean " } else { "" };
        (format!("{IMPORTS}class Setup {{ {bean}{ty} mapper() {{ return {made}; }} }}\n"), settings)
    }
}

fn jackson(random: &mut Rng, is_bean: bool) -> Vec<(String, String)> {
    let possible = OPTIONS.iter().filter(|(_, setting)| is_bean || !setting.is_empty());
    let mut options = Vec::from_iter(
        possible.filter(|_| random.u8(..4) == 0).map(|&(code, setting)| (code.into(), setting.into())),
    );
    if let Some(strategy) = random.choice(STRATEGIES).filter(|_| random.bool()) {
        let code = format!("setPropertyNamingStrategy(PropertyNamingStrategies.{strategy})");
        options.push((code, format!("property-naming-strategy={strategy}")));
    }
    options
}

fn gson(random: &mut Rng) -> Vec<(String, String)> {
    let policy = random.choice(POLICIES).unwrap();
    let mut options = vec![(
        format!("setFieldNamingPolicy(FieldNamingPolicy.{policy})"),
        format!("field-naming-policy={policy}"),
    )];
    if random.bool() {
        let setting = "exclude-fields-without-expose-annotation=true";
        options.push(("excludeFieldsWithoutExposeAnnotation()".into(), setting.into()));
    }
    options
}
