// Does what ../../rust/src does.

#include <hookwell.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static bool is(const char *text, const char *other) { return strcmp(text, other) == 0; }
static const char *number(uint64_t value) { return hw_format("%llu", value); }
static const char *truth(bool value) { return value ? "true" : "false"; }

static const char *joined(hw_texts texts, const char *gap) {
    const char *all = "";
    for (size_t i = 0; i < texts.count; i++) all = hw_format("%s%s%s", all, i ? gap : "", texts.items[i]);
    return all;
}

static const char *fields(hw_texts texts) {
    for (size_t i = 0; i < texts.count; i++) {
        size_t size = hw_bytes_of(texts.items[i]).size;
        if (size == 0) texts.items[i] = "-";
        if (size > 1000) texts.items[i] = hw_format("<%zu bytes>", size);
    }
    return joined(texts, "|");
}

#define TEXTS(...) ((hw_texts){(const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})
#define FIELDS(...) fields(TEXTS(__VA_ARGS__))
#define TRACE(...) hw_log("info", "%s", FIELDS(__VA_ARGS__))

static void trace_files(const hw_file *it, size_t count) {
    for (; count--; it++) TRACE("file", it->path, it->named_path, it->access, it->text, it->old_text);
}

static void trace_call(const char *function, const hw_tool_call *call) {
    TRACE(function, call->id, call->name, call->kind, call->command, call->cwd);
    if (call->mcp_server) TRACE("mcp", call->mcp_server, call->mcp_tool);
    trace_files(call->files, call->file_count);
}

static void trace_output(const hw_tool_output *output) {
    TRACE("output", truth(output->success), number(output->parts.count), joined(output->parts, ","));
}

// What follows `prefix`, if the text starts with it.
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *word_in(const char *settings) { return hw_json_text(hw_json_field(settings, "word")); }

static hw_decision decide(const char *text) {
    const char *rest;
    if ((rest = after(text, "deny "))) return hw_deny("%s", rest);
    if ((rest = after(text, "ask "))) return hw_ask("%s", rest);
    if ((rest = after(text, "error "))) hw_fail((hw_error){.code = "custom", .message = rest});
    if (after(text, "crash ")) abort();
    return hw_pass();
}

hw_decision hw_guard(const hw_tool_call *call) {
    trace_call("guard", call);
    hw_cite("größe");
    return decide(call->command);
}

hw_decision hw_prompt_guard(const hw_prompt *prompt) {
    TRACE("prompt-guard", prompt->text);
    trace_files(prompt->files, prompt->file_count);
    return decide(prompt->text);
}

hw_claim hw_approval(const hw_tool_call *call, const char *prompt) {
    trace_call("approval", call);
    if (is(call->command, "allow")) return (hw_claim){HW_CLAIM_ALLOW};
    if (is(call->command, "ask")) return (hw_claim){HW_CLAIM_ASK, prompt};
    if (is(call->command, "deny")) return (hw_claim){HW_CLAIM_DENY, prompt};
    if (is(call->command, "abort")) return (hw_claim){HW_CLAIM_ABORT, prompt};
    return (hw_claim){HW_CLAIM_ABSTAIN};
}

static bool trace_line(const hw_tool_call *call) {
    const hw_run *runs;
    const hw_file *files;
    size_t count, file_count;
    if (!hw_runs(call, &runs, &count) || !hw_all_files(call, &files, &file_count)) return false;
    for (const hw_run *it = runs; it < runs + count; it++) {
        const char *attached = "";
        for (size_t i = 0; i < it->redirection_count; i++) {
            hw_redirection each = it->redirections[i];
            attached = hw_format("%s%s%s %s", attached, i ? "," : "", each.kind, each.target);
        }
        const char *place = it->place.data ? hw_format("%.*s", (int)it->place.size, it->place.data) : NULL;
        TRACE("run", it->program, it->path, joined(it->args, ","), it->cwd, it->via, attached,
              joined(it->unresolved, ","), place);
    }
    for (size_t i = 0; i < file_count; i++) TRACE("uses", files[i].access, files[i].path);
    return true;
}

