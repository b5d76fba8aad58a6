//! What a start tag does: its directives, the properties that it gives a component, and its slots.

use api_model::{Mark, Name};
use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::{
    COMPONENT, CONTROLLER, Element, ROW_PROPERTIES, Syntax, WITH, islands,
    page::{Extent, Page},
    tree::Attribute,
};
use crate::summary::{Expr, Item, Key};

/// The alias of a row of the nearest component that repeats its content.
const ROW: &str = "<row>";
/// The names under which a slot offers that row.
pub(super) const ROW_NAMES: &[&str] = &["row", "item", "record", "data", "element", "option"];
const LOOPS: &[&str] =
    &["v-for", "x-for", "ng-repeat", "ng-repeat-start", "dir-paginate", "ng-options", "*ngFor", "th:each"];
const DIRECTIVE_PREFIXES: &[&str] = &["v-", "x-", "ng-", "th:", ":", "@", "[", "(", "*"];
/// Their text is for people or for styles, and never names a key.
const DECORATIONS: &[&str] = &[
    "class",
    "style",
    "id",
    "ref",
    "type",
    "size",
    "color",
    "variant",
    "icon",
    "align",
    "label",
    "placeholder",
    "role",
    "i18n",
];

impl<'a> Page<'a> {
    fn name_of(&self, attribute: &Attribute) -> &'a str {
        let name = &self.text[attribute.name.clone()];
        name.strip_prefix("data-")
            .filter(|rest| rest.starts_with("ng-") || rest.starts_with("th:"))
            .unwrap_or(name)
    }

    fn row(&mut self) -> Expr {
        let row = self.aliases.iter().rfind(|alias| alias.written == ROW).map(|alias| alias.local);
        row.map_or(Expr::Unknown, |local| Expr::Name(local, self.out.current().mark))
    }

    pub(super) fn start_tag(&mut self, element: &Element) {
        let (text, here) = (self.text, Extent::Element(self.elements));
        let (tag, given) = (&text[element.tag.clone()], |name| element.value_of(text, name));
        if tag == "script" {
            self.out
                .code
                .scripts
                .extend(given("src").or(given("th:src")).map(|source| Name::from(&text[source])));
        }
        if let Some((name, source)) = given("var").zip(given("items").or(given("value"))) {
            let element = Expr::Element(Box::new(self.value(source)));
            self.alias(&text[name], element, if given("items").is_some() { here } else { Extent::Page });
        }
        // The other attributes of a tag already see the aliases of its loop.
        let mut attributes = Vec::from_iter(&element.attributes);
        attributes.sort_by_key(|attribute| {
            (!LOOPS.contains(&self.name_of(attribute)), is_slot(self.name_of(attribute)))
        });
        let is_component = tag.contains('-') || tag.starts_with(char::is_uppercase);
        let (mut properties, outer_row) = (Vec::new(), self.row());
        for attribute in attributes {
            let first = self.out.marks.len() as Mark;
            let property = self.attribute(attribute, is_component);
            if self.name_of(attribute).starts_with("th:") {
                self.filled_by_server(first);
            }
            let Some(mut property) = property else { continue };
            if let Key::Name(name, _) = property.key
                && ROW_PROPERTIES.contains(&name.as_str())
                && property.value.text().is_none()
                && (is_component || tag == "table")
                && (name != "value" || tag.to_lowercase().contains("table"))
            {
                property.value = self.alias("", property.value, here);
                self.alias(ROW, Expr::Element(Box::new(property.value.clone())), here);
            }
            properties.push(property);
        }
        if is_component && !properties.is_empty() {
            let mark = self.out.mark(element.tag.clone());
            let arguments = [Expr::Text(tag.into(), mark), Expr::Object(properties.into(), mark), outer_row];
            let call = self.builtin(COMPONENT, arguments, element.tag.clone());
            self.statements.push(call);
        } else {
            self.statements.extend(properties.into_iter().map(|property| property.value));
        }
    }

    /// Gives the property that the attribute binds, if it binds one.
    fn attribute(&mut self, attribute: &Attribute, is_component: bool) -> Option<Item> {
        let (name, value, here) =
            (self.name_of(attribute), attribute.value.clone(), Extent::Element(self.elements));
        let source = &self.text[value.clone()];
        let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
        let is_interpolated = attribute.islands.iter().any(|island| island.kind != islands::Kind::Expression);
        match name {
            _ if LOOPS.contains(&name) => self.each(value, here),
            _ if is_slot(name) => self.slot(attribute),
            "*ngIf" => self.condition(value, here),
            _ if name.starts_with('*') && source.starts_with("let ") => {
                let row = self.row();
                self.alias(source["let ".len()..].split([';', ',']).next()?, row, here);
            }
            _ if name.starts_with("let-") => {
                let row = self.row();
                self.alias(&name["let-".len()..], row, here);
            }
            "th:with" | "ng-init" => self.bind(value, here),
            "x-data" | "th:object" => {
                let scope = self.value(value.clone());
                let call = self.builtin(WITH, [scope], value);
                self.statements.push(call);
            }
            "ng-controller" => {
                let (controller, alias) = source.split_once(" as ").unwrap_or((source, "$ctrl"));
                let controller = Expr::Text(controller.trim().into(), self.out.current().mark);
                let call = self.builtin(CONTROLLER, [controller], value.clone());
                let scope = self.alias(alias, call, here);
                let call = self.builtin(WITH, [scope], value);
                self.statements.push(call);
            }
            "th:replace" | "th:insert" | "th:include" => {
                let call = self.include_named(
                    source.trim_start_matches("~{").split([':', '}', ' ']).next()?,
                    value.start,
                );
                self.statements.push(call);
                attribute.islands.iter().for_each(|island| self.island(island));
            }
            _ if name.starts_with("th:") && source.contains("*{") => self.read(value),
            _ if self.markup.syntax == Syntax::Svelte
                && let [only] = &attribute.islands[..]
                && only.whole == value =>
            {
                let value = self.value(only.inside.clone());
                return Some(self.property(name.trim_start_matches("bind:"), value));
            }
            _ if name.starts_with("th:") || is_interpolated => {
                attribute.islands.iter().for_each(|island| self.island(island))
            }
            "v-bind" => return Some(Item { key: Key::Spread, value: self.value(value) }),
            _ if let Some(key) = after(&[":", "v-bind:", "v-model:", "[(", "["]) => {
                let value = self.value(value);
                return Some(self.property(key, value));
            }
            _ if is_component && name.split('.').next() == Some("v-model") => {
                let value = self.value(value);
                return Some(self.property("modelValue", value));
            }
            _ if is_component && let Some(event) = after(&["@", "v-on:", "("]) => {
                let listener = self.snippet(value).listener();
                return Some(
                    self.property(&format!("on{}", event.split('.').next()?.to_upper_camel_case()), listener),
                );
            }
            _ if after(DIRECTIVE_PREFIXES).is_some() => self.read(value),
            _ if !attribute.islands.is_empty() => {
                attribute.islands.iter().for_each(|island| self.island(island))
            }
            _ if !source.is_empty()
                && !source.contains(char::is_whitespace)
                && !DECORATIONS.contains(&name) =>
            {
                let text = Expr::Text(source.into(), self.out.mark(value));
                return Some(self.property(name, text));
            }
            _ => {}
        }
        None
    }

    fn property(&mut self, name: &str, value: Expr) -> Item {
        Item { key: Key::Name(name.to_lower_camel_case().into(), self.out.current().mark), value }
    }

    /// `#default="scope"` or `v-slot:item.title="{ item }"`, inside a component that repeats it.
    fn slot(&mut self, attribute: &Attribute) {
        let (here, row) = (Extent::Element(self.elements), self.row());
        let (name, source) = (self.name_of(attribute), self.text[attribute.value.clone()].trim());
        let column = name.split_once("item.").map(|(_, key)| key.trim_end_matches(['`', ']']));
        let mut cell = Expr::Unknown;
        if let Some(column) = column.filter(|_| row != Expr::Unknown) {
            let mark = self.out.mark(attribute.name.clone());
            let value =
                column.split('.').fold(row.clone(), |row, key| Expr::Member(Box::new(row), key.into(), mark));
            cell = self.alias("", value, here);
        }
        let Some(names) = source.strip_prefix('{') else {
            if !source.is_empty() {
                let is_scope = row != Expr::Unknown;
                self.alias(source, row, here);
                self.aliases.last_mut().into_iter().for_each(|alias| alias.is_scope = is_scope);
            }
            return;
        };
        for (name, alias) in
            names.trim_end_matches('}').split(',').map(|name| name.split_once(':').unwrap_or((name, name)))
        {
            let value = match name.trim() {
                "value" => cell.clone(),
                name if ROW_NAMES.contains(&name) => row.clone(),
                _ => Expr::Unknown,
            };
            self.alias(alias, value, here);
        }
    }
}

fn is_slot(name: &str) -> bool {
    name == "slot-scope" || name.starts_with('#') || name.starts_with("v-slot")
}
