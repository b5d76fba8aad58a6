//! `precedent run`: a program or a test command, with the tutor watching.

use std::{
    ffi::OsString,
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context as _, anyhow, ensure};
use precedent_base::words::{near_misses, terminal_text};
use precedent_workspace::{
    Options,
    tutor::{Limit, Outcome, Program, RunRequest, Verdict},
};

use super::{Invocation, invocation::require_good_settings, output};

/// More mistakes than this are counted. The JSON holds them all.
const MOST_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(
    override_usage = "precedent run [OPTIONS] FILE [ARG]...\n       precedent run [OPTIONS] -- COMMAND..."
)]
pub(super) struct Arguments {
    /// Give the program this file as its input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Count any other output than this file's as a wrong answer
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// Neither read nor write the memory, as when marking
    #[arg(long)]
    no_record: bool,
    /// Lift a limit: time, memory, output, keys, writes or network
    #[arg(long, value_name = "LIMIT", value_delimiter = ',')]
    allow: Vec<Limit>,
    /// Stop after this long, not counting the wait for input [default: 7, and none in a terminal]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: Option<u32>,
    /// End by naming the limits that applied
    #[arg(long)]
    show_limits: bool,
    /// Exit with status 0, however the program ended
    #[arg(long)]
    exit_zero: bool,
    /// A Python or Java file, or a notebook, and its arguments; or, after --, a command such as pytest or mvn test
    #[arg(value_name = "FILE", required = true)]
    words: Vec<OsString>,
}

/// In `run FILE ...`, moves whatever is not an option of ours behind a `--`, so that it reaches the program.
pub(super) fn set_program_arguments_apart(
    words: Vec<OsString>,
    parser: fn() -> clap::Command,
) -> Vec<OsString> {
    if !words.iter().any(|word| word == "run") {
        return words;
    }
    // The parser has no `--help` until it is built, so after FILE that is the program's too.
    let parser = parser();
    let of_run = parser.find_subcommand("run").into_iter().flat_map(clap::Command::get_arguments);
    let options: Vec<_> = parser.get_arguments().chain(of_run).collect();
    let (mut ours, mut theirs, mut is_run) = (Vec::new(), Vec::new(), false);
    let mut rest = words.iter().cloned();
    ours.extend(rest.next());
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy().into_owned();
        let name = text.split('=').next().unwrap_or_default();
        let option = options.iter().find(|option| {
            option.get_long().is_some_and(|long| name == format!("--{long}"))
                || option.get_short().is_some_and(|short| name == format!("-{short}"))
        });
        if let Some(option) = option {
            ours.push(word);
            if option.get_action().takes_values() && name == text {
                ours.extend(rest.next());
            }
        } else if text == "--" {
            theirs.extend(rest.by_ref());
        } else if theirs.is_empty() && text.starts_with('-') {
            ours.push(word);
        } else if is_run {
            theirs.push(word);
        } else if text == "run" {
            is_run = true;
            ours.push(word);
        } else {
            return words;
        }
    }
    if is_run { [ours, vec!["--".into()], theirs].concat() } else { words }
}

pub(super) fn run(cli: &Invocation, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let folder = dunce::canonicalize(cli.folder())
        .with_context(|| format!("cannot work in {}", cli.folder().display()))?;
    let mut words = arguments.words;
    // The parser does not say whether `--` came before the first word or later.
    let is_command = std::env::args_os().skip_while(|word| word != "--").skip(1).eq(words.iter().cloned());
    let first = words.remove(0);
    let mut workspace = cli.open(&folder, Options::default())?;
    let program = if is_command {
        Program::Command(first)
    } else {
        let file = dunce::canonicalize(folder.join(&first)).map_err(|error| {
            let advice = advice(&folder, Path::new(&first), &words).map(|advice| format!(". {advice}"));
            anyhow!("cannot run {}: {error}{}", first.display(), advice.unwrap_or_default())
        })?;
        ensure!(file.is_file(), "cannot run {}: it is not a file", first.display());
        if workspace.context.root.relative(&file).is_none() {
            workspace = cli.open(file.parent().unwrap_or(&folder), Options::default())?;
        }
        Program::File(file)
    };
    let plan = workspace.with_study(|study| {
        study.plan_run(RunRequest {
            program,
            arguments: words,
            input: arguments.input.map(|file| folder.join(file)),
            expect: arguments.expect.map(|file| folder.join(file)),
            is_recorded: !arguments.no_record,
            allow: arguments.allow,
            time_limit: arguments.time_limit.map(|seconds| Duration::from_secs(seconds.into())),
            echo: !cli.is_json(),
            is_at_terminal: io::stdin().is_terminal() && io::stderr().is_terminal() && !cli.is_json(),
            folder,
        })
    })?;
    require_good_settings(&workspace)?;
    let run = plan.execute()?;
    let verdict = workspace.with_study(|study| study.conclude_run(&plan, run));
    if cli.is_json() {
        output::json(&verdict)?;
    } else {
        let mut text = describe(&verdict);
        if !arguments.no_record && verdict.mistakes.iter().any(|told| told.outcome != Outcome::Interrupted) {
            text = format!(
                "{}\n\x1b[2mStuck? `precedent tutor hint` gives the next hint.\x1b[0m\n",
                text.trim_end()
            );
        }
        if arguments.show_limits {
            let applied =
                Vec::from_iter(verdict.protections.iter().map(|protection| protection.text.as_str()));
            text += &format!(
                "Limits: {}.\n",
                if applied.is_empty() { "none".to_owned() } else { applied.join(", ") }
            );
        }
        if !text.is_empty() {
            output::aside(&format!("\n{text}"));
        }
    }
    if arguments.exit_zero {
        return Ok(ExitCode::SUCCESS);
    }
    // Windows has statuses that do not fit a byte, and none of them may become 0.
    Ok(ExitCode::from(u8::try_from(verdict.status.unwrap_or_default()).unwrap_or(1)))
}

