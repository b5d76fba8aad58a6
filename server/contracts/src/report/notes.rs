//! Says why some results are missing or stale.

use api_documents::manifest::{FILE_ENDING, is_manifest};
use api_source::{lower::FileKind, summary::Content};
use precedent_base::{Location, Malformed, Position, Range, RelPath};

use super::Note;
use crate::world::World;

/// Most YAML in a repository is data that no API check needs.
fn is_about_apis(path: &RelPath) -> bool {
    let is_data = FileKind::of(path) == Some(FileKind::Config);
    !is_data
        || ["application", "bootstrap", "compose", "api", "swagger", FILE_ENDING]
            .iter()
            .any(|word| path.name().contains(word))
}

/// Only applications that serve or call an API get notes: elsewhere a syntax error is not Precedent's business.
pub(crate) fn notes(world: &World) -> Vec<Note> {
    let analysed = world.apps.iter().zip(&world.analyses).filter(|(_, analysis)| {
        analysis.has_failed || !analysis.surface.endpoints.is_empty() || !analysis.usage.calls.is_empty()
    });
    let mut notes = Vec::new();
    for (app, analysis) in analysed.clone() {
        for (place, cause) in &analysis.gaps {
            notes.push(Note {
                location: Some(world.snapshot.locate(analysis.surface_places.get(*place))),
                message: cause.clone(),
            });
        }
        if analysis.has_failed {
            notes.push(Note {
                location: None,
                message: format!(
                    "{} could not be analysed, after a fault in Precedent. Please report it",
                    app.name
                ),
            });
        }
    }
    for (path, file) in world.flawed.iter().filter_map(|path| world.snapshot.files.get_key_value(path)) {
        let is_unread = file.used.summary.content == Content::Nothing && is_about_apis(path);
        let matters = is_manifest(path)
            || file.used.may_touch_http
            || (is_unread && ["openapi", "swagger"].contains(&path.stem()))
            || analysed.clone().any(|(app, _)| is_unread || app.holds(path));
        let (range, message) = match &file.damage {
            _ if !matters => continue,
            Some(damage) if file.is_sound() => (
                damage.range,
                format!("API checks use the last version of this file that could be read: {}", damage.reason),
            ),
            Some(damage) => (
                damage.range,
                format!("API checks may miss what this file declares or reads: {}", damage.reason),
            ),
            None if let Some(line) = file.used.summary.malformed_line => {
                let start = Position { line: line - 1, column: 0 };
                (Range { start, end: start }, Malformed { line }.to_string())
            }
            None => continue,
        };
        notes.push(Note { location: Some(Location { path: path.clone(), range }), message });
    }
    notes
}
