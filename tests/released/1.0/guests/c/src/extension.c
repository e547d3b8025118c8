#include <hookwell.h>
#include <string.h>

hw_decision hw_guard(const hw_tool_call *call) {
    if (!hw_state_set("thread", "word", hw_setting("word"))) return hw_deny("No state.");
    return strcmp(call->command, "publish") == 0 ? hw_deny("Not publish.") : hw_pass();
}

void hw_context(const hw_moment *moment, hw_fragments *fragments) {
    hw_bytes note;
    if (strcmp(moment->name, "thread-start") == 0 && hw_read_file("note.txt", &note)) {
        hw_add_fragment(fragments, "user-context", "%.*s", (int)note.size, note.data);
    }
}