static bool to_pnpm(const hw_tool_call *call, const char **command) {
    const hw_run *runs;
    size_t count;
    if (!hw_runs(call, &runs, &count)) return false;
    for (size_t i = 0; i < count; i++) {
        if (!is(runs[i].program, "npm")) continue;
        size_t length = runs[i].args.count + 2;
        const char *words[length];
        words[0] = "pnpm";
        memcpy(words + 1, runs[i].args.items, runs[i].args.count * sizeof *words);
        words[length - 1] = "a b";
        return hw_replace(call, &(hw_change){i, {words, length}}, 1, command);
    }
    return true;
}

hw_rewrite hw_rewriter(const hw_tool_call *call) {
    trace_call("rewriter", call);
    hw_note("umgeschrieben %s", "✓");
    if (after(call->command, "runs") || strstr(call->command, "npm")) {
        const char *command = NULL;
        if (!(after(call->command, "runs") ? trace_line(call) : to_pnpm(call, &command))) {
            hw_fail(hw_last_error());
        }
        return (hw_rewrite){.command = command};
    }
    if (is(call->command, "replace")) return (hw_rewrite){.input = hw_json_field(call->input, "replacement")};
    return (hw_rewrite){.command = after(call->command, "rewrite ")};
}

void hw_output_rewriter(const hw_tool_call *call, hw_tool_output *output) {
    trace_call("output-rewriter", call);
    trace_output(output);
    if (!is(call->command, "reverse")) return;
    const char **parts = output->parts.items;
    for (size_t low = 0, high = output->parts.count; low + 1 < high; low++, high--) {
        const char *part = parts[low];
        parts[low] = parts[high - 1];
        parts[high - 1] = part;
    }
}

const char *hw_stop_check(const hw_stop *stop) {
    const char *files = "";
    for (size_t i = 0; i < stop->file_count; i++) {
        files = hw_format("%s%s%s %s", files, i ? "," : "", stop->files[i].access, stop->files[i].path);
    }
    TRACE("stop-check", hw_format("%u", stop->retries), files);
    return stop->file_count ? hw_format("Fix %zu files ✓", stop->file_count) : NULL;
}

const char *hw_turn_item(const hw_item *item) {
    TRACE("turn-item", item->id, item->kind, item->text);
    return after(item->text, "edit ");
}

void hw_thread_start(const hw_thread_config *config) { TRACE("thread-start", config->model, config->mode); }
void hw_thread_resume(const hw_thread_config *config) { TRACE("thread-resume", config->model, config->mode); }
void hw_thread_idle(void) { TRACE("thread-idle"); }
void hw_thread_stop(void) { TRACE("thread-stop"); }

void hw_turn_start(const hw_turn *turn) {
    if (!hw_state_set("turn", "started", "true")) hw_fail(hw_last_error());
    TRACE("turn-start", turn->started_by, turn->extension, turn->prompt);
}

void hw_turn_stop(const char *last_message) { TRACE("turn-stop", last_message); }
void hw_turn_abort(const char *reason) { TRACE("turn-abort", reason); }
void hw_tool_start(const hw_tool_run *run) { TRACE("tool-start", run->id, run->name, run->kind, run->source); }

void hw_tool_finish(const hw_tool_run *run, const hw_outcome *outcome) {
    TRACE("tool-finish", run->id, outcome->status, truth(outcome->success), truth(outcome->handler_ran));
}

void hw_context(const hw_moment *moment, hw_fragments *fragments) {
    TRACE("context", moment->name, moment->prompt);
    if (moment->call) trace_call("call", moment->call);
    if (moment->output) trace_output(moment->output);
    if (is(moment->name, "thread-start") || is(moment->name, "compaction")) {
        hw_add_fragment(fragments, "user-context", "%s", hw_json_text(hw_setting("word")));
    }
    if (is(moment->name, "thread-start")) hw_add_fragment(fragments, "developer-policy", "règle");
}

