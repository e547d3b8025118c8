// Write a Hookwell extension in C: define any of the functions under "Contributors", and run `hookwell build`.
//
// - Every call runs in a fresh instance. Nothing needs to be freed, and only state outlasts a call.
// - Text is UTF-8 and ends with a NUL. A NUL within a text from the host becomes U+FFFD, so that it hides nothing.
// - NULL is a missing value. A word of a set, such as a tool's kind, is a text; expect words that are not listed.
// - An import that can fail returns false, and hw_last_error() then says why.
// - printf() goes to the log. libc has clocks and randomness, and no files, sockets or environment.
// - A later version may add fields at the end of a struct, so name those that you initialise.

#ifndef HOOKWELL_H
#define HOOKWELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef HW_CONTRIBUTOR
#define HW_CONTRIBUTOR(name) __attribute__((export_name(#name))) name
#endif
#define HW_PRINTF(at) __attribute__((format(printf, at, at + 1)))
#define HW_CHECKED __attribute__((warn_unused_result))

// Types

// Any bytes. Those from the host are followed by a NUL, so that `data` can be read as a text.
typedef struct {
    const char *data;
    size_t size;
} hw_bytes;

typedef struct {
    const char **items;
    size_t count;
} hw_texts;

typedef struct {
    // From the host: not-granted, invalid, not-found, limit, timeout, read-only, unavailable or failed.
    const char *code;
    const char *message;
    const char *output;  // What a command had printed when its time ran out, or NULL.
} hw_error;

// A file that a tool call or a prompt names.
typedef struct {
    const char *path;        // Absolute, with links resolved.
    const char *named_path;  // Absolute, with no link followed.
    const char *access;      // read, write or delete.
    const char *text;        // What is written, or NULL.
    const char *old_text;    // What an edit replaces, or NULL.
} hw_file;

// A tool call, in the same shape for every agent. All but its id, name and kind needs `see:tool-input`.
typedef struct {
    const char *id;
    const char *name;     // The agent's own name for the tool.
    const char *kind;     // shell, read, write, search, fetch, mcp or other.
    const char *command;  // Empty unless it is a shell call.
    const hw_file *files;
    size_t file_count;
    const char *cwd;    // Or NULL.
    const char *input;  // JSON, in the agent's own form.
    // Of an MCP call, or NULL. They are the same in every agent, with `_` for whatever is no ASCII letter or digit.
    const char *mcp_server, *mcp_tool;
} hw_tool_call;

typedef struct {
    hw_texts parts;
    bool success;
} hw_tool_output;

typedef struct {
    const char *text;
    const hw_file *files;
    size_t file_count;
} hw_prompt;

// The work that is to be checked before the agent stops.
typedef struct {
    const hw_file *files;  // What the agent has changed since the user's prompt, or since all checks last passed.
    size_t file_count;
    uint32_t retries;  // How often this extension has sent the model back since then.
} hw_stop;

// Either is NULL if it is not known.
typedef struct {
    const char *model;
    const char *mode;  // default, plan, accept-edits or unrestricted.
} hw_thread_config;

// One piece of a conversation.
typedef struct {
    const char *id;    // Or NULL.
    const char *kind;  // message, reasoning, plan, user-message or developer-message.
    const char *text;
} hw_item;

// What a guard decides. Make one with hw_pass(), hw_ask() or hw_deny().
typedef struct {
    enum { HW_PASS, HW_ASK, HW_DENY } kind;
    const char *reason;
} hw_decision;

// What an extension does with a request for permission.
typedef struct {
    enum { HW_CLAIM_ABSTAIN, HW_CLAIM_ALLOW, HW_CLAIM_ASK, HW_CLAIM_DENY, HW_CLAIM_ABORT } kind;
    const char *reason;
} hw_claim;

// Set one field, or none to keep the call as it is.
typedef struct {
    const char *command;  // A new command line for a shell call.
    const char *input;    // A whole new input, as JSON.
} hw_rewrite;

