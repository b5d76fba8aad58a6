//! The options that every command takes, and what they give it: a workspace and a way to print.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail};
use precedent_base::{Date, words::terminal_text};
use precedent_project::{Home, Repository, Root, relative_path, web_address};
use precedent_workspace::{Options, Workspace};
use serde::Serialize;
use serde_json::Value;

use super::{annotations::Annotations, output};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct Invocation {
    /// Work as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Use this date, such as 2026-03-02, in place of today's
    #[arg(long, global = true, value_name = "DATE", value_parser = date)]
    pub(super) today: Option<Date>,
    /// With json, standard output holds one JSON object and nothing else
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for check and api diff
    Sarif,
    /// Annotations in GitHub Actions, for check and api diff
    Github,
    /// A summary for a comment on a pull request, for check and api diff
    Markdown,
}

impl Invocation {
    pub(super) fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    pub(super) fn is_for_code_host(&self) -> bool {
        matches!(self.format, Format::Sarif | Format::Github | Format::Markdown)
    }

    /// `findings` are as JSON has them, with paths from `folder`. `error` says why the run was incomplete.
    pub(super) fn annotate(
        &self,
        findings: &Value,
        (remarks, error): (Vec<String>, Option<String>),
        folder: &Path,
    ) -> anyhow::Result<()> {
        let folder = Root::at(folder)?;
        let top = Repository::top_above(folder.path()).unwrap_or(folder.path());
        // `REVISION:FILE` counts from the top already.
        let from_top = |path: &str| match path.split_once(':').filter(|_| !folder.path().join(path).exists())
        {
            Some((_, file)) => file.to_owned(),
            None if Path::new(path).is_absolute() => relative_path(top, Path::new(path)).to_string(),
            None => relative_path(top, &folder.absolute(&path.into())).to_string(),
        };
        let mut annotations = Annotations::new(findings, remarks, error, from_top)?;
        annotations.add_addresses(|path, line| {
            let file = dunce::canonicalize(top.join(path)).ok()?;
            (self.format == Format::Markdown || Repository::top_above(&file) != Some(top))
                .then(|| web_address(&file, line))?
        });
        match self.format {
            Format::Sarif => output::json(&annotations.sarif()),
            Format::Markdown => output::exact(&annotations.markdown()).map(drop),
            _ => output::exact(&annotations.github()).map(drop),
        }
    }

    pub(super) fn date(&self) -> Date {
        self.today.unwrap_or_else(|| jiff::ZonedDateTime::now().date())
    }

    /// Prints a command's result: `Serialize` gives its JSON object and `Display` its text.
    pub(super) fn print(&self, result: &(impl Serialize + Display)) -> anyhow::Result<ExitCode> {
        if self.is_json() {
            output::json(result)?;
        } else {
            output::styled(&format!("{}\n", terminal_text(result.to_string().trim_end())))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// For a result that has no type of its own. `text` is as [`output::styled`] takes it.
    pub(super) fn print_either(&self, object: &Value, text: &str) -> anyhow::Result<ExitCode> {
        if self.is_json() { output::json(object) } else { output::styled(text) }.map(|()| ExitCode::SUCCESS)
    }

    /// A path that the user typed, spelt as they typed it unless `-C` moves it.
    pub(super) fn located(&self, typed: &Path) -> PathBuf {
        self.directory.as_ref().map_or_else(|| typed.to_owned(), |folder| folder.join(typed))
    }

    /// Where the command is to work. Join the paths that the user typed to it.
    pub(super) fn folder(&self) -> &Path {
        self.directory.as_deref().unwrap_or(Path::new("."))
    }

    pub(super) fn home(&self) -> anyhow::Result<Home> {
        Ok(Home::from_environment()?)
    }

    /// The workspace around [`Invocation::folder`], not yet scanned. A wrong setting is an error.
    pub(super) fn workspace(&self) -> anyhow::Result<Workspace> {
        let workspace = self.open(self.folder(), Options::default())?;
        require_good_settings(&workspace).map(|()| workspace)
    }

    /// The workspace around `folder`, whatever state its settings are in.
    pub(super) fn open(&self, folder: &Path, options: Options) -> anyhow::Result<Workspace> {
        let home = self.home()?;
        let root =
            Root::find(folder, &home).with_context(|| format!("cannot work in {}", folder.display()))?;
        Ok(Workspace::open(root, home, Options { today: self.today, ..options }))
    }
}

/// Scans a workspace. That finds its nested settings files, so a wrong setting is an error here too.
pub(super) fn scan(workspace: &mut Workspace) -> anyhow::Result<()> {
    require_good_settings(workspace)?;
    super::indexing::scan(workspace)?;
    require_good_settings(workspace)
}

pub(super) fn require_good_settings(workspace: &Workspace) -> anyhow::Result<()> {
    let errors: Vec<_> = workspace.settings_errors().iter().map(ToString::to_string).collect();
    if !errors.is_empty() {
        bail!("{}", errors.join("\n"));
    }
    Ok(())
}

pub(super) fn date(text: &str) -> Result<Date, String> {
    text.parse().map_err(|_| "write a real date as year-month-day, such as 2026-03-02".to_owned())
}
