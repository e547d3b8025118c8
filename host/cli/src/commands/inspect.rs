//! `hookwell inspect`: what an extension could do. Only the top level of a script is run, in the sandbox with no grants.

use anyhow::{Context, Result};
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions};
use serde_json::json;

use crate::fetch::Fetched;
use crate::signature;
use crate::ui::{consent, print_json, print_verbatim};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell inspect format
  hookwell inspect ./my_guard.wasm
  hookwell inspect oci://registry.example/team/my-guard:1.0.0 --json
  hookwell inspect --wit > hookwell.wit")]
pub(crate) struct Args {
    /// An installed or bundled extension's name, or anything that `hookwell add` takes
    #[arg(value_name = "NAME|FILE|SOURCE", required_unless_present = "wit")]
    extension: Option<String>,
    /// Print the contract as one WIT file, to build an extension with another toolchain
    #[arg(long, conflicts_with_all = ["extension", "json"])]
    wit: bool,
    /// Print the text of a script, as it was when you added it
    #[arg(long, conflicts_with_all = ["wit", "json"])]
    text: bool,
    /// Print the text that a signature covers, for `ssh-keygen -Y sign` or `verify` with `-n hookwell`
    #[arg(long, conflicts_with_all = ["wit", "text", "json"])]
    statement: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let Some(extension) = &args.extension else { return Ok(print_verbatim(&hookwell_author::wit()?)?) };
    // A broken config is no reason not to look at a file.
    let configured = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None)).ok();
    let fetched = match configured.as_ref().and_then(|it| it.find(extension)) {
        Some(record) => Fetched::stored(dirs, record),
        None if args.statement => Fetched::to_try(dirs, extension).await,
        None => Fetched::from(dirs, extension, "".as_ref()).await,
    }
    .with_context(|| format!("cannot inspect {extension}"))?;
    let Fetched { component, record } = &fetched;
    if args.statement {
        return Ok(print_verbatim(&signature::statement(component))?);
    }
    if args.text {
        return Ok(say!("{}", consent::script_text(component)?.with_context(|| format!("{extension} is no script"))?)?);
    }
    let manifest = component.manifest();
    if !args.json {
        say!("{}", consent::screen(&fetched))?;
        for (index, (name, setting)) in manifest.settings.iter().enumerate() {
            let default = setting.default.as_ref().map_or(String::new(), |value| format!(" = {value}"));
            let line = hookwell_host::text::plain(&format!("  {name}{default}  {}", setting.description)).into_owned();
            say!("{}{}", if index == 0 { "\nSettings:\n" } else { "" }, line.trim_end())?;
        }
        return Ok(());
    }
    let setting = |(name, it): (&String, &hookwell_host::Setting)| {
        (name.clone(), json!({"default": it.default, "description": it.description}))
    };
    Ok(print_json(&json!({
        "name": record.name,
        "version": manifest.version,
        "description": manifest.description,
        "license": manifest.license,
        "source": record.source.id(),
        "signer": record.signer,
        "authors": manifest.authors,
        "repository": manifest.repository,
        "sha256": component.summary().sha256(),
        "script": component.summary().script(),
        "contributors": component.contributors(),
        "tool_kinds": manifest.tool_kinds,
        "moments": manifest.moments,
        "grants": record.grants,
        "full_trust": record.grants.iter().any(consent::is_full_trust),
        "could_leak": consent::could_leak(&record.grants),
        "settings": manifest.settings.iter().map(setting).collect::<serde_json::Map<_, _>>(),
    }))?)
}
