from hookwell import Decision, Deny, ToolCall, guard


@guard
def check(call: ToolCall) -> Decision:
    if any(run.program == "forbidden" for run in call.runs):
        return Deny("Running `forbidden` is not allowed.")
    return None
