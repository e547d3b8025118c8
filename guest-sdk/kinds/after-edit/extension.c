#include <hookwell.h>
#include <string.h>

void hw_context(const hw_moment *moment, hw_fragments *fragments) {
    for (size_t i = 0; moment->call && i < moment->call->file_count; i++) {
        hw_file file = moment->call->files[i];
        if (strcmp(file.access, "write") != 0) continue;
        hw_exec_request lint = {"lint", &(hw_argument){"file", {&file.path, 1}}, 1};
        hw_exec_response result;
        if (!hw_exec(&lint, &result)) return hw_fail(hw_last_error());
        if (result.exit_code == 0) continue;
        hw_add_fragment(fragments, "user-context", "The linter says:\n%s%s", result.output.data,
                        result.error_output.data);
    }
}