typedef struct {
    const char *started_by;  // user or extension.
    const char *extension;   // Whose idle turn it is, or NULL.
    const char *prompt;      // Needs `see:prompts`.
} hw_turn;

typedef struct {
    const char *id;
    const char *name;
    const char *kind;
    const char *source;  // direct or code.
} hw_tool_run;

typedef struct {
    const char *status;  // completed, blocked, failed or aborted.
    bool success;
    bool handler_ran;
} hw_outcome;

// When context is asked for.
typedef struct {
    const char *name;              // thread-start, compaction, turn-start or after-tool.
    const char *prompt;            // At turn-start. Needs `see:prompts`.
    const hw_tool_call *call;      // At after-tool.
    const hw_tool_output *output;  // At after-tool. Needs `see:tool-output`.
} hw_moment;

// What hw_add_fragment() adds to.
typedef struct hw_fragments hw_fragments;

// What an idle turn starts with. Set one field, or none to start no turn.
typedef struct {
    const char *context;  // Hidden from the user, and labelled with the extension's name.
    hw_item raw;          // Sent as it is. Needs `idle-turns:raw`.
} hw_proposal;

typedef struct {
    hw_thread_config old_config, new_config;
    const char *old_settings, *new_settings;  // JSON objects.
} hw_config_change;

// `input` includes `cached_input`, and `output` includes `reasoning`.
typedef struct {
    uint64_t input, cached_input, output, reasoning;
} hw_tokens;

typedef struct {
    hw_tokens last, total;
    uint64_t context_window;  // 0 if it is not known.
} hw_usage;

typedef struct {
    const char *name;    // before-compaction, compaction, notification, subagent-start or subagent-stop.
    const char *detail;  // Or NULL.
    const char *text;    // Needs `see:messages`.
} hw_event_info;

typedef struct {
    const char *name;
    const char *description;
    const char *input_schema;  // A JSON Schema for an object.
    bool read_only;
} hw_tool;

typedef struct {
    const char *name;
    const char *usage;
    const char *description;
} hw_command;

// What a tool or command gives back. Make one with hw_success() or hw_failure().
typedef struct {
    const char *text;
    bool success;
} hw_reply;

// Contributors. The component exports those that you define; docs/reference/contract.md says what each may do.

hw_decision HW_CONTRIBUTOR(hw_guard)(const hw_tool_call *call);
hw_decision HW_CONTRIBUTOR(hw_prompt_guard)(const hw_prompt *prompt);
hw_claim HW_CONTRIBUTOR(hw_approval)(const hw_tool_call *call, const char *prompt);
hw_rewrite HW_CONTRIBUTOR(hw_rewriter)(const hw_tool_call *call);
// Point any of `output->parts.items` at a new text.
void HW_CONTRIBUTOR(hw_output_rewriter)(const hw_tool_call *call, hw_tool_output *output);
// Returns the item's new text, or NULL to keep it.
const char *HW_CONTRIBUTOR(hw_turn_item)(const hw_item *item);

void HW_CONTRIBUTOR(hw_thread_start)(const hw_thread_config *config);
void HW_CONTRIBUTOR(hw_thread_resume)(const hw_thread_config *config);
void HW_CONTRIBUTOR(hw_thread_idle)(void);
void HW_CONTRIBUTOR(hw_thread_stop)(void);
void HW_CONTRIBUTOR(hw_turn_start)(const hw_turn *turn);
void HW_CONTRIBUTOR(hw_turn_stop)(const char *last_message);
// `reason` is interrupted, replaced, out-of-budget or error.
void HW_CONTRIBUTOR(hw_turn_abort)(const char *reason);
void HW_CONTRIBUTOR(hw_tool_start)(const hw_tool_run *run);
void HW_CONTRIBUTOR(hw_tool_finish)(const hw_tool_run *run, const hw_outcome *outcome);

