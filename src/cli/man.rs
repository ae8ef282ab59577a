//! Git turns `git fact --help` into `man git-fact`, so the pages must be where `man` looks.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use git_fact::doctor::manual_page;
use git_fact::error::Context;
use git_fact::text::{counted, quoted, visible};
use git_fact::{Error, Result};

use super::{Cli, Exit, output};

/// Print the manual page, or install it so that `git fact --help` works
#[derive(clap::Args)]
pub struct Args {
    /// Write every command's page where man looks. Exit 1 if man still does not find them
    #[arg(long)]
    install: bool,
    /// Write them into this directory instead, such as a package's share/man/man1
    #[arg(long, requires = "install", value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    match (args.install, args.dir) {
        (false, _) => output::raw(page(&commands()[0])?)?,
        (true, Some(folder)) => write_pages(&folder)?,
        (true, None) => return install(),
    }
    Ok(Exit::Clean)
}

/// `git fact` itself, then each command, followed by those below it.
pub fn commands() -> Vec<clap::Command> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let (mut all, mut waiting) = (Vec::new(), vec![&root]);
    while let Some(command) = waiting.pop() {
        all.push(command.clone());
        let below: Vec<_> = command.get_subcommands().collect();
        waiting.extend(below.into_iter().rev().filter(|it| !it.is_hide_set()));
    }
    all
}

fn page(command: &clap::Command) -> Result<Vec<u8>> {
    let mut roff = Vec::new();
    clap_mangen::Man::new(command.clone())
        .source(concat!("git-fact ", env!("CARGO_PKG_VERSION")))
        .render(&mut roff)
        .context(|| "cannot make the manual")?;
    Ok(roff)
}

fn write_pages(folder: &Path) -> Result<()> {
    let commands = commands();
    for command in &commands {
        let name = command.get_display_name().unwrap_or(command.get_name());
        let (path, roff) = (folder.join(format!("{name}.1")), page(command)?);
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(path, roff))
            .context(|| format!("cannot write to {}", shown(folder)))
            .map_err(|error| {
                error.with_help("name a directory that you can write to with --dir")
            })?;
    }
    let pages = counted(commands.len(), "manual page");
    output::line(format_args!("wrote {pages} to {}", shown(folder)))
}

fn install() -> Result<Exit> {
    if cfg!(windows) {
        return Err(Error::new("Git for Windows does not show manual pages")
            .suggest("use", git_fact::command::Command::Help { command: None }));
    }
    let root = match beside_the_program() {
        Some(root) if write_pages(&root.join("man1")).is_ok() => root,
        _ => {
            let root = home()?.join(".local/share/man");
            write_pages(&root.join("man1"))?;
            root
        }
    };
    if manual_page().is_none() {
        tell_man_db(&root)?;
    }
    let real = |path: &Path| dunce::canonicalize(path).ok();
    let ours = real(&root.join("man1/git-fact.1"));
    let fix = format!(
        "add this to your shell's profile: export MANPATH={}:\"$MANPATH\"",
        shown(&root)
    );
    match manual_page() {
        Some(found) if real(&found) == ours => return Ok(Exit::Clean),
        Some(found) => output::note(format_args!(
            "man finds {} first: remove it, or {fix}",
            shown(&found)
        )),
        None => output::note(format_args!(
            "man does not find them: install man if it is missing, or {fix}"
        )),
    }
    Ok(Exit::Findings)
}

/// `man` searches `PREFIX/share/man` for each `PREFIX/bin` on the `PATH`. The program's own path
/// would not do: pipx and Homebrew link to it from a directory that is not on the `PATH`.
fn beside_the_program() -> Option<PathBuf> {
    let bin = std::env::split_paths(&std::env::var_os("PATH")?)
        .find(|folder| folder.join("git-fact").is_file())
        .filter(|folder| folder.is_absolute() && folder.ends_with("bin"))?;
    Some(bin.parent()?.join("share/man"))
}

/// man-db, the `man` of most Linux systems, takes more directories from `~/.manpath`, unless
/// `MANPATH` overrides it.
fn tell_man_db(root: &Path) -> Result<()> {
    let is_man_db = ["/etc/manpath.config", "/etc/man_db.conf"]
        .iter()
        .any(|settings| Path::new(settings).exists());
    // Its settings have no quoting.
    let root = root.to_str().filter(|it| !it.contains(char::is_whitespace));
    let Some(root) = root.filter(|_| is_man_db) else {
        return Ok(());
    };
    let (file, line) = (
        home()?.join(".manpath"),
        format!("MANDATORY_MANPATH {root}"),
    );
    let before = std::fs::read(&file).unwrap_or_default();
    if String::from_utf8_lossy(&before)
        .lines()
        .any(|it| it == line)
    {
        return Ok(());
    }
    let is_mid_line = before.last().is_some_and(|last| *last != b'\n');
    let mut appending = std::fs::File::options();
    let opened = appending.create(true).append(true).open(&file);
    opened
        .and_then(|mut to| writeln!(to, "{}{line}", if is_mid_line { "\n" } else { "" }))
        .context(|| format!("cannot write {}", shown(&file)))?;
    output::line(format_args!("added the directory to {}", shown(&file)))
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().ok_or_else(|| {
        Error::new("there is no home directory for the manual")
            .with_help("name a directory with --dir")
    })
}

fn shown(path: &Path) -> String {
    visible(&quoted(&path.to_string_lossy())).into_owned()
}
