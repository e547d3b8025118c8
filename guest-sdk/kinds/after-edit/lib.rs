use hookwell_guest::exec::Command;
use hookwell_guest::{Access, Context, Fragment, Moment, Result};

struct Extension;

impl Context for Extension {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        let mut problems = Vec::new();
        for file in moment.call.iter().flat_map(|call| &call.files).filter(|file| file.access == Access::Write) {
            let result = Command::new("lint").arg("file", &file.path).run()?;
            if !result.success() {
                let said = [result.stdout, result.stderr].concat();
                problems.push(Fragment::user(format!("The linter says:\n{}", String::from_utf8_lossy(&said))));
            }
        }
        Ok(problems)
    }
}

hookwell_guest::export!(Extension: Context);
