// Every export of the contract, as a call to the author's function.

#include "glue.h"

// Ends an export, whose answer is in `result->val.ok` by now if it has one.
#define FINISH(result)                                                                                      \
    do {                                                                                                    \
        fflush(stdout);                                                                                     \
        (result)->is_err = hw__has_failed;                                                                  \
        if (hw__has_failed)                                                                                 \
            (result)->val.err = (wit_types_error_t){string(hw__failure.code), string(hw__failure.message)}; \
    } while (0)

#define ANSWER(result, ...)                                             \
    do {                                                                \
        (result)->val.ok = (__typeof__((result)->val.ok)){__VA_ARGS__}; \
        FINISH(result);                                                 \
    } while (0)

// For a function that is told of something, and need not be defined.
#define TELL(result, function, ...)          \
    do {                                     \
        if (function) function(__VA_ARGS__); \
        FINISH(result);                      \
    } while (0)

// A string in the host's `extra` that has only letters, digits and `_`. `start` is all that comes before it.
static const char *name_in(wit_string_t extra, const char *start) {
    const char *found = strstr(TEXT(extra), start);
    return found ? strndup(found + strlen(start), strcspn(found + strlen(start), "\"")) : NULL;
}

static const hw_tool_call *tool_call(const wit_types_tool_call_t *given) {
    hw_tool_call *call = NEW(hw_tool_call, 0);
    *call = (hw_tool_call){TEXT(given->id),
                           TEXT(given->name),
                           TEXT(given->kind),
                           MAYBE(given->command) ?: "",
                           file_list(given->files.ptr, given->files.len),
                           given->files.len,
                           MAYBE(given->cwd),
                           TEXT(given->input),
                           name_in(given->extra, "\"mcp-server\":\""),
                           name_in(given->extra, "\"mcp-tool\":\"")};
    return call;
}

static hw_tool_output *tool_output(const wit_types_tool_output_t *given) {
    hw_tool_output *output = NEW(hw_tool_output, 0);
    *output = (hw_tool_output){texts(given->parts), given->success};
    return output;
}

#define CONFIG(given) ((hw_thread_config){MAYBE((given).model), MAYBE((given).mode)})
#define ITEM(given) ((hw_item){MAYBE((given).id), TEXT((given).kind), TEXT((given).text)})
#define RUN(given) ((hw_tool_run){TEXT((given).id), TEXT((given).name), TEXT((given).kind), TEXT((given).source)})
#define TOKENS(given) ((hw_tokens){(given).input, (given).cached_input, (given).output, (given).reasoning})

// A case that there is not must not wrap around to one that there is.
static uint8_t tag(unsigned kind, unsigned last) {
    if (kind > last) hw_fail((hw_error){"invalid", hw_format("%u is no kind of answer", kind)});
    return (uint8_t)kind;
}

static wit_types_decision_t decision(hw_decision given) {
    return (wit_types_decision_t){tag(given.kind, HW_DENY), {string(given.reason)}};
}

void exports_wit_guard_check(wit_types_tool_call_t *call, exports_wit_guard_result_verdict_error_t *result) {
    ANSWER(result, decision(hw_guard(tool_call(call))));
}

void exports_wit_prompt_guard_check(exports_wit_prompt_guard_prompt_t *given,
                                    exports_wit_prompt_guard_result_verdict_error_t *result) {
    hw_prompt prompt = {TEXT(given->text), file_list(given->files.ptr, given->files.len), given->files.len};
    ANSWER(result, decision(hw_prompt_guard(&prompt)));
}

void exports_wit_approval_review(exports_wit_approval_request_t *request,
                                 exports_wit_approval_result_answer_error_t *result) {
    hw_claim claim = hw_approval(tool_call(&request->call), TEXT(request->prompt));
    ANSWER(result, {tag(claim.kind, HW_CLAIM_ABORT), {string(claim.reason)}});
}

void exports_wit_rewriter_rewrite(wit_types_tool_call_t *call, exports_wit_rewriter_result_answer_error_t *result) {
    hw_rewrite new = hw_rewriter(tool_call(call));
    if (new.command && new.input) hw_fail((hw_error){"invalid", "a rewrite has a command or an input, not both"});
    uint8_t change = new.command ? EXPORTS_WIT_REWRITER_CHANGE_COMMAND
                     : new.input ? EXPORTS_WIT_REWRITER_CHANGE_INPUT
                                 : EXPORTS_WIT_REWRITER_CHANGE_KEEP;
    ANSWER(result, {change, {string(new.command ?: new.input)}});
}

