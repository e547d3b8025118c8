//! What the user requires of a signature, and what may differ from the copy that they have.

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_host::files;
use hookwell_runtime::{Dirs, Record, Signer};
use semver::Version;

use super::describe;
use crate::fetch::Fetched;
use crate::ui::consent;

#[derive(clap::Args, Default)]
pub(crate) struct Terms {
    /// Require a signature by this SSH public key, or by one of the keys in this file
    #[arg(long, value_name = "KEY.pub")]
    signed_by: Vec<String>,
    #[command(flatten)]
    pub accepted: Accepted,
}

#[derive(clap::Args, Default)]
pub(crate) struct Accepted {
    /// Agree that it has another signer, has none any more, or is older than your copy. --yes does not agree to these
    #[arg(long, value_name = "CHANGE", value_delimiter = ',')]
    accept: Vec<Change>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Change {
    Signer,
    Unsigned,
    Older,
}

impl Terms {
    /// Fails unless it has a signature that `--signed-by` asks for.
    pub(crate) fn check(&self, record: &Record) -> Result<()> {
        let named = self.signed_by.iter().map(|named| signers_in(named)).collect::<Result<Vec<_>>>()?;
        if named.is_empty() {
            return Ok(());
        }
        ensure!(record.source.summary().is_some(), "a bundled extension comes with Hookwell, and has no signature");
        Self::require(record, &named.concat(), "--signed-by")
    }

    /// Fails unless one of these has signed it. `by` is what names them.
    pub(crate) fn require(record: &Record, signers: &[Signer], by: &str) -> Result<()> {
        match &record.signer {
            _ if record.is_signed_by(signers) => Ok(()),
            None => bail!("it is not signed, and {by} requires that"),
            Some(signer) => bail!("it is signed by {}, which {by} does not name", describe(signer)),
        }
    }

    /// As [`Accepted::agree`]. Naming the new signer agrees to it.
    pub(crate) fn agree(&self, dirs: &Dirs, old: &Record, new: &Fetched, (yes, chosen): (bool, bool)) -> Result<()> {
        let named = (!self.signed_by.is_empty()).then_some(Change::Signer);
        Accepted { accept: self.accepted.accept.iter().copied().chain(named).collect() }.agree(
            dirs,
            old,
            new,
            (yes, chosen),
        )
    }
}

impl Accepted {
    /// Fails unless the user agrees to each change that a thief of the source would make. With `yes` nobody is there
    /// to ask. If they have `chosen` this version, only a signed one must not be older.
    pub(crate) fn agree(&self, dirs: &Dirs, old: &Record, new: &Fetched, (yes, chosen): (bool, bool)) -> Result<()> {
        let mut changes = Vec::new();
        match (&old.signer, &new.record.signer) {
            (Some(was), None) => {
                changes.push((
                    Change::Unsigned,
                    "unsigned",
                    format!("is not signed, and your copy is, by {}", describe(was)),
                ));
            }
            (Some(was), Some(is)) if was != is => {
                let what = format!("is signed by {}, and your copy by {}", describe(is), describe(was));
                changes.push((Change::Signer, "signer", what));
            }
            _ => {}
        }
        let version = |text: &str| text.parse::<Version>().ok();
        let was = old.source.summary().and(old.component(dirs).ok()).and_then(|it| version(&it.manifest().version));
        if let Some((was, is)) = was.zip(version(&new.component.manifest().version))
            && is.cmp_precedence(&was).is_lt()
            && (old.signer.is_some() || !chosen)
        {
            changes.push((Change::Older, "older", format!("{is} is older than your {was}")));
        }
        for (_, word, what) in changes.into_iter().filter(|it| !self.accept.contains(&it.0)) {
            let what = format!("{} {what}", new.record.name);
            let is_agreed =
                !yes && consent::ask(&format!("{what}.\nHave you made sure that this is right?"))? == Some(true);
            ensure!(is_agreed, "{what}; if you are sure that this is right, add `--accept {word}`");
        }
        Ok(())
    }
}

/// `named` is a key, or a file with one on each line.
fn signers_in(named: &str) -> Result<Vec<Signer>> {
    ensure!(
        !named.starts_with("SHA256:"),
        "--signed-by takes the public key itself, and not its fingerprint; ask the author for it"
    );
    let Some(text) = named.parse::<Signer>().is_err().then(|| files::read_text(named.as_ref())).transpose()? else {
        return Ok(Vec::from_iter(named.parse().ok()));
    };
    let text = text.with_context(|| {
        format!("--signed-by takes an SSH public key or a file of them, and there is no file {named}")
    })?;
    ensure!(!text.contains("PRIVATE KEY"), "{named} is a private key; name the public one, which ends in .pub");
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let lines = lines.filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let signers = lines.map(|(number, line)| line.parse().map_err(|cause| anyhow!("{named}, line {number}: {cause}")));
    Some(signers.collect::<Result<Vec<_>>>()?)
        .filter(|it| !it.is_empty())
        .with_context(|| format!("{named} has no key"))
}
