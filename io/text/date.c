/* date.c: parses and prints dates. */
#include "io/text/date.h"

#include "io/text/word.h"

#include <string.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };

/* Each take_ function moves the cursor past what it has read. */

static bool take(const char **at, const char *any_of) {
    if (!**at || !strchr(any_of, **at)) return false;
    ++*at;
    return true;
}

static void take_spaces(const char **at) { *at = span_trim(span_of(*at)).begin; }

static int count_digits(const char *at) { return (int)strspn(at, "0123456789"); }

static bool take_number(const char **at, int min_digits, int max_digits, int *number) {
    int digits = 0;
    for (*number = 0; digits < max_digits && word_is_digit(**at); digits++)
        *number = 10 * *number + (*(*at)++ - '0');
    return digits >= min_digits;
}

static Span take_letters(const char **at) {
    take_spaces(at);
    const char *begin = *at;
    while (word_is_letter(**at)) ++*at;
    return (Span){begin, *at};
}

static bool take_word(const char **at, const char *list) {
    const char *after = *at;
    if (!word_is_among(take_letters(&after), list)) return false;
    *at = after;
    return true;
}

/* CF allows a short year, and a date without its day. Elsewhere 1-3-20 would be ambiguous. */
static bool take_date(const char **at, bool is_cf, DateTime *date) {
    if (count_digits(*at) == 8)
        return take_number(at, 4, 4, &date->year) && take_number(at, 2, 2, &date->month) &&
               take_number(at, 2, 2, &date->day);
    date->month = date->day = 1;
    if (!take_number(at, is_cf ? 1 : 4, 4, &date->year)) return false;
    if (is_cf && !**at) return true;
    const char mark[2] = {**at};
    if (!take(at, "-/.") || !take_number(at, 1, 2, &date->month)) return false;
    if (is_cf && !**at) return true;
    return take(at, mark) && take_number(at, 1, 2, &date->day) && !word_is_digit(**at);
}

static double take_fraction(const char **at) {
    double digits = 0, scale = 1;
    if (!take(at, ".,")) return 0;
    for (; word_is_digit(**at); ++*at) {
        if (scale >= 1e15) continue;
        digits = 10 * digits + (**at - '0');
        scale *= 10;
    }
    return digits / scale;
}

static bool take_clock(const char **at, double *seconds) {
    int digits = count_digits(*at), parts[3] = {0}, count = 0;
    bool is_compact = digits == 4 || digits == 6;
    do {
        if (!take_number(at, 1, 2, &parts[count++])) return false;
    } while (count < 3 && (is_compact ? word_is_digit(**at) : take(at, ":")));
    double fraction = count == 3 ? take_fraction(at) : 0;
    bool is_pm = take_word(at, "pm");
    if (is_pm || take_word(at, "am")) {
        if (parts[0] < 1 || parts[0] > 12) return false;
        parts[0] = parts[0] % 12 + 12 * is_pm;
    }
    *seconds = parts[0] * HOUR + parts[1] * MINUTE + parts[2] + fraction;
    return parts[1] < 60 && parts[2] <= 60 && *seconds <= DAY;
}

static bool take_zone(const char **at, int *offset) {
    take_word(at, "z utc gmt ut");
    take_spaces(at);
    int sign = **at == '-' ? -1 : 1, hours = 0, minutes = 0;
    /* Some models write their zone as a bare 0:00. */
    if (!take(at, "+-") && **at != '0') return true;
    if (!take_number(at, 1, count_digits(*at) == 3 ? 1 : 2, &hours)) return false;
    if ((take(at, ":") || word_is_digit(**at)) && !take_number(at, 2, 2, &minutes)) return false;
    *offset = sign * (hours * HOUR + minutes * MINUTE);
    return hours <= 14 && minutes < 60;
}

/* Parses the optional time and zone at `at`, which follows the date. */
static bool parse_time_of_day(const char *at, DateTime *date) {
    int offset = 0;
    double clock = 0;
    bool has_clock = take(&at, "Tt_");
    take_spaces(&at);
    if ((has_clock || word_is_digit(*at)) && !take_clock(&at, &clock)) return false;
    if (!take_zone(&at, &offset) || !span_is_empty(span_trim(span_of(at)))) return false;
    date->seconds = clock - offset;
    return true;
}

static bool count_seconds(DateTime date, double *seconds) {
    if (!calendar_has(CALENDAR_GREGORIAN, date)) return false;
    *seconds = calendar_seconds(CALENDAR_GREGORIAN, date);
    return true;
}

bool date_parse_fields(const char *text, bool is_cf, DateTime *date) {
    take_spaces(&text);
    return take_date(&text, is_cf, date) && parse_time_of_day(text, date);
}

bool date_parse(const char *text, double *seconds) {
    DateTime date;
    return date_parse_fields(text, false, &date) && count_seconds(date, seconds);
}

static bool take_month_name(const char **at, int *month) {
    static const char *const NAMES[] = {"jan january", "feb february", "mar march",
                                        "apr april",   "may",          "jun june",
                                        "jul july",    "aug august",   "sep sept september",
                                        "oct october", "nov november", "dec december"};
    for (*month = 1; *month <= 12; ++*month)
        if (take_word(at, NAMES[*month - 1])) return true;
    return false;
}

static bool take_separators(const char **at) {
    size_t length = strspn(*at, " ,-./");
    *at += length;
    return length > 0;
}

/* Parses 1 Mar 2020, March 1, 2020, 01.03.2020 (always day first), or 1/3/2020 (in `order`). */
static bool take_date_before_year(const char **at, DateOrder order, DateTime *date) {
    if (!word_is_digit(**at)) {
        if (!take_month_name(at, &date->month) || !take_separators(at) ||
            !take_number(at, 1, 2, &date->day))
            return false;
    } else {
        if (!take_number(at, 1, 2, &date->day)) return false;
        bool swaps = order == DATE_MONTH_FIRST && **at != '.';
        if (!take_separators(at)) return false;
        if (word_is_digit(**at) && swaps) {
            date->month = date->day;
            take_number(at, 1, 2, &date->day);
        } else if (!take_number(at, 1, 2, &date->month) && !take_month_name(at, &date->month))
            return false;
    }
    return take_separators(at) && take_number(at, 4, 4, &date->year) && !word_is_digit(**at);
}

bool date_parse_cell(Span cell, DateOrder order, double *seconds) {
    char text[64] = {0};
    if (span_length(cell) >= sizeof text) return false;
    const char *at = memcpy(text, cell.begin, span_length(cell));
    if (count_digits(at) >= 4) return date_parse(at, seconds);
    DateTime date;
    if (!take_date_before_year(&at, order, &date)) return false;
    take(&at, ",");
    return parse_time_of_day(at, &date) && count_seconds(date, seconds);
}

void date_format(double seconds, char out[32]) {
    calendar_format(CALENDAR_GREGORIAN, seconds, out);
}
