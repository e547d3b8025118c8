//! Gets one file of a git repository. Nothing is checked out, so none of the repository's filters or hooks runs.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hookwell_executor::{Command, Environment, Finished, Outcome};
use hookwell_host::text::{Size, cut_middle};
use url::Url;

use super::Download;
use crate::signature;

pub(super) const SCHEME: &str = "git+";
pub(super) const FORM: &str =
    "name it as git+https://HOST/REPOSITORY#PATH, with @TAG before the `#` for a branch, a tag or a whole commit hash";
const TIMEOUT: Duration = Duration::from_secs(300);
/// A git hook of the user's, which may run Hookwell, has these set to its own repository.
const OF_ANOTHER_REPOSITORY: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

/// `git+URL[@REVISION]#PATH`
#[derive(Debug, PartialEq)]
pub(super) struct Place {
    pub repository: String,
    pub revision: Option<String>,
    pub path: String,
}

impl Place {
    pub(super) fn parse(named: &str) -> Result<Self> {
        let (address, path) = named.strip_prefix(SCHEME).and_then(|it| it.split_once('#')).context(FORM)?;
        let (mut address, path) =
            (Url::parse(address).context(FORM)?, path.trim_start_matches("./").trim_start_matches('/'));
        let is_allowed = matches!(address.scheme(), "ssh" | "file") || super::web::is_secure(&address);
        ensure!(is_allowed, "use git+https://, git+ssh:// or git+file://");
        let has_login = address.password().is_some() || (address.scheme() != "ssh" && !address.username().is_empty());
        ensure!(!has_login, "its login would be stored and shown; let a credential helper of git's give it");
        ensure!(!path.is_empty() && !path.contains(char::is_control) && address.query().is_none(), FORM);
        ensure!(
            path.split('/').all(|part| !matches!(part, "" | "." | "..")),
            "name the file from the repository's root"
        );
        let whole = address.path().to_owned();
        let revision = whole.split_once('@').map(|(before, revision)| {
            address.set_path(before);
            percent_encoding::percent_decode_str(revision).decode_utf8_lossy().into_owned()
        });
        let is_plain = |it: &String| {
            it.starts_with(|c: char| c.is_alphanumeric() || c == '_')
                && it.chars().all(|c| c.is_alphanumeric() || "._-+/@".contains(c))
        };
        ensure!(revision.as_ref().is_none_or(is_plain), "what follows `@` is no branch, tag or commit");
        Ok(Self { repository: address.into(), revision, path: path.into() })
    }

    /// The commit, and the file as that has it.
    pub(super) async fn fetch(&self) -> Result<(String, Download)> {
        let folder = tempfile::tempdir()?;
        let git = async |arguments: &[&str]| succeeded(run(folder.path(), arguments, 1 << 20).await);
        git(&["init", "--bare", "--quiet", "--template="]).await?;
        let revision = self.revision.as_deref().unwrap_or("HEAD");
        let fetched = git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", &self.repository, revision]).await;
        let is_short_hash = (7..40).contains(&revision.len()) && revision.bytes().all(|it| it.is_ascii_hexdigit());
        fetched
            .map_err(|error| if is_short_hash { error.context("for a commit, give its whole hash") } else { error })?;
        let commit = git(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"]).await?.stdout.text().trim().to_owned();

        let file = async |path: &str, most: usize| {
            let object = format!("{commit}:{path}");
            let Ok(size) = git(&["cat-file", "-s", &object]).await else { return Ok(None) };
            ensure!(size.stdout.text().trim().parse::<usize>()? <= most, "{path} is larger than {}", Size(most));
            let content = succeeded(run(folder.path(), &["cat-file", "blob", &object], most + 1).await);
            Ok(content.ok().map(|it| it.stdout.bytes().to_vec()))
        };
        let name = self.path.rsplit('/').next().unwrap_or_default().to_owned();
        let bytes = file(&self.path, Download::max_size(&name)).await?;
        let bytes = bytes.with_context(|| format!("commit {commit} has no file {}", self.path))?;
        ensure!(!bytes.starts_with(b"version https://git-lfs"), "it is stored in Git LFS; add it by its HTTPS address");
        let signature = file(&format!("{}{}", self.path, signature::ENDING), signature::MAX_SIZE).await?;
        Ok((commit, Download { name, bytes, signature }))
    }
}

/// The user's own git settings count, for their logins and proxies.
async fn run(folder: &Path, arguments: &[&str], output_limit: usize) -> Finished {
    let names = std::env::vars_os().map(|it| it.0).filter(|name| OF_ANOTHER_REPOSITORY.iter().all(|it| name != it));
    let environment = Environment::allow(names.filter(|name| Environment::inherit().passes(name)));
    let git = Command::new("git").env("GIT_DIR", folder).env("GIT_TERMINAL_PROMPT", "0");
    let git = git.args(["-c", "maintenance.auto=false"]).args(arguments).cwd(folder).absolute_path();
    git.environment(environment).timeout(TIMEOUT).output_limit(output_limit).run().await
}

fn succeeded(finished: Finished) -> Result<Finished> {
    match (finished.outcome, &finished.error) {
        (Outcome::Completed, _) if finished.exit_code == Some(0) => Ok(finished),
        (Outcome::Timeout, _) => bail!("git took more than {} s", TIMEOUT.as_secs()),
        (_, Some(error)) => bail!("cannot run git: {error}"),
        _ => bail!("git failed: {}", cut_middle(finished.stderr.text().trim(), 600)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_a_repository_a_revision_and_a_path() {
        for (named, repository, revision, path) in [
            ("git+https://a.example/b.git#c.py", "https://a.example/b.git", None, "c.py"),
            ("git+ssh://git@a.example/b@release/1.0#./d/c.py", "ssh://git@a.example/b", Some("release/1.0"), "d/c.py"),
            ("git+https://A.example/x/../b@v1#c@d#e.py", "https://a.example/b", Some("v1"), "c@d#e.py"),
        ] {
            let expected =
                Place { repository: repository.into(), revision: revision.map(Into::into), path: path.into() };
            assert_eq!(Place::parse(named).unwrap(), expected);
        }
    }

    #[test]
    fn nothing_in_a_place_becomes_an_option_or_a_helper() {
        for named in [
            "git+https://a.example/b",
            "git+ext::sh#c",
            "git+http://a.example/b#c",
            "git+git://a.example/b#c",
            "git+https://token@a.example/b#c",
            "git+https://a.example/b@--upload-pack=x#c",
            "git+https://a.example/b@a:b#c",
            "git+https://a.example/b#../c",
            "git+--x#c",
        ] {
            assert!(Place::parse(named).is_err(), "{named}");
        }
    }
}
