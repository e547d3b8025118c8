// Every import of the contract. The linker drops those that an extension does not call.

#include "glue.h"

static hw_error last_error;
static const char *last_extra;

hw_error hw_last_error(void) {
    last_error.output = hw_json_text(hw_json_field(last_extra, "output"));
    return last_error;
}

static bool refused(wit_types_error_t error) {
    last_error = (hw_error){TEXT(error.code), TEXT(error.message)};
    last_extra = TEXT(error.extra);
    return false;
}

// Calls an import whose result has this type, and returns from the caller if it is an error.
#define TRY(type, import, ...)    \
    type result;                  \
    import(__VA_ARGS__, &result); \
    if (result.is_err) return refused(result.val.err)

// The bindings take every argument by its address.
#define STRING(text) ((wit_string_t[]){string(text)})

static hw_bytes bytes(wit_list_u8_t list) {
    return (hw_bytes){memcpy(NEW(char, list.len), list.ptr, list.len), list.len};
}

static wit_list_u8_t byte_list(hw_bytes given) { return (wit_list_u8_t){(uint8_t *)given.data, given.size}; }

hw_place hw_current_place(void) {
    wit_call_place_t it;
    wit_call_current(&it);
    return (hw_place){TEXT(it.extension),   TEXT(it.agent),      MAYBE(it.model),   MAYBE(it.mode),
                      MAYBE(it.session_id), MAYBE(it.thread_id), MAYBE(it.turn_id), MAYBE(it.subagent_id),
                      TEXT(it.workspace),   MAYBE(it.home),      texts(it.temp),    texts(it.protected_)};
}

bool hw_resolve_path(const char *path, const char **resolved) {
    TRY(wit_call_result_string_error_t, wit_call_resolve_path, STRING(path));
    *resolved = TEXT(result.val.ok);
    return true;
}

hw_texts hw_workspace_folders(void) {
    wit_list_string_t folders;
    wit_call_workspace_folders(&folders);
    return texts(folders);
}

bool hw_is_credential(const char *path) { return wit_call_is_credential(STRING(path)); }

const char *hw_agent_fact(const char *agent, const char *key) {
    wit_option_string_t asked = optional(agent);
    wit_string_t words;
    wit_call_agent_fact(&asked, STRING(key), &words);
    return TEXT(words);
}

void hw_show(const char *message, ...) { wit_call_show(STRING(FORMATTED(message))); }

void hw_note(const char *text, ...) { wit_call_note(STRING(FORMATTED(text))); }

void hw_cite(const char *rule) { wit_call_cite(STRING(rule)); }

bool hw_recent_messages(uint32_t most, const hw_item **messages, size_t *count) {
    TRY(wit_call_result_list_item_error_t, wit_call_recent_messages, most);
    hw_item *items = NEW(hw_item, result.val.ok.len);
    for (size_t i = 0; i < result.val.ok.len; i++) {
        wit_call_item_t it = result.val.ok.ptr[i];
        items[i] = (hw_item){MAYBE(it.id), TEXT(it.kind), TEXT(it.text)};
    }
    *messages = items;
    *count = result.val.ok.len;
    return true;
}

hw_date_time hw_local_time(void) {
    wit_call_date_time_t it;
    wit_call_local_time(&it);
    return (hw_date_time){it.year, it.month, it.day, it.hour, it.minute, it.second, it.weekday, it.utc_offset};
}

void hw_log(const char *level, const char *message, ...) { wit_log_write(STRING(level), STRING(FORMATTED(message))); }

const char *hw_settings(void) {
    wit_string_t all;
    wit_settings_all(&all);
    return TEXT(all);
}

const char *hw_setting(const char *name) {
    wit_settings_option_json_t value;
    wit_settings_get(STRING(name), &value);
    return MAYBE(value);
}

bool hw_lists_path(const char *name, const char *path, bool *is_listed) {
    TRY(wit_settings_result_bool_error_t, wit_settings_lists_path, STRING(name), STRING(path));
    *is_listed = result.val.ok;
    return true;
}

bool hw_lists_any(const char *name, const char *glob, bool *is_listed) {
    TRY(wit_settings_result_bool_error_t, wit_settings_lists_any, STRING(name), STRING(glob));
    *is_listed = result.val.ok;
    return true;
}

bool hw_state_get(const char *scope, const char *key, const char **value) {
    TRY(wit_state_result_option_list_u8_error_t, wit_state_get, STRING(scope), STRING(key));
    *value = result.val.ok.is_some ? bytes(result.val.ok.val).data : NULL;
    return true;
}

bool hw_state_set(const char *scope, const char *key, const char *value) {
    if (!value) return hw_state_delete(scope, key);
    wit_list_u8_t content = byte_list(hw_bytes_of(value));
    TRY(wit_state_result_void_error_t, wit_state_set, STRING(scope), STRING(key), &content);
    return true;
}

bool hw_state_delete(const char *scope, const char *key) {
    TRY(wit_state_result_void_error_t, wit_state_delete, STRING(scope), STRING(key));
    return true;
}

