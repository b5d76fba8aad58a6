//! A Pydantic model's configuration, and the names that it gives to fields.

use api_flow::{Machine, Property, TypeId};
use api_model::Name;
use api_source::{
    program::ClassRef,
    summary::{Expr, Key},
    version::Version,
};

use super::shared::{
    spelling::{to_camel, to_pascal, to_snake},
    types::apart,
    written::{Place, Written, bases, lineage, own_attribute},
};

const MAX_BASES: usize = 32;

type Spell = fn(&str) -> String;

pub(super) struct Config<'a> {
    /// The nearest come first.
    options: Vec<(Name, Written<'a>)>,
    sent: Option<Spell>,
    received: Option<Spell>,
    /// The first generators that the fields being read met, for what is sent and what is received.
    first_met: [Option<Spell>; 2],
    pub(super) is_first_version: bool,
}

impl<'a> Config<'a> {
    /// From `model_config`, an inner `Config` class or the class statement. `None` if the names cannot be known.
    pub(super) fn of(machine: &Machine<'a>, ty: TypeId) -> Option<Self> {
        let (program, class, mut options) = (machine.program, machine.ty(ty).class?, Vec::new());
        let lineage_of = |class| lineage(program, class).into_iter();
        // Of several bases, the last one's options count.
        let mut pending = vec![class];
        for _ in 0..MAX_BASES {
            let Some(class) = pending.pop() else { break };
            let place = Place::module(program, class.file);
            for item in &program.class(class).options {
                let Key::Name(name, _) = item.key else { continue };
                options.push((name, place.written(&item.value)));
            }
            if let Some(config) = own_attribute(program, class, "model_config") {
                options.extend(config.entries()?.into_iter().rev().map(|(name, _, value)| (name, value)));
            }
            for inner in program.nested_class(class, "Config".into()).into_iter().flat_map(lineage_of) {
                let names = program.class(inner).fields.iter().map(|field| field.name);
                options.extend(names.filter_map(|name| Some((name, own_attribute(program, inner, &name)?))));
            }
            pending.extend(bases(program, class));
        }
        let environment = program.environment;
        // FastAPI took up Pydantic 2 in 0.100.
        let is_first_version =
            match environment.version(&["pydantic"]) {
                Some(version) => version < Version(2, 0),
                None => environment.version(&["fastapi"]).is_some_and(|version| version < Version(0, 100)),
            } || program.code(class.file).imports.iter().any(|import| import.module == "pydantic.v1");
        let mut config = Self { options, sent: None, received: None, first_met: [None; 2], is_first_version };
        if let Some(generator) = config.option("alias_generator").filter(|it| !it.is_none()) {
            let of = |key| match generator.call() {
                Some(call) if call.name() == "AliasGenerator" => call.named(key).or(call.at_or(0, "alias")),
                _ => Some(generator),
            };
            let spell = |key| of(key).map_or(Some(None), |generator| spelling(generator).map(Some));
            (config.sent, config.received) = (spell("serialization_alias")?, spell("validation_alias")?);
        }
        Some(config)
    }

    /// Says that the next fields are those of the first of these classes, which the others inherit in turn.
    pub(super) fn inherit(&mut self, machine: &Machine<'a>, heirs: &[(ClassRef, TypeId)]) {
        self.first_met = [None; 2];
        for heir in heirs.iter().filter(|_| self.sent.or(self.received).is_some()) {
            let Some(Self { sent, received, .. }) = Self::of(machine, heir.1) else { continue };
            self.first_met = [self.first_met[0].or(sent), self.first_met[1].or(received)];
        }
    }

    fn option(&self, key: &str) -> Option<Written<'a>> {
        self.options.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        self.option(key)?.flag()
    }

    pub(super) fn allows_extra(&self) -> bool {
        self.option("extra")
            .is_some_and(|extra| extra.text().map_or(extra.name(), |it| it.as_str()) == "allow")
    }

    /// Whether the model has its own way of writing a type.
    pub(super) fn encodes(&self, ty: Name) -> bool {
        let Some(Expr::Object(encoders, _)) = self.option("json_encoders").map(|it| it.followed().expr)
        else {
            return ty == "timedelta" && self.option("ser_json_timedelta").is_some();
        };
        encoders.iter().any(|it| matches!(&it.key, Key::Computed(key) if key.last_name() == Some(ty)))
    }

    /// The property with its names on the wire, given its field's options. `None` if one of them is not known.
    pub(super) fn named<'w>(
        &self,
        machine: &mut Machine<'_>,
        mut property: Property,
        option: &dyn Fn(&str) -> Option<Written<'w>>,
    ) -> Option<Property> {
        let name = property.code_name;
        let yields = self.sent.or(self.received).is_some()
            && option("alias_priority").and_then(Written::integer).is_some_and(|priority| priority <= 1);
        let alias = |key| option(key).or(option("alias")).filter(|alias| !alias.is_none() && !yields);
        let (sent, received) = (alias("serialization_alias"), alias("validation_alias"));
        // A field with an alias of its own keeps the other name that it was first given.
        let spells = if sent.or(received).is_some() { self.first_met } else { [self.sent, self.received] };
        let generated = spells.map(|spell| spell.map_or(name, |spell| spell(&name).into()));
        property.sent_as = sent.map_or(Some(generated[0]), Written::text)?;
        let mut names = Vec::new();
        match received {
            None => names.push(generated[1]),
            Some(alias) => {
                let choices = alias.call().filter(|call| call.name() == "AliasChoices");
                for choice in choices.map_or(vec![alias], |call| call.positional().collect()) {
                    // A path leads into the value of its first key.
                    let path = choice.call().filter(|call| call.name() == "AliasPath");
                    if path.is_some() {
                        let unknown = machine.unknown_type();
                        property.ty = apart(machine, property.ty, unknown);
                    }
                    names.push(path.map_or(Some(choice), |call| call.positional().next())?.text()?);
                }
            }
        }
        if self.flag("validate_by_alias") == Some(false) {
            names = vec![name];
        }
        let by_name = ["validate_by_name", "populate_by_name", "allow_population_by_field_name"];
        if by_name.iter().find_map(|key| self.flag(key)) == Some(true) && !names.contains(&name) {
            names.push(name);
        }
        let (&first, others) = names.split_first()?;
        Some(Property { received_as: first, aliases: others.to_vec(), ..property })
    }
}

/// A generator is known by its name.
fn spelling(generator: Written<'_>) -> Option<Spell> {
    let name = generator.name().to_lowercase();
    if name.contains("pascal") || generator.library().is_some_and(|path| path == "pydantic.utils.to_camel") {
        return Some(to_pascal);
    }
    if name.contains("camel") { Some(to_camel) } else { name.contains("snake").then_some(to_snake) }
}