void HW_CONTRIBUTOR(hw_context)(const hw_moment *moment, hw_fragments *fragments);
hw_proposal HW_CONTRIBUTOR(hw_propose)(uint32_t turns_in_a_row);
// Without it, every proposal is confirmed.
bool HW_CONTRIBUTOR(hw_confirm)(const hw_proposal *proposal);
// Returns what the model is to fix before it stops, or NULL.
const char *HW_CONTRIBUTOR(hw_stop_check)(const hw_stop *stop);

void HW_CONTRIBUTOR(hw_config_changed)(const hw_config_change *change);
void HW_CONTRIBUTOR(hw_token_usage)(const hw_usage *usage);
void HW_CONTRIBUTOR(hw_event)(const hw_event_info *event);

// Each list is a static array that ends with {0}. `input` is JSON, and may not fit the schema.
const hw_tool *HW_CONTRIBUTOR(hw_tools)(void);
hw_reply HW_CONTRIBUTOR(hw_run_tool)(const char *name, const char *input);
const hw_command *HW_CONTRIBUTOR(hw_commands)(void);
hw_reply HW_CONTRIBUTOR(hw_run_command)(const char *name, hw_texts arguments);

// Answers

hw_decision hw_pass(void);
hw_decision hw_ask(const char *reason, ...) HW_PRINTF(1);
hw_decision hw_deny(const char *reason, ...) HW_PRINTF(1);
hw_reply hw_success(const char *text, ...) HW_PRINTF(1);
hw_reply hw_failure(const char *text, ...) HW_PRINTF(1);
// `slot` is user-context, developer-policy, developer-capabilities or developer-message.
void hw_add_fragment(hw_fragments *fragments, const char *slot, const char *text, ...) HW_PRINTF(3);

// Makes the current call fail with this error, whatever it then returns. A guard that fails denies.
void hw_fail(hw_error error);
// Why the last import that returned false did so.
hw_error hw_last_error(void);

// Where the call is

// Paths are absolute, with links resolved. An id is NULL outside such a scope.
typedef struct {
    const char *extension, *agent, *model, *mode;
    const char *session_id, *thread_id, *turn_id, *subagent_id;
    const char *workspace, *home;
    hw_texts temp, protected_paths;
} hw_place;

hw_place hw_current_place(void);
bool hw_resolve_path(const char *path, const char **resolved) HW_CHECKED;
// Each worktree's root, and the folder in which the agent started.
hw_texts hw_workspace_folders(void);
// Whether a path is on the host's list of credentials. No link in it is followed.
bool hw_is_credential(const char *path);
// What the host knows of one agent, or with NULL of all, as words separated by spaces. The contract lists the keys.
const char *hw_agent_fact(const char *agent, const char *key);
// Shows the user, and not the model, a message.
void hw_show(const char *message, ...) HW_PRINTF(1);
// Tells the model why a call's input was changed. It counts only in a rewriter that does change it.
void hw_note(const char *text, ...) HW_PRINTF(1);
// Names the rule behind this call's answer, for the log and for the user. The last name counts.
void hw_cite(const char *rule);
// The thread's latest messages, the oldest first: the user's with `see:prompts`, and the model's with `see:messages`.
bool hw_recent_messages(uint32_t most, const hw_item **messages, size_t *count) HW_CHECKED;

typedef struct {
    int year, month, day;  // A month and a day count from 1.
    int hour, minute, second;
    int weekday;     // 1 for Monday, up to 7 for Sunday.
    int utc_offset;  // The seconds by which it is ahead of UTC.
} hw_date_time;

// The time in the user's time zone. libc knows only UTC.
hw_date_time hw_local_time(void);

// `level` is debug, info, warn or error.
void hw_log(const char *level, const char *message, ...) HW_PRINTF(2);

// Settings and state. Values are JSON, as in every SDK.