bool hw_state_keys(const char *scope, const char *prefix, hw_texts *keys) {
    TRY(wit_state_result_list_string_error_t, wit_state_list_keys, STRING(scope), STRING(prefix));
    *keys = texts(result.val.ok);
    return true;
}

// The value as it is stored, which a comparison needs whole even if it has a NUL.
static bool stored(const char *scope, const char *key, wit_option_list_u8_t *value) {
    TRY(wit_state_result_option_list_u8_error_t, wit_state_get, STRING(scope), STRING(key));
    *value = result.val.ok;
    return true;
}

bool hw_state_update(const char *scope, const char *key, const char *(*change)(const char *, void *), void *data) {
    for (wit_option_list_u8_t old; stored(scope, key, &old);) {
        const char *value = change(old.is_some ? bytes(old.val).data : NULL, data);
        wit_option_list_u8_t new = {value != NULL, byte_list(hw_bytes_of(value))};
        TRY(wit_state_result_bool_error_t, wit_state_compare_and_swap, STRING(scope), STRING(key), &old, &new);
        if (result.val.ok) return true;
    }
    return false;
}

bool hw_read_file(const char *path, hw_bytes *content) {
    TRY(wit_workspace_result_list_u8_error_t, wit_workspace_read, STRING(path));
    *content = bytes(result.val.ok);
    return true;
}

bool hw_write_file(const char *path, hw_bytes content) {
    wit_list_u8_t list = byte_list(content);
    TRY(wit_workspace_result_void_error_t, wit_workspace_write, STRING(path), &list);
    return true;
}

bool hw_list_files(const char *glob, const hw_entry **entries, size_t *count) {
    TRY(wit_workspace_result_list_entry_error_t, wit_workspace_list_entries, STRING(glob));
    wit_workspace_list_entry_t given = result.val.ok;
    hw_entry *list = NEW(hw_entry, given.len);
    for (size_t i = 0; i < given.len; i++) {
        list[i] = (hw_entry){TEXT(given.ptr[i].path), TEXT(given.ptr[i].kind), given.ptr[i].size};
    }
    *entries = list;
    *count = given.len;
    return true;
}

static hw_status status_of(wit_facts_path_status_t it) {
    return (hw_status){TEXT(it.path), MAYBE(it.repository), it.exists,   it.is_folder, it.tracked,          it.ignored,
                       it.changed,    it.staged,            it.unstaged, it.conflict,  it.clean_before_turn};
}

bool hw_path_status(const char *path, hw_status *status) {
    TRY(wit_facts_result_path_status_error_t, wit_facts_status, STRING(path));
    *status = status_of(result.val.ok);
    return true;
}

bool hw_unsaved_below(const char *path, const hw_status **found, size_t *count) {
    TRY(wit_facts_result_list_path_status_error_t, wit_facts_unsaved_below, STRING(path));
    hw_status *list = NEW(hw_status, result.val.ok.len);
    for (size_t i = 0; i < result.val.ok.len; i++) list[i] = status_of(result.val.ok.ptr[i]);
    *found = list;
    *count = result.val.ok.len;
    return true;
}

bool hw_names_in(const char *folder, hw_texts *names) {
    TRY(wit_facts_result_list_string_error_t, wit_facts_names_in, STRING(folder));
    *names = texts(result.val.ok);
    return true;
}

bool hw_is_committed(const char *path, bool *is_committed) {
    TRY(wit_facts_result_bool_error_t, wit_facts_is_committed, STRING(path));
    *is_committed = result.val.ok;
    return true;
}

bool hw_is_branch(const char *name, const char *folder, bool *is_branch) {
    wit_option_string_t around = optional(folder);
    TRY(wit_facts_result_bool_error_t, wit_facts_is_branch, STRING(name), &around);
    *is_branch = result.val.ok;
    return true;
}

bool hw_current_branch(const char *folder, const char **branch) {
    wit_option_string_t around = optional(folder);
    TRY(wit_facts_result_option_string_error_t, wit_facts_current_branch, &around);
    *branch = MAYBE(result.val.ok);
    return true;
}

static hw_run run_of(wit_shell_run_t it, const char *command) {
    hw_redirection *redirections = NEW(hw_redirection, it.redirections.len);
    for (size_t i = 0; i < it.redirections.len; i++) {
        redirections[i] = (hw_redirection){TEXT(it.redirections.ptr[i].kind), TEXT(it.redirections.ptr[i].target)};
    }
    hw_bytes place = it.start.is_some ? (hw_bytes){command + it.start.val, it.end.val - it.start.val} : (hw_bytes){0};
    return (hw_run){TEXT(it.program), TEXT(it.path),       texts(it.args),       MAYBE(it.cwd), MAYBE(it.via),
                    redirections,     it.redirections.len, texts(it.unresolved), place};
}

