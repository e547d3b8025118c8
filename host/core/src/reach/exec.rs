//! The `exec` import.

use std::collections::BTreeMap;

use super::files::Inside;
use super::{CommandOutput, CommandRequest, ReachError, provided};
use crate::Grant;
use crate::call::Call;
use crate::report::Withheld;

impl Call {
    pub(crate) async fn exec(
        &self,
        name: &str,
        values: &BTreeMap<String, Vec<String>>,
        cwd: Option<&str>,
        input: Vec<u8>,
    ) -> Result<CommandOutput, ReachError> {
        let (extension, root) = (self.extension(), self.workspace());
        let lacks = || ReachError::lacks(&Grant::Exec { name: name.into(), argv: Vec::new() });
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
        self.may_act(Withheld::Exec).and_then(|()| self.count_wait())?;
        let request = CommandRequest {
            name: name.into(),
            argv,
            cwd,
            input,
            pass_env: command.pass_env.clone(),
            env: command.env.clone(),
            timeout: self.0.clock.time_for_outside().min(command.timeout),
            output_limit: extension.limits.transfer,
        };
        self.0.clock.waiting(provided(&self.0.host.outside.exec, "exec")?.run(request)).await
    }
}