const char *hw_settings(void);
// NULL if it has no value.
const char *hw_setting(const char *name);
// Whether a setting of the type `path-list` names this path, or a folder above it.
bool hw_lists_path(const char *name, const char *path, bool *is_listed) HW_CHECKED;
// Whether it names anything that an absolute glob matches. A folder with `**` after it asks about all that it holds.
bool hw_lists_any(const char *name, const char *glob, bool *is_listed) HW_CHECKED;

// `scope` is turn, thread, session, project or user. A missing value is NULL.
bool hw_state_get(const char *scope, const char *key, const char **value) HW_CHECKED;
bool hw_state_set(const char *scope, const char *key, const char *value) HW_CHECKED;
bool hw_state_delete(const char *scope, const char *key) HW_CHECKED;
bool hw_state_keys(const char *scope, const char *prefix, hw_texts *keys) HW_CHECKED;
// Stores what `change` makes of the old value. If another call got there first, `change` runs again on the newer one.
bool hw_state_update(const char *scope, const char *key, const char *(*change)(const char *old, void *data),
                     void *data) HW_CHECKED;

// Imports that need a grant

typedef struct {
    const char *path;  // From the workspace root.
    const char *kind;  // file, folder or link.
    uint64_t size;
} hw_entry;

bool hw_read_file(const char *path, hw_bytes *content) HW_CHECKED;
bool hw_write_file(const char *path, hw_bytes content) HW_CHECKED;
bool hw_list_files(const char *glob, const hw_entry **entries, size_t *count) HW_CHECKED;

// What git and the disk say of a path in the workspace or in a git repository. It needs the grant see:file-status.
// For a folder, the flags that come from git are true if they are for anything in it.
typedef struct {
    const char *path;        // Absolute.
    const char *repository;  // The root of its git worktree. If NULL, only `exists` and `is_folder` say anything.
    bool exists, is_folder;
    bool tracked;            // It is in git's index.
    bool ignored;            // Git ignores it, or would if it existed.
    bool changed;            // It is edited, staged, deleted, or new and not ignored.
    bool staged;             // The index differs from the last commit.
    bool unstaged;           // It is tracked, and differs from the index.
    bool conflict;           // It has a merge conflict.
    bool clean_before_turn;  // It held no unsaved work before the agent's first write in this turn.
} hw_status;

bool hw_path_status(const char *path, hw_status *status) HW_CHECKED;
// The changed and the ignored paths at or below a path, without build output and package folders.
bool hw_unsaved_below(const char *path, const hw_status **found, size_t *count) HW_CHECKED;
// The names in a folder, in byte order, with the hidden ones.
bool hw_names_in(const char *folder, hw_texts *names) HW_CHECKED;
// The repository is the one around `folder`, or for NULL the workspace's.
bool hw_is_branch(const char *name, const char *folder, bool *is_branch) HW_CHECKED;
// Whether the last commit has this file or folder.
bool hw_is_committed(const char *path, bool *is_committed) HW_CHECKED;
// The branch is NULL if the head is detached.
bool hw_current_branch(const char *folder, const char **branch) HW_CHECKED;

// A shell call's line, as the bundled guards read it. These need the grant `see:tool-input`, and fail for a line that
// is too complex.

typedef struct {
    const char *kind;    // read, write or append, or text for a here-document or here-string.
    const char *target;  // The file as it is named, or the text.
} hw_redirection;

// One program that a line would run. Quotes are gone, and the variables that the line sets are filled in. `…` stands
// for what is not known until the line runs, and a glob is not expanded.
typedef struct {
    const char *program;  // Its name, without a folder.
    const char *path;     // The same as it is written, such as ./gradlew.
    hw_texts args;
    const char *cwd;                     // The absolute folder that it runs in, or NULL.
    const char *via;                     // The nearest program that runs it, such as sudo, or NULL.
    const hw_redirection *redirections;  // Its own, after those of the commands around it.
    size_t redirection_count;
    hw_texts unresolved;  // Those of `path` and `args` that have a `…` or a glob.
    hw_bytes place;       // Its words within the call's command. `data` is NULL if they are put together as it runs.
} hw_run;

