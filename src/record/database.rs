//! A fingerprint of the database that the environment points a command at.
//!
//! A count means nothing without its database, and the ledger may hold neither credentials nor a
//! host's name. So the target is hashed, with the fact's name as salt.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::Str;
use crate::digest::Digest;

/// What the PostgreSQL and MySQL clients read unasked, and the value that each has when unset.
const AMBIENT: [(&str, &str); 7] = [
    ("PGHOST", ""),
    ("PGHOSTADDR", ""),
    ("PGPORT", "5432"),
    ("PGDATABASE", ""),
    ("PGSERVICE", ""),
    ("MYSQL_HOST", ""),
    ("MYSQL_TCP_PORT", "3306"),
];

/// `root` is where the command runs.
pub fn fingerprint(
    name: &str,
    command: &str,
    root: &Path,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Option<Str> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{?([A-Za-z_][A-Za-z0-9_]*)").unwrap());
    let ambient = AMBIENT.iter().filter_map(|(key, unset)| {
        variable(key)
            .filter(|value| !value.is_empty() && value != unset)
            .map(|value| format!("{key}={value}"))
    });
    let named = NAMED
        .captures_iter(command)
        .filter_map(|found| variable(&found[1]))
        .filter_map(|value| address(&value).or_else(|| file(root, &value)));
    let parts: Vec<String> = ambient.chain(named).collect();
    let salted = std::iter::once(name).chain(parts.iter().map(String::as_str));
    (!parts.is_empty()).then(|| Digest::of_parts(salted).hex()[..12].into())
}

/// Whether a fact that was measured with no database in the environment should mind one now.
pub fn is_about_one(name: &str, command: &str) -> bool {
    name.contains('@')
        || ["psql", "pg_", "mysql", "mariadb"]
            .iter()
            .any(|client| command.contains(client))
}

/// The file that `value` names, as SQLite and DuckDB are given one. Inside the repository it is the
/// same in every clone. A program, as in `$PYTHON`, is no database.
fn file(root: &Path, value: &str) -> Option<String> {
    let found = |path: &str| dunce::canonicalize(root.join(path)).ok();
    // As in `file:app.db?mode=ro` and `jdbc:sqlite:app.db`.
    let in_uri = || found(value.split('?').next()?.rsplit_once(':')?.1);
    let path = found(value).or_else(in_uri)?;
    let shown = path.strip_prefix(root).unwrap_or(&path).to_string_lossy();
    (path.is_file() && !is_program(&path)).then(|| format!("file={}", shown.replace('\\', "/")))
}

/// By its first bytes, since on some file systems every file is executable.
fn is_program(path: &Path) -> bool {
    // A script, ELF, Windows, and Mach-O for one processor or several.
    const STARTS: [&[u8]; 5] = [
        b"#!",
        b"\x7fELF",
        b"MZ",
        b"\xcf\xfa\xed\xfe",
        b"\xca\xfe\xba\xbe",
    ];
    let mut start = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && STARTS.iter().any(|it| start.starts_with(it))
}

/// The host, port and database of a URL or a libpq keyword string. A new password is the same target.
fn address(value: &str) -> Option<String> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?:^|[?&; ])(host|hostaddr|port|dbname|database|databasename|service) *= *([^&; ]+)").unwrap()
    });
    let mut parts: Vec<String> = SETTING
        .captures_iter(value)
        .map(|found| format!("{}={}", found[1].to_lowercase(), &found[2]))
        .collect();
    parts.sort();
    if let Some((_, rest)) = value.split_once("://") {
        let authority_end = rest.find(['/', '?']).unwrap_or(rest.len());
        // A password may hold a bare `/`, and a query a bare `@`.
        let at = rest[..authority_end]
            .rfind('@')
            .or_else(|| rest[..rest.find('?').unwrap_or(rest.len())].rfind('@'));
        let place = rest[at.map_or(0, |at| at + 1)..]
            .split(['?', ';'])
            .next()
            .unwrap_or_default();
        let (host, database) = place.split_once('/').unwrap_or((place, ""));
        parts.push(format!(
            "{}/{database}",
            host.trim_end_matches(":5432")
                .trim_end_matches(":3306")
                .to_lowercase()
        ));
    }
    (!parts.is_empty()).then(|| parts.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(value: &str) -> Option<Str> {
        fingerprint("rows", "psql \"${DB}\" -c x", Path::new("."), &|name| {
            (name == "DB").then(|| value.to_owned())
        })
    }

    #[test]
    fn a_file_is_known_in_a_uri_too_and_a_program_is_none() {
        let plain = with("Cargo.toml");
        assert!(plain.is_some());
        assert_ne!(plain, with("Cargo.lock"));
        for uri in ["file:Cargo.toml?mode=ro", "jdbc:sqlite:./Cargo.toml"] {
            assert_eq!(plain, with(uri));
        }
        let program = std::env::current_exe().unwrap();
        assert_eq!(with(program.to_str().unwrap()), None);
    }

    #[test]
    fn only_the_host_port_and_database_count() {
        let live = with("postgres://app:one@db.example.com/live");
        assert!(live.is_some());
        assert_eq!(
            live,
            with("postgresql://other:t/w@o@DB.example.com:5432/live?sslmode=require")
        );
        for other in [
            "postgres://app:one@db.example.com/test",
            "postgres://app:one@localhost/live",
            "postgres://db.example.com:6432/live",
        ] {
            assert_ne!(live, with(other));
        }
        assert_eq!(
            with("host=a dbname=b password=one"),
            with("dbname=b password=two host=a")
        );
        assert_ne!(
            with("postgres:///app?host=/run/a"),
            with("postgres:///app?host=/run/b")
        );
        assert_eq!(with("not a database"), None);
    }
}
