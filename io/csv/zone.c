/* zone.c: looks each word of a heading up among the zones' abbreviations. */
#include "io/csv/zone.h"

#include "io/csv/heading.h"
#include "io/text/date.h"
#include "io/text/word.h"
#include "io/util/list.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *names;
    int hours;
} NAMED[] = {{"hst", -10},    {"akst", -9}, {"pst akdt", -8}, {"mst pdt", -7},      {"mdt", -6},
             {"est cdt", -5}, {"edt", -4},  {"cet mez", 1},   {"cest mesz eet", 2}, {"eest", 3},
             {"jst kst", 9},  {"aest", 10}, {"aedt", 11},     {"nzst", 12},         {"nzdt", 13}};

/* `rest` follows the word, and may begin with an offset. */
static Zone read_word(Span word, Span rest) {
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (word_is_among(word, NAMED[i].names))
            return (Zone){ZONE_NAMED, 3600 * NAMED[i].hours, word};
    if (word_is_among(word, "lst ldt lt local standard daylight cst ast ist bst"))
        return (Zone){ZONE_LOCAL, .name = word};
    if (!word_is_among(word, "utc gmt")) return (Zone){0};
    rest = span_trim(rest);
    int length = 0;
    while (length < (int)span_length(rest) && strchr("+-:0123456789 ", rest.begin[length]))
        length++;
    char clock[32];
    snprintf(clock, sizeof clock, "0:00 UTC%.*s", length, rest.begin);
    WrittenDate written;
    return date_parse_clock(span_of(clock), &written) ? (Zone){ZONE_OFFSET, written.zone, word}
                                                      : (Zone){ZONE_LOCAL, .name = word};
}

Zone zone_find(Span heading) {
    Zone found = {0};
    while (!span_is_empty(heading)) {
        Span word = heading_take_word(&heading);
        Zone zone = read_word(word, heading);
        if (zone.form != ZONE_NONE && (found.form == ZONE_NONE || zone.form < found.form))
            found = zone;
    }
    return found;
}

bool zone_is_name(Span word) { return read_word(word, span_of("")).form != ZONE_NONE; }
