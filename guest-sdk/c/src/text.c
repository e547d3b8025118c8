// Text and JSON. A server's JSON may be broken, so nothing here reads past a NUL.

#include "glue.h"

#define REPLACEMENT 0xfffd

char *hw__format(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) abort();
    return text;
}

char *hw_format(const char *format, ...) { return FORMATTED(format); }

hw_bytes hw_bytes_of(const char *text) { return (hw_bytes){text, text ? strlen(text) : 0}; }

// Writes a character as UTF-8, and returns its end.
static char *put(char *to, uint32_t character) {
    if (character == 0 || (character >= 0xd800 && character < 0xe000)) character = REPLACEMENT;
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *to++ = (char)("\0\xc0\xe0\xf0"[more] | character >> 6 * more);
    while (more--) *to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return to;
}

const char *hw__text(wit_string_t string) {
    size_t nuls = 0;
    for (size_t i = 0; i < string.len; i++) nuls += !string.ptr[i];
    char *text = NEW(char, string.len + 2 * nuls), *to = text;
    for (size_t i = 0; i < string.len; i++) {
        if (string.ptr[i]) *to++ = (char)string.ptr[i];
        else to = put(to, REPLACEMENT);
    }
    return text;
}

static const char *past_space(const char *at) { return at + strspn(at, " \t\r\n"); }

// What follows `mark`, if that is next.
static const char *past(const char *at, char mark) {
    return at && *(at = past_space(at)) == mark ? past_space(at + 1) : NULL;
}

// The end of the value that starts at `at`. NULL if there is none, or it is cut off.
static const char *past_value(const char *at) {
    if (!at || strchr(",:]}", *at)) return NULL;
    if (!strchr("\"[{", *at)) return at + strcspn(at, ",]} \t\r\n");
    bool quoted = false;
    for (size_t depth = 0; *at; at++) {
        if (*at == '"') quoted = !quoted;
        else if (quoted) at += *at == '\\' && at[1];
        else depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (!quoted && !depth) return at + 1;
    }
    return NULL;
}

static const char *value_at(const char *at) {
    const char *end = past_value(at);
    return end ? memcpy(NEW(char, end - at), at, end - at) : NULL;
}

const char *hw_json_field(const char *object, const char *key) {
    // Of two with one name the last counts, as it does for an agent.
    const char *found = NULL;
    for (const char *at = past(object, '{'); at;) {
        const char *name = hw_json_text(at), *value = past(past_value(at), ':');
        if (name && strcmp(name, key) == 0) found = value;
        at = past(past_value(value), ',');
    }
    return value_at(found);
}

const char *hw_json_item(const char *array, size_t index) {
    const char *at = past(array, '[');
    while (at && index--) at = past(past_value(at), ',');
    return value_at(at);
}

// The number in `\uXXXX`, or -1.
static long escaped(const char *at) {
    if (strncmp(at, "\\u", 2) != 0) return -1;
    char digits[5] = {0};
    strncpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

const char *hw_json_text(const char *string) {
    const char *at = string ? past_space(string) : "", *end = *at == '"' ? past_value(at) : NULL;
    if (!end) return NULL;
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    char *text = NEW(char, end - at), *to = text;
    for (at++; at < end - 1;) {
        const char *letter;
        long high, low;
        if (*at != '\\') {
            *to++ = *at++;
        } else if ((letter = strchr(LETTERS, at[1]))) {
            *to++ = MEANINGS[letter - LETTERS];
            at += 2;
        } else if ((high = escaped(at)) >= 0) {
            bool is_pair = high >> 10 == 0x36 && (low = escaped(at + 6)) >> 10 == 0x37;
            to = put(to, is_pair ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : high);
            at += is_pair ? 12 : 6;
        } else {
            return NULL;
        }
    }
    return text;
}

const char *hw_json_quote(const char *text) {
    if (!text) return NULL;
    char *quoted = NEW(char, 6 * strlen(text) + 2), *to = quoted;
    *to++ = '"';
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') *to++ = '\\';
        if ((unsigned char)*text < ' ') to += sprintf(to, "\\u%04x", *text);
        else *to++ = *text;
    }
    *to = '"';
    return quoted;
}