hw_proposal hw_propose(uint32_t turns_in_a_row) {
    TRACE("propose", number(turns_in_a_row));
    if (turns_in_a_row == 0) return (hw_proposal){.context = "weiter ✓"};
    if (turns_in_a_row == 1) return (hw_proposal){.raw = {.kind = "user-message", .text = "roh ✓"}};
    return (hw_proposal){0};
}

bool hw_confirm(const hw_proposal *proposal) {
    if (proposal->context) TRACE("confirm", "context", proposal->context);
    else TRACE("confirm", proposal->raw.kind, proposal->raw.text);
    return proposal->context != NULL;
}

void hw_config_changed(const hw_config_change *change) {
    TRACE("config-old", change->old_config.model, change->old_config.mode);
    TRACE("config-new", change->new_config.model, change->new_config.mode);
    TRACE("settings", word_in(change->old_settings), word_in(change->new_settings));
}

static void trace_tokens(const char *name, hw_tokens it) {
    TRACE(name, number(it.input), number(it.cached_input), number(it.output), number(it.reasoning));
}

void hw_token_usage(const hw_usage *usage) {
    trace_tokens("last", usage->last);
    trace_tokens("total", usage->total);
    TRACE("window", usage->context_window ? number(usage->context_window) : NULL);
}

void hw_event(const hw_event_info *event) { TRACE("event", event->name, event->detail, event->text); }

// NULL stands for an import's error.
static hw_reply reply(const char *text) {
    return text ? hw_success("%s", text) : hw_failure("%s", hw_last_error().code);
}

#define SCHEMA "{\"type\": \"object\", \"properties\": {\"text\": {\"type\": \"string\"}}}"

const hw_tool *hw_tools(void) {
    static const hw_tool tools[] = {{"keep", "Behält Text", SCHEMA}, {"peek", "Only looks", SCHEMA, true}, {0}};
    return tools;
}

hw_reply hw_run_tool(const char *name, const char *input) {
    const char *text = hw_json_text(hw_json_field(input, "text"));
    return reply(hw_state_set("thread", "kept", hw_json_quote(text)) ? FIELDS("kept", text) : NULL);
}

const hw_command *hw_commands(void) {
    static const hw_command commands[] = {{"do", "WHAT [ARGUMENT…]", "Calls an import"}, {0}};
    return commands;
}

static const char *done(bool succeeded) { return succeeded ? "done" : NULL; }

static const char *one_more(const char *old, void *count) {
    return *(const char **)count = number((old ? strtoull(old, NULL, 10) : 0) + 1);
}

static const char *place(void) {
    hw_place it = hw_current_place();
    return joined(TEXTS(FIELDS(it.extension, it.agent, it.model, it.mode),
                        FIELDS(it.session_id, it.thread_id, it.turn_id, it.subagent_id),
                        FIELDS(it.workspace, it.home, truth(it.temp.count), joined(it.protected_paths, ","))),
                  "\n");
}

static const char *settings(void) {
    const char *all = hw_settings(), *items[8];
    size_t count = 0;
    while (count < 8 && (items[count] = hw_json_text(hw_json_item(hw_json_field(all, "list"), count)))) count++;
    return FIELDS(word_in(all), hw_json_field(all, "count"), hw_json_field(all, "flag"),
                  joined((hw_texts){items, count}, ","));
}

static const char *draw(void) {
    const char *old, *new = hw_json_quote(number(rand()));
    if (!hw_state_get("user", "random", &old) || !hw_state_set("user", "random", new)) return NULL;
    return old && is(old, new) ? "repeated" : "new";
}

static const char *list(const char *glob) {
    const hw_entry *it;
    hw_texts lines;
    if (!hw_list_files(glob, &it, &lines.count)) return NULL;
    lines.items = calloc(lines.count, sizeof *lines.items);
    for (size_t i = 0; i < lines.count; i++, it++) lines.items[i] = FIELDS(it->path, it->kind, number(it->size));
    return joined(lines, "\n");
}

