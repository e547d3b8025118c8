//! The `exec` import.

use std::collections::BTreeMap;

use super::files::Inside;
use super::{CommandOutput, CommandRequest, ReachError, provided};
use crate::call::Call;
use crate::report::Withheld;
use crate::text::{cut_middle, one_line};
use crate::{Confinement, Grant};

impl Call {
    pub(crate) async fn exec(
        &self,
        name: &str,
        values: &BTreeMap<String, Vec<String>>,
        cwd: Option<&str>,
        input: Vec<u8>,
    ) -> Result<CommandOutput, ReachError> {
        let (extension, root) = (self.extension(), self.workspace());
        let lacks = || ReachError::lacks(&Grant::Exec { name: name.into(), argv: Vec::new(), confinement: None });
        let command = extension.permits.commands.get(name).ok_or_else(lacks)?;
        let template = command.template.as_ref().map_err(|setting| {
            let set = format!("hookwell config set {}.{setting} COMMAND", extension.name());
            ReachError::new("not-granted", format!("the user has set no command yet; `{set}` does that"))
        })?;
        let absolute = |from, path: &str| {
            let Inside { relative, protected } = self.inside(from, path)?;
            // A command must be no way to a file that the extension could not read itself.
            if protected && !extension.permits.read.allow(&relative, true) {
                return Err(ReachError::lacks(&Grant::Read(relative.to_string_lossy().into())));
            }
            Ok(root.iter().chain(&relative).collect::<std::path::PathBuf>())
        };
        let cwd = cwd.map_or(Ok(root.into()), |folder| absolute(root, folder))?;
        let text = |path: std::path::PathBuf| {
            path.into_os_string().into_string().map_err(|_| ReachError::invalid("a path is not UTF-8"))
        };
        let mut argv = template.fill(values, |path| text(absolute(&cwd, path)?))?;
        // The guest picks the folder, which must not change which program runs.
        if argv[0].contains('/') {
            let near = self.place().workspace.layout(&self.0.host.landmarks).folder.join(&argv[0]);
            argv[0] = text(if near.exists() { near } else { root.join(&argv[0]) })?;
        }
        let exec = provided(&self.0.host.outside.exec, "exec");
        let obstacle = command.confinement.as_ref().and_then(|_| exec.as_ref().ok()?.why_not_confining());
        let confinement = command.confinement.clone().filter(|_| obstacle.is_none() && exec.is_ok());
        if extension.permits.is_candidate || !confinement.as_ref().is_some_and(Confinement::only_reads) {
            self.may_act(Withheld::Exec)?;
        }
        if let Some(why) = obstacle.filter(|_| !command.may_be_unconfined) {
            let way = format!("it can be granted unconfined, as by `hookwell update {}`", extension.name());
            let cause = format!("`{name}` was granted only as a confined command, and {why}; {way}");
            self.show_for_host(cause.clone());
            return Err(ReachError::new("unavailable", cause));
        }
        self.count_wait()?;
        let request = CommandRequest {
            name: name.into(),
            argv,
            cwd,
            input,
            pass_env: command.pass_env.clone(),
            env: command.env.clone(),
            timeout: self.0.clock.time_for_outside().min(command.timeout),
            output_limit: extension.limits.transfer,
            confinement,
            workspace: root.into(),
            repository: self.place().workspace.layout(&self.0.host.landmarks).root.clone(),
            extension: extension.name().into(),
            is_the_users: command.setting.as_ref().is_some_and(|it| !extension.setting_folders.contains_key(it)),
        };
        let ran = self.0.clock.waiting(exec?.run(request)).await?;
        if let Some(note) = &ran.note {
            let said = [&ran.error_output, &ran.output].map(|bytes| String::from_utf8_lossy(bytes));
            // A linter fails all the time, and mostly for what it has found.
            match said.iter().find_map(|text| Confinement::refusal_in(text)) {
                Some(line) => self.show_for_host(format!(
                    "{note}\nIt said: {}",
                    self.site().without_secrets(&one_line(&cut_middle(line, 300)))
                )),
                None => self.log(note),
            }
        }
        Ok(ran)
    }
}
