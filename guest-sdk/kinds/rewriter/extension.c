#include <hookwell.h>
#include <stdlib.h>
#include <string.h>

hw_rewrite hw_rewriter(const hw_tool_call *call) {
    const hw_run *runs;
    size_t count = 0, changed = 0;
    if (!hw_runs(call, &runs, &count)) hw_fail(hw_last_error());
    hw_change *changes = calloc(count, sizeof *changes);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(runs[i].program, "npm") != 0) continue;
        const char **words = calloc(runs[i].args.count + 1, sizeof *words);
        words[0] = "pnpm";
        memcpy(words + 1, runs[i].args.items, runs[i].args.count * sizeof *words);
        changes[changed++] = (hw_change){i, {words, runs[i].args.count + 1}};
    }
    hw_rewrite rewrite = {0};
    if (changed && !hw_replace(call, changes, changed, &rewrite.command)) hw_fail(hw_last_error());
    hw_note("This project uses pnpm, so that ran in the place of npm.");
    return rewrite;
}
