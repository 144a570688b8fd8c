/* span.h: string views, which borrow a range of UTF-8 text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *begin, *end;
} Span;

Span span_of(const char *text);
bool span_equals(Span a, Span b);
bool span_starts_with(Span span, const char *prefix);
bool span_ends_with(Span span, const char *suffix);

/* No-break spaces count as spaces: they come with text that is pasted from a page. */
Span span_trim(Span span);
bool span_ends_with_space(Span span);

/* The caller frees the copy. NULL if out of memory. */
char *span_copy(Span span);

/* Copies as much as fits, with a closing NUL. */
void span_print(Span span, char *text, size_t size);

static inline size_t span_length(Span span) { return (size_t)(span.end - span.begin); }
static inline bool span_is_empty(Span span) { return span.begin == span.end; }