// New words for the run with this index: the program, and then its arguments.
typedef struct {
    size_t run;
    hw_texts words;
} hw_change;

// Each program that the line would run, through lists, substitutions, wrappers and `sh -c`.
bool hw_runs(const hw_tool_call *call, const hw_run **runs, size_t *count) HW_CHECKED;
// The call's files, and those that the line may read, write or delete.
bool hw_all_files(const hw_tool_call *call, const hw_file **files, size_t *count) HW_CHECKED;
// The line with those changes. A word that the run had keeps its spelling, and any other is quoted as needed.
bool hw_replace(const hw_tool_call *call, const hw_change *changes, size_t count, const char **command) HW_CHECKED;

// Which keys hold a secret. These need the grant `see:secret-names`, and never tell a value. The file must be in the
// workspace, or have a name that is usual for credentials. The empty name stands for a secret on a line with no key.
bool hw_secrets_in_file(const char *path, hw_texts *keys) HW_CHECKED;
bool hw_secrets_in_environment(hw_texts *names) HW_CHECKED;

// What fills one hole of a command in the manifest.
typedef struct {
    const char *name;
    hw_texts values;
} hw_argument;

typedef struct {
    const char *command;  // Its name in the manifest.
    const hw_argument *arguments;
    size_t argument_count;
    const char *cwd;  // NULL for the workspace root.
    hw_bytes input;
} hw_exec_request;

typedef struct {
    bool exited;  // False if a signal ended it.
    int32_t exit_code;
    hw_bytes output, error_output;
    bool truncated;
} hw_exec_response;

bool hw_exec(const hw_exec_request *request, hw_exec_response *response) HW_CHECKED;

typedef struct {
    const char *name, *value;
} hw_header;

typedef struct {
    const char *method;  // NULL for GET.
    const char *url;
    const hw_header *headers;
    size_t header_count;
    hw_bytes body;
} hw_http_request;

typedef struct {
    uint16_t status;
    const hw_header *headers;
    size_t header_count;
    hw_bytes body;
} hw_http_response;

bool hw_http(const hw_http_request *request, hw_http_response *response) HW_CHECKED;

// `channel` is desktop or bell.
bool hw_notify(const char *channel, const char *title, const char *body) HW_CHECKED;

// With no field set, it asks the first granted runner for a review of the working tree's diff.
typedef struct {
    const char *runner, *prompt, *model;
    const char *schema;  // A JSON Schema for the output.
    bool other_family;
    // Unless it is 0, a review is skipped if no file of the diff has changed since this Unix time.
    uint64_t changed_since_ms;
} hw_runner_request;

typedef struct {
    const char *runner;
    const char *status;  // completed, unverified, unavailable, failed, timeout or cancelled.
    const char *model, *family;
    const char *verdict;  // clean, findings, unverified or unavailable. NULL with a schema.
    const char *output;
    const char *reason;  // Why the status is not completed.
    const char *detail;  // That reason, for a person.
    // A JSON array, the worst first. Each has a severity, a title and a detail, and may have a file and a line.
    const char *findings;
} hw_runner_response;

bool hw_runner(const hw_runner_request *request, hw_runner_response *response) HW_CHECKED;

// Text and JSON

// As sprintf(), into new memory.
char *hw_format(const char *format, ...) HW_PRINTF(1);
// A text's bytes, without its NUL.
hw_bytes hw_bytes_of(const char *text);

// Each takes and gives NULL for what is missing or of another type, so that they can be nested. Read a number with
// strtod() or strtoll(), and compare a boolean with "true".
const char *hw_json_field(const char *object, const char *key);
const char *hw_json_item(const char *array, size_t index);
// The text that a JSON string stands for.
const char *hw_json_text(const char *string);
// A text as a JSON string.
const char *hw_json_quote(const char *text);

#endif