bool hw_runs(const hw_tool_call *call, const hw_run **runs, size_t *count) {
    wit_option_string_t cwd = optional(call->cwd);
    TRY(wit_shell_result_list_run_error_t, wit_shell_runs, STRING(call->command), &cwd);
    hw_run *list = NEW(hw_run, result.val.ok.len);
    for (size_t i = 0; i < result.val.ok.len; i++) list[i] = run_of(result.val.ok.ptr[i], call->command);
    *runs = list;
    *count = result.val.ok.len;
    return true;
}

bool hw_all_files(const hw_tool_call *call, const hw_file **files, size_t *count) {
    wit_option_string_t cwd = optional(call->cwd);
    TRY(wit_shell_result_list_file_error_t, wit_shell_files, STRING(call->command), &cwd);
    size_t own = call->file_count, more = result.val.ok.len;
    hw_file *list = NEW(hw_file, own + more);
    memcpy(list, call->files, own * sizeof *list);
    memcpy(list + own, file_list(result.val.ok.ptr, more), more * sizeof *list);
    *files = list;
    *count = own + more;
    return true;
}

bool hw_replace(const hw_tool_call *call, const hw_change *changes, size_t count, const char **command) {
    wit_option_string_t cwd = optional(call->cwd);
    wit_shell_list_change_t list = {NEW(wit_shell_change_t, count), count};
    for (size_t i = 0; i < count; i++) list.ptr[i] = (wit_shell_change_t){changes[i].run, strings(changes[i].words)};
    TRY(wit_shell_result_string_error_t, wit_shell_replace, STRING(call->command), &cwd, &list);
    *command = TEXT(result.val.ok);
    return true;
}

bool hw_secrets_in_file(const char *path, hw_texts *keys) {
    TRY(wit_secrets_result_list_string_error_t, wit_secrets_in_file, STRING(path));
    *keys = texts(result.val.ok);
    return true;
}

bool hw_secrets_in_environment(hw_texts *names) {
    wit_secrets_result_list_string_error_t result;
    wit_secrets_in_environment(&result);
    if (result.is_err) return refused(result.val.err);
    *names = texts(result.val.ok);
    return true;
}

bool hw_exec(const hw_exec_request *request, hw_exec_response *response) {
    wit_exec_list_argument_t arguments = {NEW(wit_exec_argument_t, request->argument_count), request->argument_count};
    for (size_t i = 0; i < arguments.len; i++) {
        arguments.ptr[i] =
            (wit_exec_argument_t){string(request->arguments[i].name), strings(request->arguments[i].values)};
    }
    wit_exec_request_t sent = {string(request->command), arguments, optional(request->cwd), byte_list(request->input)};
    TRY(wit_exec_result_response_error_t, wit_exec_run, &sent);
    wit_exec_response_t it = result.val.ok;
    *response = (hw_exec_response){it.exit_code.is_some, it.exit_code.is_some ? it.exit_code.val : -1, bytes(it.output),
                                   bytes(it.error_output), it.truncated};
    return true;
}

bool hw_http(const hw_http_request *request, hw_http_response *response) {
    wit_list_tuple2_string_string_t pairs = {NEW(wit_tuple2_string_string_t, request->header_count),
                                             request->header_count};
    for (size_t i = 0; i < pairs.len; i++) {
        pairs.ptr[i] =
            (wit_tuple2_string_string_t){string(request->headers[i].name), string(request->headers[i].value)};
    }
    wit_http_request_t sent = {string(request->method ?: "GET"), string(request->url), pairs, byte_list(request->body)};
    TRY(wit_http_result_response_error_t, wit_http_send, &sent);
    pairs = result.val.ok.headers;
    hw_header *headers = NEW(hw_header, pairs.len);
    for (size_t i = 0; i < pairs.len; i++) headers[i] = (hw_header){TEXT(pairs.ptr[i].f0), TEXT(pairs.ptr[i].f1)};
    *response = (hw_http_response){result.val.ok.status, headers, pairs.len, bytes(result.val.ok.body)};
    return true;
}

bool hw_notify(const char *channel, const char *title, const char *body) {
    wit_notify_notification_t sent = {string(channel), string(title), string(body)};
    TRY(wit_notify_result_void_error_t, wit_notify_send, &sent);
    return true;
}

bool hw_runner(const hw_runner_request *request, hw_runner_response *response) {
    wit_runner_request_t sent = {optional(request->runner),
                                 optional(request->prompt),
                                 optional(request->model),
                                 {request->schema != NULL, string(request->schema)},
                                 request->other_family};
    if (request->changed_since_ms)
        sent.extra = string(hw_format("{\"changed_since_ms\":%llu}", request->changed_since_ms));
    TRY(wit_runner_result_response_error_t, wit_runner_run, &sent);
    wit_runner_response_t it = result.val.ok;
    *response = (hw_runner_response){TEXT(it.runner),   TEXT(it.status), MAYBE(it.model), MAYBE(it.family),
                                     MAYBE(it.verdict), TEXT(it.output), MAYBE(it.reason)};
    response->detail = hw_json_text(hw_json_field(TEXT(it.extra), "detail"));
    response->findings = hw_json_field(TEXT(it.extra), "findings") ?: "[]";
    return true;
}