void exports_wit_output_rewriter_rewrite(wit_types_tool_call_t *call, wit_types_tool_output_t *given,
                                         exports_wit_output_rewriter_result_answer_error_t *result) {
    hw_tool_output *output = tool_output(given);
    size_t count = output->parts.count;
    const char **before = memcpy(NEW(const char *, count), output->parts.items, count * sizeof *before);
    hw_output_rewriter(tool_call(call), output);
    wit_list_string_t parts = strings(output->parts);
    // A part that was left alone keeps its NULs. The host sees whether anything changed.
    for (size_t i = 0; i < count && i < parts.len; i++) {
        bool has_nul = memchr(given->parts.ptr[i].ptr, 0, given->parts.ptr[i].len);
        if (has_nul && output->parts.items[i] == before[i]) parts.ptr[i] = given->parts.ptr[i];
    }
    ANSWER(result, {EXPORTS_WIT_OUTPUT_REWRITER_CHANGE_PARTS, {parts}});
}

void exports_wit_turn_item_edit(wit_types_item_t *item, exports_wit_turn_item_result_answer_error_t *result) {
    const char *text = hw_turn_item(&ITEM(*item));
    ANSWER(result, {text ? EXPORTS_WIT_TURN_ITEM_CHANGE_TEXT : EXPORTS_WIT_TURN_ITEM_CHANGE_KEEP, {string(text)}});
}

void exports_wit_stop_check_check(exports_wit_stop_check_stop_t *stop,
                                  exports_wit_stop_check_result_answer_error_t *result) {
    hw_stop given = {file_list(stop->files.ptr, stop->files.len), stop->files.len, stop->retries};
    ANSWER(result, optional(hw_stop_check(&given)));
}

typedef exports_wit_thread_lifecycle_result_void_error_t thread_result;

void exports_wit_thread_lifecycle_start(exports_wit_thread_lifecycle_opening_t *opening, thread_result *result) {
    TELL(result, hw_thread_start, &CONFIG(opening->config));
}

void exports_wit_thread_lifecycle_resume(exports_wit_thread_lifecycle_opening_t *opening, thread_result *result) {
    TELL(result, hw_thread_resume, &CONFIG(opening->config));
}

void exports_wit_thread_lifecycle_idle(exports_wit_thread_lifecycle_notice_t *notice, thread_result *result) {
    TELL(result, hw_thread_idle);
}

void exports_wit_thread_lifecycle_stop(exports_wit_thread_lifecycle_notice_t *notice, thread_result *result) {
    TELL(result, hw_thread_stop);
}

typedef exports_wit_turn_lifecycle_result_void_error_t turn_result;

void exports_wit_turn_lifecycle_start(exports_wit_turn_lifecycle_turn_start_t *turn, turn_result *result) {
    TELL(result, hw_turn_start, &(hw_turn){TEXT(turn->started_by), MAYBE(turn->extension), MAYBE(turn->prompt)});
}

void exports_wit_turn_lifecycle_stop(exports_wit_turn_lifecycle_turn_stop_t *turn, turn_result *result) {
    TELL(result, hw_turn_stop, MAYBE(turn->last_message));
}

void exports_wit_turn_lifecycle_abort(exports_wit_turn_lifecycle_turn_abort_t *turn, turn_result *result) {
    TELL(result, hw_turn_abort, TEXT(turn->reason));
}

typedef exports_wit_tool_lifecycle_result_void_error_t tool_result;

void exports_wit_tool_lifecycle_start(exports_wit_tool_lifecycle_tool_run_t *run, tool_result *result) {
    TELL(result, hw_tool_start, &RUN(*run));
}

void exports_wit_tool_lifecycle_finish(exports_wit_tool_lifecycle_tool_run_t *run,
                                       exports_wit_tool_lifecycle_outcome_t *end, tool_result *result) {
    TELL(result, hw_tool_finish, &RUN(*run), &(hw_outcome){TEXT(end->status), end->success, end->handler_ran});
}

