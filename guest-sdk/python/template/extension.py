from hookwell import Decision, Deny, ToolCall, guard


@guard
def check(call: ToolCall) -> Decision:
    if "forbidden" in call.command:
        return Deny("Commands that contain `forbidden` are not allowed.")
    return None
