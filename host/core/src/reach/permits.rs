//! One extension's grants that reach out, in the form in which they are checked.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Map, Value};

use super::globs::{self, FileRules};
use super::{HostRule, Template};
use crate::{Confinement, Error, Grant, Manifest};

/// What the user gave an extension besides its grants, and took from them.
#[derive(Default)]
pub(crate) struct Narrowing {
    pub revoked: Vec<Grant>,
    pub only: Vec<Grant>,
    pub secrets: BTreeMap<String, String>,
    pub pass_env: Vec<String>,
    /// The grants as they were given, which may have a command with no confinement.
    pub granted: BTreeSet<Grant>,
    pub wider: Confinement,
    pub unconfined: bool,
    pub is_candidate: bool,
}

#[derive(Default)]
pub(crate) struct Permits {
    pub(super) read: FileRules,
    pub(super) write: FileRules,
    pub(super) commands: BTreeMap<String, Command>,
    pub(super) hosts: Vec<HostRule>,
    pub(super) secrets: Vec<Secret>,
    pub(super) runners: Vec<String>,
    pub(super) is_candidate: bool,
}

pub(super) struct Command {
    /// The error is the name of the setting that has yet to name the command.
    pub template: Result<Template, String>,
    pub timeout: Duration,
    pub pass_env: Vec<String>,
    pub env: Vec<(String, String)>,
    pub confinement: Option<Confinement>,
    /// Whether the user has consented to it for where it cannot be confined.
    pub may_be_unconfined: bool,
    /// The setting that names its program, if one does.
    pub setting: Option<String>,
}

pub(super) struct Secret {
    pub host: HostRule,
    pub header: String,
    pub prefix: String,
    pub value: String,
}

impl Permits {
    /// Takes what the user revoked out of `grants`, and prepares the rest.
    pub(crate) fn new(
        manifest: &Manifest,
        grants: &mut BTreeSet<Grant>,
        settings: &Map<String, Value>,
        mut narrowing: Narrowing,
    ) -> Result<Self, Error> {
        let mut permits = Self { is_candidate: narrowing.is_candidate, ..Self::default() };
        permits.narrow(manifest, grants, &narrowing)?;
        for grant in &*grants {
            let of_setting = |name: &str, cause| Error::Setting { name: name.into(), cause };
            match (grant, grant.setting()) {
                (Grant::Read(glob), None) => permits.read.granted.push(glob),
                (Grant::Write(glob), None) => permits.write.granted.push(glob),
                (Grant::Http(host), None) => permits.hosts.extend(HostRule::of_grant(host)),
                (Grant::Http(_), Some(name)) => {
                    for url in strings(settings.get(name)) {
                        permits.hosts.push(HostRule::of_url(url).map_err(|cause| of_setting(name, cause))?);
                    }
                }
                (Grant::Exec { name, argv, confinement }, setting) => {
                    let template = Template::parse(argv).map_err(Error::Manifest)?;
                    let template = match setting {
                        None => Ok(template),
                        Some(name) if strings(settings.get(name)).all(|it| it.trim().is_empty()) => Err(name.into()),
                        Some(name) => Ok(template.led_by(&settings[name]).map_err(|cause| of_setting(name, cause))?),
                    };
                    let (timeout, pass_env) = (manifest.command_timeout(name), narrowing.pass_env.clone());
                    let confinement = confinement.clone().filter(|_| !narrowing.unconfined);
                    let confinement = confinement.map(|it| it.widened(&narrowing.wider));
                    let may_be_unconfined = narrowing.granted.contains(&grant.unconfined());
                    let mut command = Command {
                        template,
                        timeout,
                        pass_env,
                        env: Vec::new(),
                        confinement,
                        may_be_unconfined,
                        setting: setting.map(Into::into),
                    };
                    for variable in manifest.command_variables(name).filter(|it| grants.contains(it)) {
                        match variable {
                            Grant::Env { name, value: Some(value) } => command.env.push((name, value)),
                            Grant::Env { name, .. } => command.pass_env.push(name),
                            _ => {}
                        }
                    }
                    permits.commands.insert(name.clone(), command);
                }
                (_, Some(name)) => {
                    let rules = if matches!(grant, Grant::Read(_)) { &mut permits.read } else { &mut permits.write };
                    for glob in strings(settings.get(name)).map(|glob| glob.trim_start_matches("./")) {
                        globs::check(glob).map_err(|cause| of_setting(name, format!("{glob:?}: {cause}")))?;
                        rules.granted.push(glob);
                    }
                }
                (Grant::Runner(name), _) => permits.runners.push(name.clone()),
                (Grant::Secret { name, host }, _) => {
                    let value = narrowing.secrets.remove(name).filter(|value| !value.is_empty());
                    if let (Some(value), Ok(host), Some((header, prefix))) =
                        (value, HostRule::of_grant(host), manifest.secret_header(name))
                    {
                        permits.secrets.push(Secret { host, header: header.into(), prefix: prefix.into(), value });
                    }
                }
                _ => {}
            }
        }
        Ok(permits)
    }

    fn narrow(
        &mut self,
        manifest: &Manifest,
        grants: &mut BTreeSet<Grant>,
        narrowing: &Narrowing,
    ) -> Result<(), Error> {
        let fault = |grant: &Grant, cause: &str| Err(Error::Narrowing { grant: grant.clone(), cause: cause.into() });
        // A glob that can match nothing would take nothing away.
        for grant in narrowing.revoked.iter().chain(&narrowing.only) {
            if let Grant::Read(_) | Grant::Write(_) = grant {
                grant.check().or_else(|cause| fault(grant, &cause))?;
            }
        }
        for revoked in &narrowing.revoked {
            grants.retain(|grant| !revoked.stands_for(grant));
            match (revoked, revoked.setting()) {
                (Grant::Read(glob), None) => self.read.revoked.push(glob),
                (Grant::Write(glob), None) => self.write.revoked.push(glob),
                _ if manifest.grants.iter().any(|grant| revoked.stands_for(grant)) => {}
                // A misspelt one would leave the real grant in force.
                _ => return fault(revoked, "it does not ask for that"),
            }
        }
        for only in &narrowing.only {
            match (only, only.setting()) {
                (Grant::Read(glob), None) => self.read.only.push(glob),
                (Grant::Write(glob), None) => self.write.only.push(glob),
                _ => return fault(only, "only `read:` and `write:` can be narrowed so; revoke any other"),
            }
        }
        Ok(())
    }

    /// Whether it may read or write files, or have a command or a runner do so.
    pub(crate) fn reaches_files(&self) -> bool {
        let has_files = !(self.read.granted.is_empty() && self.write.granted.is_empty());
        has_files || !(self.commands.is_empty() && self.runners.is_empty())
    }

    /// Whether a call may wait long for something outside.
    pub(crate) fn may_wait(&self) -> bool {
        !(self.commands.is_empty() && self.hosts.is_empty() && self.runners.is_empty())
    }
}

/// A setting's string, or those of its list.
fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.iter().filter_map(Value::as_str).filter(|text| !text.is_empty())
}