void exports_wit_context_contribute(exports_wit_context_moment_t *given,
                                    exports_wit_context_result_list_fragment_error_t *result) {
    hw_moment moment = {TEXT(given->name), MAYBE(given->prompt),
                        given->call.is_some ? tool_call(&given->call.val) : NULL,
                        given->output.is_some ? tool_output(&given->output.val) : NULL};
    hw_fragments fragments = {0};
    hw_context(&moment, &fragments);
    ANSWER(result, fragments.list.ptr, fragments.list.len);
}

void exports_wit_idle_turn_propose(exports_wit_idle_turn_idle_t *idle,
                                   exports_wit_idle_turn_result_option_proposal_error_t *result) {
    hw_proposal proposal = hw_propose(idle->turns_in_a_row);
    hw_item raw = proposal.raw;
    exports_wit_idle_turn_input_t input = {EXPORTS_WIT_IDLE_TURN_INPUT_CONTEXT, {string(proposal.context)}};
    if (raw.text) {
        if (proposal.context) hw_fail((hw_error){"invalid", "a proposal is context or raw, not both"});
        input.tag = EXPORTS_WIT_IDLE_TURN_INPUT_RAW;
        input.val.raw = (wit_types_item_t){optional(raw.id), string(raw.kind), string(raw.text)};
    }
    ANSWER(result, proposal.context || raw.text, {input});
}

void exports_wit_idle_turn_confirm(exports_wit_idle_turn_proposal_t *given,
                                   exports_wit_idle_turn_result_confirmation_error_t *result) {
    hw_proposal proposal = {0};
    if (given->input.tag == EXPORTS_WIT_IDLE_TURN_INPUT_RAW) proposal.raw = ITEM(given->input.val.raw);
    else proposal.context = TEXT(given->input.val.context);
    ANSWER(result, !hw_confirm || hw_confirm(&proposal));
}

void exports_wit_config_changed(exports_wit_config_change_t *given, exports_wit_config_result_void_error_t *result) {
    TELL(result, hw_config_changed,
         &(hw_config_change){CONFIG(given->old_config), CONFIG(given->new_config), TEXT(given->old_settings),
                             TEXT(given->new_settings)});
}

void exports_wit_token_usage_checkpoint(exports_wit_token_usage_usage_t *given,
                                        exports_wit_token_usage_result_void_error_t *result) {
    uint64_t window = given->context_window.is_some ? given->context_window.val : 0;
    TELL(result, hw_token_usage, &(hw_usage){TOKENS(given->last), TOKENS(given->total), window});
}

void exports_wit_events_notice(exports_wit_events_event_t *event, exports_wit_events_result_void_error_t *result) {
    TELL(result, hw_event, &(hw_event_info){TEXT(event->name), MAYBE(event->detail), MAYBE(event->text)});
}

void exports_wit_tools_describe(exports_wit_tools_result_list_tool_error_t *result) {
    const hw_tool *tools = hw_tools();
    size_t count = 0;
    while (tools && tools[count].name) count++;
    exports_wit_tools_tool_t *list = NEW(exports_wit_tools_tool_t, count);
    for (size_t i = 0; i < count; i++, tools++) {
        list[i] = (exports_wit_tools_tool_t){string(tools->name), string(tools->description),
                                             string(tools->input_schema), tools->read_only};
    }
    ANSWER(result, list, count);
}

void exports_wit_tools_run(exports_wit_tools_invocation_t *given, exports_wit_tools_result_reply_error_t *result) {
    hw_reply reply = hw_run_tool(TEXT(given->name), TEXT(given->input));
    ANSWER(result, string(reply.text), reply.success);
}

void exports_wit_commands_describe(exports_wit_commands_result_list_command_error_t *result) {
    const hw_command *commands = hw_commands();
    size_t count = 0;
    while (commands && commands[count].name) count++;
    exports_wit_commands_command_t *list = NEW(exports_wit_commands_command_t, count);
    for (size_t i = 0; i < count; i++, commands++) {
        list[i] = (exports_wit_commands_command_t){string(commands->name), string(commands->usage),
                                                   string(commands->description)};
    }
    ANSWER(result, list, count);
}

void exports_wit_commands_run(exports_wit_commands_invocation_t *given,
                              exports_wit_commands_result_reply_error_t *result) {
    hw_reply reply = hw_run_command(TEXT(given->name), texts(given->arguments));
    ANSWER(result, string(reply.text), reply.success);
}