static const char *every_byte(const char *path) {
    char all[256];
    for (int i = 0; i < 256; i++) all[i] = (char)i;
    hw_bytes read;
    if (!hw_write_file(path, (hw_bytes){all, sizeof all}) || !hw_read_file(path, &read)) return NULL;
    return truth(read.size == sizeof all && memcmp(read.data, all, sizeof all) == 0);
}

static const char *exec(const char **a, size_t count) {
    hw_argument holes[] = {{"mode", TEXTS(a[4])}, {"files", {a + 5, count - 5}}};
    hw_exec_request request = {a[1], holes, 2, .cwd = a[2], .input = hw_bytes_of(a[3])};
    hw_exec_response it;
    if (!hw_exec(&request, &it)) return NULL;
    const char *code = it.exited ? hw_format("%d", it.exit_code) : NULL;
    return hw_format("%s\n%s", FIELDS(code, truth(it.truncated), it.error_output.data), it.output.data);
}

static const char *http(const char *method, const char *url, const char *body) {
    hw_http_request request = {method, url, &(hw_header){"x-asked", "yes"}, 1, hw_bytes_of(body)};
    hw_http_response it;
    if (!hw_http(&request, &it)) return NULL;
    const char *answered = NULL;
    for (size_t i = 0; i < it.header_count; i++) {
        if (strcasecmp(it.headers[i].name, "X-Answered") == 0) answered = it.headers[i].value;
    }
    return hw_format("%s\n%s", FIELDS(number(it.status), answered), it.body.data);
}

static const char *ask(hw_runner_request request) {
    hw_runner_response it;
    if (!hw_runner(&request, &it)) return NULL;
    return hw_format("%s\n%s", FIELDS(it.runner, it.status, it.model, it.family, it.verdict, it.reason), it.output);
}

static const char *status(const char *path) {
    hw_status it;
    if (!hw_path_status(path, &it)) return NULL;
    const char *disk = FIELDS(it.path, it.repository, truth(it.exists), truth(it.is_folder));
    const char *git = FIELDS(truth(it.tracked), truth(it.ignored), truth(it.changed), truth(it.staged),
                             truth(it.unstaged), truth(it.conflict));
    return hw_format("%s\n%s\n%s", disk, git, truth(it.clean_before_turn));
}

static const char *unsaved(const char *path) {
    const hw_status *found;
    size_t count;
    if (!hw_unsaved_below(path, &found, &count)) return NULL;
    const char *all = "";
    for (size_t i = 0; i < count; i++) all = hw_format("%s%s%s", all, i ? "," : "", found[i].path);
    return all;
}

static const char *branch(const char *name, const char *folder) {
    bool is_branch;
    const char *current;
    if (!hw_is_branch(name, folder, &is_branch) || !hw_current_branch(folder, &current)) return NULL;
    return FIELDS(truth(is_branch), current);
}

static const char *messages(uint32_t most) {
    const hw_item *it;
    size_t count;
    if (!hw_recent_messages(most, &it, &count)) return NULL;
    const char *all = "";
    for (size_t i = 0; i < count; i++) all = hw_format("%s%s%s %s", all, i ? "," : "", it[i].kind, it[i].text);
    return all;
}

static const char *local_time(void) {
    hw_date_time it = hw_local_time();
    return hw_format("%d|%d|%d|%d|%d|%d|%d|%d", it.year, it.month, it.day, it.hour, it.minute, it.second, it.weekday,
                     it.utc_offset);
}

static const char *rules(void) {
    const char *all = "", *rule;
    for (size_t i = 0; (rule = hw_json_item(hw_setting("rules"), i)); i++) {
        const char *one = FIELDS(hw_json_text(hw_json_field(rule, "name")), hw_json_field(rule, "most"));
        all = hw_format("%s%s%s", all, i ? "," : "", one);
    }
    return all;
}

static const char *late(void) {
    hw_exec_request request = {"check", (hw_argument[]){{"mode", TEXTS("m")}, {"files"}}, 2};
    hw_exec_response it;
    return hw_exec(&request, &it) ? "done" : FIELDS(hw_last_error().code, hw_last_error().output);
}

