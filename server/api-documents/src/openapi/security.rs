//! Reads what an operation asks a client to prove: its security requirements, and the schemes that they name.

use api_model::{
    Name,
    surface::{Credential, Security},
    url::Url,
};

use super::{Loader, operations::Operation, references::At};

impl<'a> Loader<'a, '_> {
    /// OpenAPI says to ignore a parameter for the `Authorization` header. One that is required is taken as a scheme.
    pub(super) fn security(&mut self, operation: &Operation<'a>, needs_authorization: bool) -> Security {
        let own = operation.at.get("security");
        let holder = if own.is_some() { operation.at } else { operation.document };
        let mut choices = Vec::new();
        for requirement in holder.items_of("security") {
            let mut needed = Vec::from_iter(
                requirement.entries().map(|(name, scopes)| self.credential(operation.document, name, scopes)),
            );
            needed.sort();
            choices.push(needed);
        }
        if choices.is_empty() {
            choices.push(Vec::new());
        }
        for needed in choices.iter_mut().filter(|_| needs_authorization) {
            if !needed.iter().any(Credential::is_in_authorization) {
                needed
                    .push(Credential { kind: Credential::ANY_AUTHORIZATION.into(), ..Credential::default() });
            }
        }
        let place = self.place(holder.get("security").unwrap_or(operation.at));
        Security { choices, is_inherited: own.is_none() && !needs_authorization, place }
    }

    /// A client sees how a scheme travels, and not its name.
    fn credential(&mut self, document: At<'a>, name: &str, scopes: At<'a>) -> Credential {
        let schemes = document.get("components").and_then(|components| components.get("securitySchemes"));
        let written = schemes.or(document.get("securityDefinitions")).and_then(|schemes| schemes.get(name));
        let scheme = written.and_then(|written| self.resolve(written)).map(|(scheme, _)| scheme);
        let mut scopes =
            Vec::from_iter(scopes.node.items().iter().filter_map(|it| it.text()).map(Name::from));
        scopes.sort();
        Credential {
            kind: scheme.and_then(kind).unwrap_or_else(|| format!("the credentials of {name}")).into(),
            scopes,
            grants: scheme.map(grants).unwrap_or_default(),
        }
    }
}

fn kind(scheme: At<'_>) -> Option<String> {
    let lower = |key| scheme.node.text_of(key).map(str::to_ascii_lowercase);
    Some(match (&*lower("type")?, lower("scheme").as_deref(), lower("in").as_deref()) {
        ("oauth2" | "openidconnect", ..) | ("http", Some("bearer"), _) => Credential::BEARER.to_owned(),
        ("basic", ..) => format!("basic{}", Credential::BY_HTTP),
        ("http", Some(other), _) => format!("{other}{}", Credential::BY_HTTP),
        ("apikey", _, Some("header")) => match &*lower("name")? {
            "authorization" => Credential::ANY_AUTHORIZATION.to_owned(),
            name => format!("a key in the header {name}"),
        },
        ("apikey", _, Some("query")) => {
            format!("a key in the query parameter {}", scheme.node.text_of("name")?)
        }
        ("apikey", _, Some("cookie")) => format!("a key in the cookie {}", scheme.node.text_of("name")?),
        ("mutualtls", ..) => "a client certificate".to_owned(),
        _ => return None,
    })
}

/// The OAuth flows, by their names since 3.0. A host only says where the API is deployed.
fn grants(scheme: At<'_>) -> Vec<Name> {
    let older = scheme.node.text_of("flow").map(|flow| match flow {
        "application" => ("clientCredentials", scheme),
        "accessCode" => ("authorizationCode", scheme),
        other => (other, scheme),
    });
    let describe = |(flow, at): (&str, At<'_>)| {
        let url = at.node.text_of("tokenUrl").or(at.node.text_of("authorizationUrl")).unwrap_or_default();
        Name::from(format!("the {flow} flow at {}", Url::parse(url).path()))
    };
    scheme.entries_of("flows").filter(|(key, _)| !key.starts_with("x-")).chain(older).map(describe).collect()
}
