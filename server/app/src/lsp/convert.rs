//! Findings, fixes and commands, in the protocol's terms.

use precedent_base::{Finding, Fix, Severity, Tag};
use precedent_workspace::{self as workspace, Context};
use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::{editor::Editor, places::Places};

pub(super) const SHOW_LOCATIONS: &str = "precedent.showLocations";

pub(super) const APPLY_EDIT: &str = "precedent.applyEdit";

pub(super) fn diagnostic(
    editor: &Editor,
    context: &Context,
    places: &Places,
    finding: &Finding,
) -> Diagnostic {
    let related = finding.related.iter().filter_map(|related| {
        let location = places.location(context, &related.location)?;
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    let mut message = finding.message.clone();
    if !editor.abilities.shows_related {
        for related in &finding.related {
            message +=
                &format!("\n{}:{}: {}", related.location.path, related.location.line(), related.message);
        }
    }
    Diagnostic {
        range: places.range(context, &finding.location.path, finding.location.range),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Information => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.clone())),
        code_description: editor
            .abilities
            .links_codes
            .then(|| places.rule_page(context, &finding.rule))
            .flatten()
            .map(|href| CodeDescription { href }),
        source: Some("precedent".to_owned()),
        message,
        related_information: editor.abilities.shows_related.then(|| related.collect()),
        tags: finding.tag.map(|Tag::Deprecated| vec![DiagnosticTag::DEPRECATED]),
        data: Some(json!({ "id": finding.id })),
    }
}

pub(super) fn command(command: workspace::Command, uri: &Uri) -> Command {
    let mut arguments = command.arguments;
    arguments["uri"] = json!(uri);
    Command { title: command.title, command: command.name.to_owned(), arguments: Some(vec![arguments]) }
}

/// For an editor that takes only commands as code actions.
pub(super) fn as_command(action: CodeAction, uri: &Uri) -> Command {
    let CodeAction { title, edit, command: own, .. } = action;
    own.unwrap_or_else(|| {
        command(workspace::Command { title, name: APPLY_EDIT, arguments: json!({ "edit": edit }) }, uri)
    })
}

pub(super) fn workspace_edit(
    editor: &Editor,
    context: &Context,
    places: &Places,
    fixes: &[Fix],
) -> Option<WorkspaceEdit> {
    let mut files = Vec::new();
    for fix in fixes {
        let edits = fix.edits.iter().map(|edit| {
            let range = context.with_document(&fix.path, |document| document.lines().range(edit.span))?;
            Some(TextEdit::new(places.range(context, &fix.path, range), edit.text.clone()))
        });
        files.push((places.uri(context, &fix.path)?, edits.collect::<Option<Vec<_>>>()?));
    }
    if !editor.abilities.takes_versioned_edits {
        return Some(WorkspaceEdit::new(files.into_iter().collect()));
    }
    let versioned = files.into_iter().zip(fixes).map(|((uri, edits), fix)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            uri,
            version: places.open.get(&fix.path).map(|open| open.version),
        },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    Some(WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(versioned.collect())),
        ..WorkspaceEdit::default()
    })
}
