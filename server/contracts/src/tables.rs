//! What Precedent knows of frameworks and libraries, read from the files in `tables/`.

use std::{collections::BTreeMap, sync::LazyLock};

use api_model::{Name, NameMap, NameSet, Scalar};
use api_source::summary::Dialect;
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, de::DeserializeOwned};

pub(crate) static TYPES: LazyLock<Types> = LazyLock::new(|| load(include_str!("../tables/types.toml")));
pub(crate) static CLIENTS: LazyLock<Clients> = LazyLock::new(|| load(include_str!("../tables/clients.toml")));
pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(|| load(include_str!("../tables/library.toml")));
pub(crate) static ANNOTATIONS: LazyLock<Annotations> =
    LazyLock::new(|| load(include_str!("../tables/annotations.toml")));

fn load<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).unwrap_or_else(|error| panic!("a built-in table: {error}"))
}

/// Turns `meaning = [names]` into a look-up by name.
fn by_name<'de, D, T>(deserializer: D) -> Result<NameMap<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Ord + Copy,
{
    let rows = BTreeMap::<T, Vec<Name>>::deserialize(deserializer)?;
    Ok(rows
        .into_iter()
        .flat_map(|(meaning, names)| names.into_iter().map(move |name| (name, meaning)))
        .collect())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Types {
    pub(crate) wrappers: NameSet,
    pub(crate) responses: NameSet,
    pub(crate) lists: NameSet,
    pub(crate) maps: NameSet,
    pub(crate) unions: NameSet,
    pub(crate) empty: NameSet,
    pub(crate) tokens: NameSet,
    pub(crate) view_models: NameSet,
    pub(crate) repositories: NameSet,
    pub(crate) models: NameSet,
    pub(crate) serializers: NameSet,
    pub(crate) enums: NameSet,
    pub(crate) plain_bases: NameSet,
    #[serde(deserialize_with = "by_name")]
    pub(crate) scalars: NameMap<Scalar>,
    pub(crate) envelopes: NameMap<IndexMap<Name, String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clients {
    pub(crate) url_steps: NameSet,
    pub(crate) url_options: Vec<Name>,
    pub(crate) base_options: Vec<Name>,
    pub(crate) method_options: Vec<Name>,
    pub(crate) payload_steps: NameSet,
    pub(crate) payload_options: Vec<Name>,
    pub(crate) query_options: Vec<Name>,
    pub(crate) callback_options: Vec<Name>,
    pub(crate) body_members: NameSet,
    pub(crate) metadata_members: NameSet,
    #[serde(rename = "client")]
    pub(crate) rows: Vec<ClientRow>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct ClientRow {
    pub(crate) names: NameSet,
    pub(crate) dialect: Option<Dialect>,
    pub(crate) response: NameSet,
    pub(crate) body: NameSet,
    pub(crate) instance_response: NameSet,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Annotations {
    pub(crate) controllers: Vec<Name>,
    pub(crate) body_markers: Vec<Name>,
    pub(crate) clients: Vec<Name>,
    pub(crate) client_names: Vec<Name>,
    pub(crate) client_urls: Vec<Name>,
    pub(crate) paths: Vec<Name>,
    pub(crate) request_bodies: Vec<Name>,
    pub(crate) query_parameters: Vec<Name>,
    pub(crate) query_maps: Vec<Name>,
    pub(crate) validated: Vec<Name>,
    pub(crate) required: Vec<Name>,
    pub(crate) publishers: Vec<Name>,
    pub(crate) settings: Vec<Name>,
    pub(crate) settings_classes: Vec<Name>,
    pub(crate) factories: Vec<Name>,
    pub(crate) entities: Vec<Name>,
    #[serde(deserialize_with = "by_name")]
    pub(crate) methods: NameMap<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Library {
    pub(crate) stores: NameSet,
    pub(crate) route_decorators: NameSet,
    pub(crate) column_keys: Vec<Name>,
    #[serde(deserialize_with = "by_name")]
    pub(crate) functions: NameMap<Function>,
    #[serde(deserialize_with = "by_name")]
    pub(crate) methods: NameMap<Method>,
    pub(crate) other_channels: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Function {
    /// Gives its first argument.
    Same,
    Nothing,
    /// Starts an empty string.
    Text,
    Format,
    JoinPaths,
    List,
    Element,
    /// Gives tuples that hold its arguments' elements.
    Pairs,
    Tuple,
    Dictionary,
    /// Takes a key, a value, a key, a value.
    AlternatingDictionary,
    /// Merges the other arguments into the first.
    Assign,
    /// Reads the member that a string names.
    Attribute,
    /// Makes a function that reads the member that a string names.
    Getter,
    /// Makes a class from a list of field names.
    Record,
    Setting,
    /// Calls a function with the arguments after it.
    Invoke,
    /// Gives the functions among its arguments, for a later step to call.
    Callbacks,
    /// As `Callbacks`, but what they return is dropped.
    Observer,
    /// Gives the shared instance of a class.
    Instance,
    Require,
    /// A box whose content can be replaced.
    Holder,
    Held,
    Promise,
    State,
    Query,
    Table,
    Render,
    View,
    Properties,
    Router,
    /// Starts a chain of WebFlux's functional routes.
    Route,
    /// A method and a path, for such a route.
    Predicate,
    DjangoPath,
    DjangoInclude,
    Component,
    Controller,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    Get,
    Remove,
    Put,
    Add,
    Merge,
    SetState,
    Element,
    Values,
    Items,
    Keys,
    /// Calls a function with each element, and gives the results.
    Map,
    /// Calls a function with the whole value, and gives the result.
    Then,
    Pipe,
    Collect,
    /// Gives the receiver or the argument.
    Fallback,
    /// Puts its argument into a response.
    Wrap,
    Same,
    Invoke,
    Dictionary,
    Render,
    AngularRegister,
    /// Gives something that holds no field.
    Opaque,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_loads() {
        assert!(TYPES.lists.contains(&"List".into()));
        assert!(!CLIENTS.rows.is_empty());
        assert_eq!(LIBRARY.functions[&"useState".into()], Function::State);
        assert_eq!(ANNOTATIONS.methods[&"GetMapping".into()], "GET");
    }
}
