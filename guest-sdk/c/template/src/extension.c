#include <hookwell.h>
#include <string.h>

hw_decision hw_guard(const hw_tool_call *call) {
    if (strstr(call->command, "forbidden")) {
        return hw_deny("Commands that contain `forbidden` are not allowed.");
    }
    return hw_pass();
}
