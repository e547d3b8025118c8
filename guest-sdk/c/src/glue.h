// Between the generated types and those of hookwell.h.

#ifndef HOOKWELL_GLUE_H
#define HOOKWELL_GLUE_H

// For vasprintf().
#define _GNU_SOURCE

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A contributor that the author did not define is NULL.
#define HW_CONTRIBUTOR(name) __attribute__((weak)) name

#include "../generated/wit.h"
#include "hookwell.h"

struct hw_fragments {
    exports_wit_context_list_fragment_t list;
};

// What hw_fail() was first given.
extern bool hw__has_failed;
extern hw_error hw__failure;

char *hw__format(const char *format, va_list arguments);
const char *hw__text(wit_string_t string);

// In a function whose last parameters are `format, ...`.
#define FORMATTED(format)                             \
    ({                                                \
        va_list arguments;                            \
        va_start(arguments, format);                  \
        char *result = hw__format(format, arguments); \
        va_end(arguments);                            \
        result;                                       \
    })

// Zeroed memory for `count` values, and one more.
#define NEW(type, count) ((type *)(calloc((count) + 1, sizeof(type)) ?: (abort(), NULL)))

// From the host.
#define TEXT(string) hw__text(string)
#define MAYBE(option) ((option).is_some ? hw__text((option).val) : NULL)

static inline hw_texts texts(wit_list_string_t list) {
    const char **items = NEW(const char *, list.len);
    for (size_t i = 0; i < list.len; i++) items[i] = TEXT(list.ptr[i]);
    return (hw_texts){items, list.len};
}

static inline const hw_file *file_list(const wit_types_file_t *given, size_t count) {
    hw_file *files = NEW(hw_file, count);
    for (size_t i = 0; i < count; i++, given++) {
        files[i] = (hw_file){TEXT(given->path), TEXT(given->named_path), TEXT(given->access), MAYBE(given->text),
                             MAYBE(given->old_text)};
    }
    return files;
}

// To the host. NULL is the empty text, or none.
static inline wit_string_t string(const char *text) { return (wit_string_t){(uint8_t *)text, text ? strlen(text) : 0}; }

static inline wit_option_string_t optional(const char *text) {
    return (wit_option_string_t){text != NULL, string(text)};
}

static inline wit_list_string_t strings(hw_texts list) {
    wit_string_t *items = NEW(wit_string_t, list.count);
    for (size_t i = 0; i < list.count; i++) items[i] = string(list.items[i]);
    return (wit_list_string_t){items, list.count};
}

#endif
