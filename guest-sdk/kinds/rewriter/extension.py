from hookwell import ToolCall, note, rewriter


@rewriter
def use_pnpm(call: ToolCall) -> str | None:
    note("This project uses pnpm, so that ran in the place of npm.")
    return call.replace(lambda run: ["pnpm", *run.args] if run.program == "npm" else None)
