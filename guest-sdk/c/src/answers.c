// What an extension calls to make its answer.

#include "glue.h"

bool hw__has_failed;
hw_error hw__failure;

void hw_fail(hw_error error) {
    // The first is the cause.
    if (!hw__has_failed) hw__failure = (hw_error){strdup(error.code ?: "failed"), strdup(error.message ?: "")};
    hw__has_failed = true;
}

hw_decision hw_pass(void) { return (hw_decision){HW_PASS}; }
hw_decision hw_ask(const char *reason, ...) { return (hw_decision){HW_ASK, FORMATTED(reason)}; }
hw_decision hw_deny(const char *reason, ...) { return (hw_decision){HW_DENY, FORMATTED(reason)}; }
hw_reply hw_success(const char *text, ...) { return (hw_reply){FORMATTED(text), true}; }
hw_reply hw_failure(const char *text, ...) { return (hw_reply){FORMATTED(text), false}; }

void hw_add_fragment(hw_fragments *fragments, const char *slot, const char *text, ...) {
    exports_wit_context_list_fragment_t *list = &fragments->list;
    if (!(list->ptr = realloc(list->ptr, (list->len + 1) * sizeof *list->ptr))) abort();
    list->ptr[list->len++] = (exports_wit_context_fragment_t){string(strdup(slot)), string(FORMATTED(text))};
}