/// What was meant by a file that is not there.
fn advice(folder: &Path, typed: &Path, arguments: &[OsString]) -> Option<String> {
    let name = typed.file_name()?.to_str()?;
    let is_interpreter = ["python", "python3", "py", "java"].contains(&name);
    if let Some(file) = arguments.first().filter(|file| is_interpreter && is_program(Path::new(file))) {
        return Some(format!("Name the file alone: `precedent run {}`", file.display()));
    }
    let beside = fs::read_dir(folder.join(typed.parent()?)).into_iter().flatten().flatten();
    let programs = beside.filter_map(|entry| entry.file_name().into_string().ok());
    let programs = Vec::from_iter(programs.filter(|name| is_program(Path::new(name))));
    let meant = match typed.extension() {
        Some(_) => near_misses(name, programs.iter().map(String::as_str)).first().copied(),
        None => programs.iter().map(String::as_str).find(|it| Path::new(it).file_stem() == typed.file_name()),
    };
    match meant {
        Some(meant) => Some(format!("Did you mean {}?", typed.with_file_name(meant).display())),
        None => typed.extension().is_none().then(|| "To run a command, put `--` before it".to_owned()),
    }
}

pub(super) fn is_program(file: &Path) -> bool {
    file.extension().is_some_and(|extension| ["py", "java", "ipynb"].iter().any(|it| extension == *it))
}

/// A terminal breaks a long line in the middle of a word. Text between backticks is code, and is left alone.
fn sentence_per_line(text: &str) -> String {
    let parts = text.split('`').enumerate();
    let parts =
        parts.map(|(at, part)| if at % 2 == 0 { part.replace(". ", ".\n  ") } else { part.to_owned() });
    Vec::from_iter(parts).join("`")
}

/// For a terminal, with colour codes.
pub(super) fn describe(verdict: &Verdict) -> String {
    let mut text = String::new();
    for told in verdict.mistakes.iter().take(MOST_SHOWN) {
        let rule = told.kind.as_ref().map_or("tutor".to_owned(), |kind| format!("tutor/{kind}"));
        let mut place = told.place.as_ref().map_or(String::new(), |place| format!(" at {place}"));
        place.extend(told.function.as_ref().map(|function| format!(", in {function}()")));
        text += &format!("\x1b[1;96m{rule}\x1b[0m{}\n", terminal_text(&place));
        if !told.excerpt.is_empty() {
            text += &format!("  \x1b[96m|\x1b[0m {}\n", terminal_text(&told.excerpt));
        }
        if told.exception.is_none() && told.kind.is_some() && told.outcome == Outcome::WrongAnswer {
            text += &format!("  Wrong answer: {}.\n", terminal_text(&told.message));
        }
        for observation in &told.observations {
            text += &format!("  {}\n", terminal_text(observation));
        }
        text += &format!("  {}\n\n", sentence_per_line(&terminal_text(&told.hint)));
    }
    if let Some(rest) = verdict.mistakes.len().checked_sub(MOST_SHOWN).filter(|&rest| rest > 0) {
        text += &format!("And {rest} more, which `precedent tutor progress` lists.\n");
    }
    for kind in &verdict.resolved {
        text += &format!("\x1b[1;92mresolved\x1b[0m: tutor/{kind}. This run no longer makes that mistake.\n");
    }
    for note in verdict.notes.iter().chain(&verdict.warnings) {
        text += &format!("{}: {}\n", output::NOTE, terminal_text(note));
    }
    text
}
