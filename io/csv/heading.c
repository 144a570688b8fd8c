/* heading.c: splits headings at their brackets, and compares them with names. */
#include "io/csv/heading.h"

#include "io/text/word.h"

#include <string.h>

static const char *find_any(Span text, const char *marks) {
    while (!span_is_empty(text) && !strchr(marks, *text.begin)) text.begin++;
    return text.begin;
}

Span heading_name(Span heading) {
    return span_trim((Span){heading.begin, find_any(heading, "([,")});
}

/* Bytes beyond ASCII count, for the sake of the micro sign. */
static bool is_in_word(char c) { return word_is_letter(c) || (unsigned char)c >= 0x80; }

Span heading_take_word(Span *rest) {
    while (!span_is_empty(*rest) && !is_in_word(*rest->begin)) rest->begin++;
    Span word = heading_first_word(*rest);
    rest->begin = word.end;
    return word;
}

Span heading_first_word(Span heading) {
    Span word = {heading.begin, heading.begin};
    while (word.end < heading.end && is_in_word(*word.end)) word.end++;
    return word;
}

Span heading_last_word(Span heading) {
    Span name = heading_name(heading), word = {name.end, name.end};
    while (word.begin > name.begin && word_is_letter(word.begin[-1])) word.begin--;
    return word;
}

Span heading_units(Span heading) {
    const char *open = find_any(heading, "[");
    if (open == heading.end) open = find_any(heading, "(,");
    if (open == heading.end) return span_of("");
    Span rest = {open + 1, heading.end};
    const char *close = *open == '(' ? memrchr(rest.begin, ')', span_length(rest))
                                     : find_any(rest, *open == '[' ? "]" : "(");
    return span_trim((Span){rest.begin, close ? close : rest.end});
}

Span heading_find_word(Span text, const char *words) {
    Span word;
    do word = heading_take_word(&text);
    while (!span_is_empty(word) && !word_is_among(word, words));
    return word;
}

Span heading_find_length(Span text) {
    static const char LENGTHS[] = "km m cm mm um \u00b5m \u03bcm ft feet metres meters kilometres "
                                  "kilometers micron microns";
    Span found = heading_find_word(text, LENGTHS), list = span_of(LENGTHS), listed;
    do listed = heading_take_word(&list);
    while (!word_equals(listed, found) && !span_is_empty(listed));
    return listed;
}

static int fold(char c) { return c == ' ' || c == '-' ? '_' : word_fold(c); }

bool heading_is_same(Span a, Span b) {
    if (span_length(a) != span_length(b)) return false;
    for (size_t i = 0; i < span_length(a); i++)
        if (fold(a.begin[i]) != fold(b.begin[i])) return false;
    return true;
}

HeadingMatch heading_match(Span heading, Span name) {
    if (span_equals(heading, name)) return MATCH_EXACT;
    if (span_length(heading) < span_length(name)) return MATCH_NONE;
    Span start = {heading.begin, heading.begin + span_length(name)};
    Span rest = span_trim((Span){start.end, heading.end});
    if (!heading_is_same(start, name)) return MATCH_NONE;
    if (span_is_empty(rest)) return MATCH_ANY_CASE;
    return strchr("([,", *rest.begin) ? MATCH_WITHOUT_UNITS : MATCH_NONE;
}
