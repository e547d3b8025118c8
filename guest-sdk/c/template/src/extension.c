#include <hookwell.h>
#include <string.h>

hw_decision hw_guard(const hw_tool_call *call) {
    const hw_run *runs;
    size_t count = 0;
    if (!hw_runs(call, &runs, &count)) hw_fail(hw_last_error());
    for (size_t i = 0; i < count; i++) {
        if (strcmp(runs[i].program, "forbidden") == 0) return hw_deny("Running `forbidden` is not allowed.");
    }
    return hw_pass();
}