static const char *run(const char **a, size_t count) {
    const char *what = a[0], *text;
    hw_texts keys;
    hw_bytes content;
    if (is(what, "place")) return place();
    if (is(what, "resolve")) return hw_resolve_path(a[1], &text) ? text : NULL;
    if (is(what, "folders")) return joined(hw_workspace_folders(), ",");
    if (is(what, "credential")) return FIELDS(truth(hw_is_credential(a[1])), truth(hw_is_credential(a[2])));
    if (is(what, "fact")) return FIELDS(hw_agent_fact(a[1], a[2]), hw_agent_fact(NULL, a[2]));
    if (is(what, "listed")) {
        bool path, any;
        return hw_lists_path(a[1], a[2], &path) && hw_lists_any(a[1], a[3], &any) ? FIELDS(truth(path), truth(any)) : NULL;
    }
    if (is(what, "status")) return status(a[1]);
    bool is_committed;
    if (is(what, "committed")) return hw_is_committed(a[1], &is_committed) ? truth(is_committed) : NULL;
    hw_texts names;
    if (is(what, "names")) return hw_names_in(a[1], &names) ? joined(names, ",") : NULL;
    if (is(what, "secret-keys")) return hw_secrets_in_file(a[1], &names) ? joined(names, ",") : NULL;
    if (is(what, "secret-variables")) return hw_secrets_in_environment(&names) ? joined(names, ",") : NULL;
    if (is(what, "unsaved")) return unsaved(a[1]);
    if (is(what, "branch")) {
        const char *here = branch(a[1], NULL), *there = here ? branch(a[1], a[2]) : NULL;
        return there ? FIELDS(here, there) : NULL;
    }
    if (is(what, "messages")) return messages(atoi(a[1]));
    if (is(what, "time")) return local_time();
    if (is(what, "rules")) return rules();
    if (is(what, "late")) return late();
    if (is(what, "show")) return hw_show("%s", a[1]), "done";
    if (is(what, "log")) {
        hw_texts levels = TEXTS("debug", "info", "warn", "error");
        for (size_t i = 0; i < levels.count; i++) hw_log(levels.items[i], "%s", a[1]);
        return "done";
    }
    if (is(what, "print")) return done(puts(a[1]) >= 0);
    if (is(what, "random")) return draw();
    if (is(what, "clock")) return truth(time(NULL) > 1700000000);
    if (is(what, "setting")) return hw_json_text(hw_setting(a[1])) ?: "-";
    if (is(what, "settings")) return settings();
    if (is(what, "get")) return hw_state_get(a[1], a[2], &text) ? hw_json_text(text) ?: "-" : NULL;
    if (is(what, "set")) return done(hw_state_set(a[1], a[2], hw_json_quote(a[3])));
    if (is(what, "delete")) return done(hw_state_delete(a[1], a[2]));
    if (is(what, "keys")) return hw_state_keys(a[1], a[2], &keys) ? joined(keys, ",") : NULL;
    if (is(what, "count")) return hw_state_update(a[1], a[2], one_more, &text) ? text : NULL;
    if (is(what, "read")) return hw_read_file(a[1], &content) ? content.data : NULL;
    if (is(what, "write")) return done(hw_write_file(a[1], hw_bytes_of(a[2])));
    if (is(what, "list")) return list(a[1]);
    if (is(what, "bytes")) return every_byte(a[1]);
    if (is(what, "exec")) return exec(a, count);
    if (is(what, "http")) return http(a[1], a[2], a[3]);
    if (is(what, "review")) return ask((hw_runner_request){0});
    if (is(what, "ask")) return ask((hw_runner_request){a[1], a[3], a[2], "{\"type\": \"object\"}", true});
    if (is(what, "notify")) return done(hw_notify(a[1], a[2], a[3]));
    abort();
}

hw_reply hw_run_command(const char *name, hw_texts arguments) { return reply(run(arguments.items, arguments.count)); }
