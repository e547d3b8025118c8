from hookwell import Decision, Deny, Moment, ToolCall, context, guard, settings, state, workspace


@guard
def check(call: ToolCall) -> Decision:
    state.thread.set("word", settings.get("word"))
    return Deny("Not publish.") if call.command == "publish" else None


@context
def note(moment: Moment) -> list[str]:
    return [workspace.read_text("note.txt")]
