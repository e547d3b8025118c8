use hookwell_guest::{Result, Rewrite, Rewriter, ToolCall, call};

struct Extension;

impl Rewriter for Extension {
    fn rewrite(tool: &ToolCall) -> Result<Rewrite> {
        call::note("This project uses pnpm, so that ran in the place of npm.");
        let new =
            tool.replace(|run| (run.program == "npm").then(|| [vec!["pnpm".into()], run.args.clone()].concat()))?;
        Ok(new.map_or(Rewrite::Keep, Rewrite::Command))
    }
}

hookwell_guest::export!(Extension: Rewriter);
