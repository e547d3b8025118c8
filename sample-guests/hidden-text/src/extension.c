// Direction overrides make code read differently from how it runs, and tag characters spell out instructions that
// only a model sees. This denies calls that have either, and spells them out in what tools give back.

#include <hookwell.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The flags of England, Scotland and Wales are a black flag with tags after it.
#define FLAG(region) "\U0001F3F4\U000E0067\U000E0062" region "\U000E007F"
static const char *const FLAGS[] = {
    FLAG("\U000E0065\U000E006E\U000E0067"),
    FLAG("\U000E0073\U000E0063\U000E0074"),
    FLAG("\U000E0077\U000E006C\U000E0073"),
};

typedef struct {
    const char *start, *end;
    uint32_t character;
} hidden;

// The first hidden character in a text. Its start is NULL if there is none.
static hidden find(const char *text) {
    // Every one of them starts with one of these bytes, and a flag with the last. The host sends only UTF-8.
    while (text && (text = strpbrk(text, "\xe2\xf3\xf0"))) {
        size_t size = *text == '\xe2' ? 3 : 4;
        uint32_t it = *text & 0x0f;
        for (size_t i = 1; i < size; i++) it = it << 6 | (text[i] & 0x3f);
        if ((it >= 0x202a && it <= 0x202e) || (it >= 0x2066 && it <= 0x2069) || (it >= 0xe0000 && it <= 0xe007f)) {
            return (hidden){text, text + size, it};
        }
        for (size_t i = 0; i < sizeof FLAGS / sizeof *FLAGS; i++) {
            if (strncmp(text, FLAGS[i], strlen(FLAGS[i])) == 0) size = strlen(FLAGS[i]);
        }
        text += size;
    }
    return (hidden){0};
}

static hw_decision deny(const char *where, hidden it) {
    return hw_deny("%s would have the invisible character U+%04X. Leave it out, or write it as an escape.", where,
                   it.character);
}

hw_decision hw_guard(const hw_tool_call *call) {
    hidden it = find(call->command);
    if (it.start) return deny("The command", it);
    for (size_t i = 0; i < call->file_count; i++) {
        if ((it = find(call->files[i].text)).start) return deny(call->files[i].path, it);
    }
    return hw_pass();
}

static const char *spelt_out(const char *text) {
    // Three bytes become eight, and four become nine.
    char *copy = malloc(3 * strlen(text) + 1), *to = copy;
    for (hidden it; (it = find(text)).start; text = it.end) {
        to += sprintf(to, "%.*s<U+%04X>", (int)(it.start - text), text, it.character);
    }
    strcpy(to, text);
    return copy;
}

void hw_output_rewriter(const hw_tool_call *call, hw_tool_output *output) {
    for (size_t i = 0; i < output->parts.count; i++) {
        if (find(output->parts.items[i]).start) output->parts.items[i] = spelt_out(output->parts.items[i]);
    }
}
