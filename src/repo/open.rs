//! Opens the repository as git would. gix knows nothing of `git -c` or of object directories that
//! the environment names, and has rules of its own for whom to trust, so git is asked about those.
//! An ordinary call starts no process.

use std::env::var_os;
use std::io::Write;
use std::path::{Path, PathBuf};

use gix::ThreadSafeRepository;
use gix::bstr::{BString, ByteSlice};
use gix::odb::store::init::Slots;
use gix::sec::Trust;

use super::Repo;
use super::git::Git;
use crate::digest::Digest;
use crate::error::Context;
use crate::{Error, Result};

/// Git refuses a repository with an extension that it does not know. These need no asking.
const USUAL_EXTENSIONS: [&str; 4] = [
    "objectformat",
    "partialclone",
    "refstorage",
    "worktreeconfig",
];

pub(super) fn discover(cwd: &Path, slots: Slots) -> Result<ThreadSafeRepository> {
    // With less trust gix leaves the repository's config out, remotes and all, and goes on.
    let options = gix::open::Options::default_for_level(Trust::Full)
        .with_enforced_trust(Trust::Full)
        .object_store_slots(slots)
        .cli_overrides(command_line_settings(cwd)?)
        // It guards `git add`, and must not stop a file from being read.
        .config_overrides(["core.safecrlf=false"]);
    // Git's own switch for trying out `safe.directory`.
    let mut is_foreign = var_os("GIT_TEST_ASSUME_DIFFERENT_OWNER").is_some();
    let opened = match var_os("GIT_DIR") {
        // A server's hook is given `.`, which gix takes for a work tree if the directory is a `.git`.
        Some(named) => {
            let whole: PathBuf = cwd.join(named).components().collect();
            ThreadSafeRepository::open_opts(whole, options.open_path_as_is(true))
        }
        None => ThreadSafeRepository::discover_with_environment_overrides_opts(
            cwd,
            Default::default(),
            |_, trust| {
                is_foreign |= trust != Trust::Full;
                options
            },
        ),
    };
    let mut shared = opened
        .context(|| "no git repository could be opened here")
        .map_err(|error| {
            error.with_help("run this inside a repository, or make one with `git init`")
        })?;
    let repo = shared.to_thread_local();
    if var_os("GIT_DIR").is_some() && repo.config_snapshot().boolean("core.bare") == Some(false) {
        // As in the hooks of a clone with a separate git directory.
        shared.work_tree.get_or_insert_with(|| cwd.to_owned());
    }
    if is_foreign || is_unusual(&repo) {
        let asked = Git::in_folder(cwd, ["rev-parse", "--git-dir"]).run();
        asked.map_err(|error| error.within("could not open the repository"))?;
    }
    // To git, `GIT_NAMESPACE` limits only what a server shows its clients.
    shared.refs.namespace = None;
    Ok(shared)
}

/// What `git -c` and `--config-env` set, as `key=value`, with includes followed.
fn command_line_settings(cwd: &Path) -> Result<Vec<BString>> {
    if var_os("GIT_CONFIG_PARAMETERS").is_none_or(|settings| settings.is_empty()) {
        return Ok(Vec::new());
    }
    let listing = Git::in_folder(cwd, ["config", "--list", "--show-scope", "--null"]);
    // gix reads the numbered variables itself.
    let listed = listing.env("GIT_CONFIG_COUNT", "0").bytes()?;
    let fields: Vec<_> = listed.split_str("\0").collect();
    let settings = fields.chunks_exact(2).filter(|it| it[0] == b"command");
    // gix would split a key that holds `=`, which only a URL or a branch's name can.
    let has_plain_key = |setting: &&[u8]| !setting.lines().take(1).any(|key| key.contains(&b'='));
    let settings = settings.map(|it| it[1]).filter(has_plain_key);
    Ok(settings
        .map(|it| it.replacen("\n", "=", 1).into())
        .collect())
}

/// Whether git may refuse the repository for a reason other than its owner.
fn is_unusual(repo: &gix::Repository) -> bool {
    let config = repo.config_snapshot();
    let sections = config.plumbing().sections_by_name("extensions");
    let is_usual = |name: &str| USUAL_EXTENSIONS.contains(&name.to_lowercase().as_str());
    let mut sections = sections.into_iter().flatten();
    sections.any(|section| section.value_names().any(|name| !is_usual(name.as_ref())))
        || config.string("safe.bareRepository").is_some()
}

/// Whether the environment names object directories, as git does for a server's hook while the
/// pushed objects are in quarantine.
pub(super) fn has_object_overrides() -> bool {
    let names = ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"];
    names.iter().any(|name| var_os(name).is_some())
}

impl Repo {
    /// The objects that git sees under [`has_object_overrides`]. gix takes further directories
    /// only from an `info/alternates` file, so it is given an empty store with such a file.
    pub(super) fn overridden_objects(&self, slots: Slots) -> Result<gix::odb::Store> {
        let own = self.git_path("objects")?;
        let counted = self.git(["count-objects", "--verbose"]).run()?;
        let others = counted
            .lines()
            .filter_map(|it| it.strip_prefix("alternate: "));
        // A quoted path is as that file takes it. An old git prints a relative one as it was given.
        let others = others.map(|it| {
            if it.starts_with('"') {
                it.into()
            } else {
                self.top().join(it)
            }
        });
        let list: String = [own.clone()]
            .into_iter()
            .chain(others)
            .map(|it| format!("{}\n", it.display()))
            .collect();
        // At the end of a quarantine git deletes what starts with a dot, and keeps the rest.
        let store = own.join(format!(".git-fact-{}", &Digest::of(&list).hex()[..12]));
        let open = || {
            let info = store.join("info");
            if !info.join("alternates").exists() {
                std::fs::create_dir_all(&info)?;
                let mut file = tempfile::NamedTempFile::new_in(&info)?;
                file.write_all(list.as_bytes())?;
                file.persist(info.join("alternates"))?;
            }
            let options = gix::odb::store::init::Options {
                slots,
                ..Default::default()
            };
            let hash = self.shared.objects.object_hash();
            gix::odb::Store::at_opts(store.clone(), hash, &mut std::iter::empty(), options)
        };
        open().context(|| format!("cannot open the objects in {}", own.display()))
    }
}

/// A ref that is written during a quarantine would point at nothing once the push is refused.
pub(super) fn refuse_in_quarantine() -> Result<()> {
    match var_os("GIT_QUARANTINE_PATH") {
        None => Ok(()),
        Some(_) => Err(
            Error::new("git allows no ref to change before a push is accepted")
                .with_help("write from the post-receive hook"),
        ),
    }
}
