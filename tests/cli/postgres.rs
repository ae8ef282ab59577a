//! Counts from a real PostgreSQL, which `.ci/with-postgres` starts for the length of a command.

use crate::support::{Repo, span};

const COUNT: &str = "psql -XAtc 'select count(*) from users'";
const COLUMNS: &str = "psql -XAtc \"select string_agg(column_name, ' ' order by column_name) \
                       from information_schema.columns where table_name = 'users'\"";

/// Two databases with one schema: 3 users in `live`, 1 in `fixture`.
struct Databases {
    host: String,
    password: String,
    /// With the server and its password in the environment, and no database.
    repo: Repo,
    prefix: String,
}

impl Databases {
    fn create() -> Option<Self> {
        let Ok(host) = std::env::var("GIT_FACT_TEST_PGHOST") else {
            crate::support::skip(
                "there is no PostgreSQL, which `.ci/with-postgres cargo test` starts",
            );
            return None;
        };
        let password = std::env::var("GIT_FACT_TEST_PGPASSWORD").unwrap();
        let repo = Repo::with(&[("README.md", "We have 3 users.\n")])
            .with_env("PGHOST", &host)
            .with_env("PGUSER", "tester")
            .with_env("PGPASSWORD", &password);
        let databases = Self {
            host,
            password,
            repo,
            prefix: format!("db{}", fastrand::u64(..)),
        };
        for (name, users) in [("live", 3), ("fixture", 1)] {
            let create = format!("create database {}_{name}", databases.prefix);
            sql(&databases.repo.with_env("PGDATABASE", "postgres"), &create);
            let fill = format!("create table users as select generate_series(1, {users}) as id");
            sql(&databases.at(name), &fill);
        }
        Some(databases)
    }

    fn at(&self, name: &str) -> Repo {
        self.repo
            .with_env("PGDATABASE", &format!("{}_{name}", self.prefix))
    }

    /// The same database with only a URL in the environment.
    fn by_url(&self, name: &str) -> Repo {
        let (password, prefix, host) = (&self.password, &self.prefix, &self.host);
        let url = format!("postgresql://tester:{password}@/{prefix}_{name}?host={host}");
        let bare = self.repo.world.home().at("work");
        bare.with_env("DATABASE_URL", &url)
    }

    /// Searches every object that a push could publish, and the local state too.
    fn assert_unnamed(&self) {
        let stored = self
            .repo
            .sh("git cat-file --batch-all-objects --batch; git fact export; find .git/fact -type f -exec cat {} +");
        let folder = self.host.rsplit('/').next().unwrap();
        stored
            .ok()
            .says(r#""target":"#)
            .never_says(folder)
            .never_says(&self.password)
            .never_says(&self.prefix);
    }
}

fn sql(repo: &Repo, statement: &str) {
    repo.run("psql", &["-XAtc", statement], "").ok();
}

fn measure(repo: &Repo, name: &str, command: &str) {
    let command = shlex::try_quote(command).unwrap();
    repo.fact(&format!("add {name} --source external:db --run {command}"))
        .ok();
}

#[test]
fn a_count_stays_with_its_database() {
    let Some(databases) = Databases::create() else {
        return;
    };
    let (live, fixture) = (databases.at("live"), databases.at("fixture"));
    measure(&live, "users@live", COUNT);
    measure(&fixture, "users@fixture", COUNT);
    live.fact("cite users@live README.md").ok();
    live.commit(&[]);
    assert_eq!(live.value("users@live"), "3");
    assert_eq!(live.value("users@fixture"), "1");
    live.fact("get users")
        .says("users@live")
        .says("users@fixture");

    sql(&live, "insert into users values (4)");
    fixture
        .refuses("refresh users@live", "another database")
        .says("--retarget");
    live.fact("refresh users@live").ok();
    assert!(live.read("README.md").contains(&span("users@live", "4")));
    live.commit(&[]);
    live.finds(&[]);

    live.with_env("PGPASSWORD", "wrong")
        .refuses("refresh users@live", "password authentication failed");
    fixture.fact("refresh users@live --retarget").ok();
    assert_eq!(live.value("users@live"), "1");
    databases.assert_unnamed();
}

#[test]
fn a_url_names_the_database_and_is_never_recorded() {
    let Some(databases) = Databases::create() else {
        return;
    };
    let (live, fixture) = (databases.by_url("live"), databases.by_url("fixture"));
    measure(&live, "users", &format!("{COUNT} \"$DATABASE_URL\""));
    assert_eq!(live.value("users"), "3");
    fixture.refuses("refresh users", "another database");
    live.fact("refresh users").ok();
    live.refuses(
        r#"add url --source external:db --run 'echo "$DATABASE_URL"'"#,
        "refused",
    )
    .never_says(&databases.password);
    databases.assert_unnamed();
}

#[test]
fn schemas_that_differ_break_an_invariant() {
    let Some(databases) = Databases::create() else {
        return;
    };
    let (live, fixture) = (databases.at("live"), databases.at("fixture"));
    measure(&live, "columns@live", COLUMNS);
    measure(&fixture, "columns@fixture", COLUMNS);
    live.fact("add one-schema --expr '{columns@live} == {columns@fixture}'")
        .ok();
    live.finds(&[]);

    let migration = "alter table users add column email text";
    sql(&live, migration);
    live.fact("refresh columns@live");
    live.finds(&["FACT-011 one-schema"]);
    live.fact("verify").exits(1).says("email id");

    sql(&fixture, migration);
    fixture.fact("refresh columns@fixture").ok();
    live.finds(&[]);
    databases.assert_unnamed();
}
