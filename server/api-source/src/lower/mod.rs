//! Turns one file into its summary.

mod build_files;
mod builder;
mod config_files;
mod declarations;
mod expressions;
mod file_kind;
mod forms;
mod indentation;
mod literals;
mod markup;
mod mending;
mod razor;
mod spelling;
mod tokens;
mod versions;

use precedent_base::{RelPath, Span};
use precedent_syntax::{Document, FlatTree, Language};

use self::{
    builder::Builder,
    expressions::Lowering,
    forms::Forms,
    markup::{Markup, Syntax},
    spelling::Spelling,
};
use crate::summary::{Content, Damage, Function, Summary};

pub use self::{
    file_kind::{FileKind, is_build_file, is_bundled, is_compiler_settings, is_component, size_limit_of},
    markup::{COMPONENT, CONTEXT, CONTROLLER, INCLUDE, ROW_PROPERTIES, WITH},
    versions::is_lock_file,
};
pub use file_kind::is_third_party;

pub fn summarize(path: &RelPath, document: &Document) -> Summary {
    let text = document.text();
    let mut out = Builder::default();
    out.code.functions.push(Function::default());
    let (content, fault) = match FileKind::of(path) {
        Some(FileKind::Source(language)) if !file_kind::is_bundled(language, text) => {
            let mended = mending::mended(document);
            let fault = lower_source(mended.as_ref().unwrap_or(document), &mut out);
            out.code.is_generated =
                out.code.dialect.rules().has_structural_types && file_kind::says_generated(text);
            (Content::Code(out.code), fault)
        }
        Some(FileKind::Markup) if !file_kind::is_generated_page(text) => {
            let markup = Markup::parse(text, 0..text.len(), Syntax::of(path));
            // Server-side tags inside a script are not JavaScript, so an error there says nothing.
            if let Some(scripts) = markup.inline_scripts() {
                lower_source(&scripts, &mut out);
            }
            out.code.template = Some(markup.lower(&mut out));
            (Content::Code(out.code), None)
        }
        Some(FileKind::Razor) => {
            // Markup can be cut up into code that is not whole, so an error there says nothing.
            let code = razor::CodeOfPage::of(path.stem(), text);
            lower_source(&Document::new(Some(Language::CSharp), &code.text), &mut out);
            out.marks.iter_mut().for_each(|span| *span = code.in_page(*span));
            out.code.classes.iter_mut().for_each(|class| class.broken = false);
            (Content::Code(out.code), None)
        }
        Some(FileKind::OtherLanguage(_)) => {
            tokens::lower(text, &mut out);
            (Content::Code(out.code), None)
        }
        Some(FileKind::Build) => split(build_files::read(path, text).map(Content::Config)),
        Some(FileKind::Config) => split(config_files::read(path, text)),
        _ => (Content::Nothing, None),
    };
    let lines = document.lines().clone();
    let damage = fault.map(|(span, reason)| Damage { range: lines.range(span), reason });
    Summary { content, marks: out.marks, lines, damage, malformed_line: None }
}

/// Where a file is broken, and how.
type Fault = (Span, String);

fn split(result: Result<Content, Fault>) -> (Content, Option<Fault>) {
    result.map_or_else(|fault| (Content::Nothing, Some(fault)), |content| (content, None))
}

fn lower_source(document: &Document, out: &mut Builder) -> Option<Fault> {
    let (Some(language), Some(tree)) = (document.language(), FlatTree::of(document)) else {
        return Some((Span::default(), "parsing it takes too long".to_owned()));
    };
    let (root, text, spelling) = (tree.root(), tree.text(), Spelling::of(language));
    let forms = Forms::beneath(root, language);
    out.code.dialect = spelling.dialect;
    let statements = Lowering::new(text, &forms, &spelling, out).file(root);
    out.current().body = Some(builder::effects(statements));
    out.current().encloses = true;
    let reason =
        if spelling.is_lenient { "a declaration could not be parsed" } else { "it has a syntax error" };
    let error = forms.first_error(root, spelling.is_lenient).map(|node| (node.span(), reason));
    let misplaced = || (language == Language::Python).then(|| indentation::first_error(root, text)).flatten();
    let error = error.or_else(|| misplaced().map(|node| (node.span(), "it is wrongly indented")));
    error.or(out.trouble).map(|(span, reason)| (span, reason.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::{Document, RelPath, summarize};

    #[test]
    fn only_a_long_script_in_one_line_is_left_out_of_a_page() {
        let marks = |line: &str, count: usize| {
            let page = format!("<script>{}</script>\n<script>b.c</script>", line.repeat(count));
            summarize(&RelPath::new("page.html"), &Document::new(None, &page)).marks.len()
        };
        assert_eq!(marks("get('/a');", 6000), marks("", 0));
        assert!(marks("get('/a');", 60) > 60 && marks("get('/a');\n", 6000) > 6000);
    }
}
