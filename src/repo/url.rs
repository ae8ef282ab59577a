//! What a URL names, whatever its spelling.

use gix::url::Scheme;

use super::Repo;
use crate::Result;

impl Repo {
    /// `typed` as git must be given it, which runs at the root and not where the user stands.
    /// `None` if it is neither a URL nor a path that exists.
    pub fn typed_url(&self, typed: &str) -> Option<String> {
        if let Ok(path) = dunce::canonicalize(self.cwd.join(typed))
            && !typed.is_empty()
        {
            return Some(path.to_string_lossy().into_owned());
        }
        typed.contains([':', '/', '\\']).then(|| typed.to_owned())
    }

    /// The host and path of a remote or URL: the same over SSH and HTTPS, and free of credentials.
    pub fn location(&self, remote_or_url: &str) -> Result<String> {
        let url = self
            .git(["ls-remote", "--get-url", "--", remote_or_url])
            .run()?;
        let Ok(parsed) = gix::url::parse(url.as_str()) else {
            return Ok(url.rsplit('@').next().unwrap_or_default().to_owned());
        };
        let path = parsed.path.to_string();
        if parsed.scheme == Scheme::File {
            let whole = self.top().join(&path);
            let real = dunce::canonicalize(&whole).unwrap_or(whole);
            let top = real.parent().filter(|_| real.ends_with(".git"));
            return Ok(top.unwrap_or(&real).to_string_lossy().into_owned());
        }
        let port = parsed.port.filter(|port| ![22, 80, 443].contains(port));
        Ok(format!(
            "{}{}/{}",
            parsed.host().unwrap_or_default().to_lowercase(),
            port.map(|port| format!(":{port}")).unwrap_or_default(),
            path.trim_matches('/').trim_end_matches(".git")
        ))
    }

    /// The remote that holds the objects which this partial clone lacks.
    pub fn promisor(&self) -> Option<String> {
        let promises = |remote: &String| self.config_is_on(&format!("remote.{remote}.promisor"));
        self.config("extensions.partialClone")
            .or_else(|| self.remotes().into_iter().find(promises))
    }
}
