#include <hookwell.h>

#define SCHEMA "{\"type\": \"object\", \"properties\": {\"path\": {\"type\": \"string\"}}, \"required\": [\"path\"]}"

const hw_tool *hw_tools(void) {
    static const hw_tool tools[] = {
        {"count_lines", "Counts the lines of a Markdown file in the workspace.", SCHEMA, .read_only = true},
        {0},
    };
    return tools;
}

hw_reply hw_run_tool(const char *name, const char *input) {
    const char *path = hw_json_text(hw_json_field(input, "path"));
    hw_bytes content;
    if (!path) return hw_failure("`path` is missing");
    if (!hw_read_file(path, &content)) return hw_failure("%s", hw_last_error().message);
    size_t lines = 0;
    for (size_t i = 0; i < content.size; i++) lines += content.data[i] == '\n';
    return hw_success("%zu", lines);
}
