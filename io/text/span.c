/* span.c: compares, trims and copies spans. */
#include "io/text/span.h"

#include "io/util/list.h"

#include <string.h>

/* The last four are the no-break spaces: plain, figure, narrow and zero-width. */
static const char *const SPACES[] = {" ", "\t", "\f", "\v", "\u00a0", "\u2007", "\u202f", "\ufeff"};

Span span_of(const char *text) { return (Span){text, text + strlen(text)}; }

bool span_equals(Span a, Span b) {
    return span_length(a) == span_length(b) && memcmp(a.begin, b.begin, span_length(a)) == 0;
}

bool span_starts_with(Span span, const char *prefix) {
    size_t length = strlen(prefix);
    return length <= span_length(span) && memcmp(span.begin, prefix, length) == 0;
}

bool span_ends_with(Span span, const char *suffix) {
    size_t length = strlen(suffix);
    return length <= span_length(span) && memcmp(span.end - length, suffix, length) == 0;
}

/* The length of the space at one end of the span, or 0. */
static size_t space_length(Span span, bool (*has)(Span, const char *)) {
    for (size_t i = 0; i < COUNT_OF(SPACES); i++)
        if (has(span, SPACES[i])) return strlen(SPACES[i]);
    return 0;
}

Span span_trim(Span span) {
    for (size_t length; (length = space_length(span, span_starts_with));) span.begin += length;
    for (size_t length; (length = space_length(span, span_ends_with));) span.end -= length;
    return span;
}

bool span_ends_with_space(Span span) { return space_length(span, span_ends_with) > 0; }

char *span_copy(Span span) { return strndup(span.begin, span_length(span)); }

void span_print(Span span, char *text, size_t size) {
    size_t length = span_length(span) < size ? span_length(span) : size - 1;
    memcpy(text, span.begin, length);
    text[length] = '\0';
}
