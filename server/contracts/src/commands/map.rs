//! `api map`: the applications, and which of them uses which.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use api_model::usage::Confidence;
use precedent_base::{text::printable_line, words::count};
use serde::Serialize;

use crate::{Contracts, dependency::Dependency};

/// In the picture: an application's box, and the room from one box's corner to the next.
const BOX: [usize; 2] = [190, 34];
const CELL: [usize; 2] = [330, 58];

/// It displays as Mermaid.
#[derive(Clone, Debug, Serialize)]
pub struct Map {
    pub applications: Vec<String>,
    pub dependencies: Vec<Arrow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Arrow {
    pub consumer: String,
    pub provider: String,
    pub endpoints: usize,
    pub fields: usize,
    /// All its evidence is `possible`.
    pub possible: bool,
}

impl Contracts {
    pub fn map(&mut self) -> Map {
        self.report();
        let (mut applications, mut dependencies) = (BTreeSet::new(), Vec::new());
        for api in self.providers().into_iter().map(|app| &self.now.apps[app]) {
            let mut by_consumer = BTreeMap::<&String, Vec<&Dependency>>::new();
            let others = self.dependencies_on(&api.folder).into_iter().filter(|it| it.consumer != api.name);
            others.for_each(|used| by_consumer.entry(&used.consumer).or_default().push(used));
            applications.extend(by_consumer.keys().copied().chain([&api.name]).cloned());
            dependencies.extend(by_consumer.into_iter().map(|(consumer, uses)| Arrow {
                consumer: consumer.clone(),
                provider: api.name.clone(),
                endpoints: BTreeSet::from_iter(uses.iter().map(|it| it.endpoint.as_str())).len(),
                fields: uses.iter().filter(|it| !it.path.is_empty()).count(),
                possible:
                    uses.iter().flat_map(|it| &it.sightings).all(|it| it.confidence == Confidence::Possible),
            }));
        }
        Map { applications: Vec::from_iter(applications), dependencies }
    }

    /// "3 applications, with 14 endpoints", unless none is served or called.
    pub fn extent(&self) -> Option<String> {
        let own = || self.now.apps.iter().zip(&self.now.analyses).filter(|(app, _)| app.is_own());
        let endpoints = own().map(|(_, analysis)| analysis.surface.endpoints.len()).sum();
        (endpoints > 0 || self.links.dependencies().next().is_some())
            .then(|| format!("{} with {}", count(own().count(), "application"), count(endpoints, "endpoint")))
    }
}

/// Mermaid and SVG both take numbered characters, which start with `lead`.
fn with_entities(text: &str, lead: &str) -> String {
    let plain = |it: char| {
        if it.is_alphanumeric() || " -.,".contains(it) {
            it.to_string()
        } else {
            format!("{lead}{};", u32::from(it))
        }
    };
    printable_line(text).chars().map(plain).collect()
}

impl Map {
    /// Each with the numbers of its two ends.
    fn arrows(&self) -> impl Iterator<Item = (usize, usize, &Arrow)> {
        let number = |name| self.applications.binary_search(name).unwrap_or_default();
        self.dependencies.iter().map(move |arrow| (number(&arrow.consumer), number(&arrow.provider), arrow))
    }

    pub fn dot(&self) -> String {
        let quoted = |name: &str| printable_line(name).replace('\\', "\\\\").replace('"', "\\\"");
        let nodes = self
            .applications
            .iter()
            .enumerate()
            .map(|(at, name)| format!("  a{at} [label=\"{}\"]\n", quoted(name)));
        let edges = self.arrows().map(|(from, to, arrow)| {
            let style = if arrow.possible { ", style=dashed" } else { "" };
            format!("  a{from} -> a{to} [label=\"{}\"{style}]\n", count(arrow.endpoints, "endpoint"))
        });
        format!("digraph {{\n  rankdir=LR\n  node [shape=box]\n{}}}\n", String::from_iter(nodes.chain(edges)))
    }

    /// An application stands one column to the right of its callers, as far as a circle of calls allows.
    fn corners(&self) -> Vec<[usize; 2]> {
        let mut columns = vec![0; self.applications.len()];
        for _ in 0..self.applications.len().min(6) {
            let before = columns.clone();
            self.arrows().for_each(|(from, to, _)| columns[to] = columns[to].max(before[from] + 1));
        }
        let used = Vec::from_iter(BTreeSet::from_iter(&columns));
        let corner = |(at, column)| {
            let row = columns[..at].iter().filter(|&other| other == column).count();
            [4 + CELL[0] * used.binary_search(&column).unwrap_or_default(), 4 + CELL[1] * row]
        };
        columns.iter().enumerate().map(corner).collect()
    }

    /// For an editor, which draws neither Mermaid nor DOT by itself. Its colours suit a light theme and a dark one.
    pub fn svg(&self) -> String {
        let (corners, [wide, high]) = (self.corners(), BOX);
        let [width, height] =
            [0, 1].map(|axis| corners.iter().map(|it| it[axis]).max().unwrap_or(0) + BOX[axis] + 8);
        let curves = self.arrows().map(|(from, to, arrow)| {
            let ([x1, y1], [x2, y2]) = ([corners[from][0] + wide, corners[from][1] + high / 2], [corners[to][0], corners[to][1] + high / 2]);
            let dashes = if arrow.possible { 4 } else { 0 };
            format!(r##"<path d="M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}" fill="none" stroke="#888" stroke-dasharray="{dashes}" marker-end="url(#tip)"/>"##, x1 + 70, x2.saturating_sub(70))
        });
        let boxes = self.applications.iter().zip(&corners).map(|(name, [x, y])| {
            let label = with_entities(&precedent_base::text::truncated(name, 26), "&#");
            format!(r##"<rect x="{x}" y="{y}" width="{wide}" height="{high}" rx="5" fill="#2b6cb0"/><text x="{}" y="{}" fill="#fff">{label}</text>"##, x + wide / 2, y + 22)
        });
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" text-anchor="middle"><marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z" fill="#888"/></marker>{}</svg>"##,
            String::from_iter(curves.chain(boxes))
        )
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "flowchart LR")?;
        for (at, name) in self.applications.iter().enumerate() {
            writeln!(f, "  a{at}[\"{}\"]", with_entities(name, "#"))?;
        }
        self.arrows().try_for_each(|(from, to, arrow)| {
            writeln!(
                f,
                "  a{from} {}|{}| a{to}",
                if arrow.possible { "-.->" } else { "-->" },
                count(arrow.endpoints, "endpoint")
            )
        })
    }
}
