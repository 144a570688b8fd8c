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
    bool is_compact = digits == 3 || digits == 4 || digits == 6;
    do {
        if (!take_number(at, 1, digits == 3 && !count ? 1 : 2, &parts[count])) return false;
        count++;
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

static bool take_zone(const char **at, WrittenDate *out) {
    out->has_zone = take_word(at, "z utc gmt ut");
    take_spaces(at);
    int sign = **at == '-' ? -1 : 1, hours = 0, minutes = 0;
    /* Some models write their zone as a bare 0:00. */
    if (!take(at, "+-") && **at != '0') return true;
    if (!take_number(at, 1, count_digits(*at) == 3 ? 1 : 2, &hours)) return false;
    if ((take(at, ":") || word_is_digit(**at)) && !take_number(at, 2, 2, &minutes)) return false;
    out->has_zone = true;
    out->zone = sign * (hours * HOUR + minutes * MINUTE);
    return hours <= 14 && minutes < 60;
}

/* Parses the optional time and zone at `at`, which follows the date. */
static bool parse_time_of_day(const char *at, WrittenDate *out) {
    double clock = 0;
    bool has_clock = take(&at, "Tt_");
    take_spaces(&at);
    if ((has_clock || word_is_digit(*at)) && !take_clock(&at, &clock)) return false;
    if (!take_zone(&at, out) || !span_is_empty(span_trim(span_of(at)))) return false;
    out->date.seconds = clock - out->zone;
    return true;
}

bool date_parse_written(const char *text, bool is_cf, WrittenDate *out) {
    *out = (WrittenDate){0};
    take_spaces(&text);
    return take_date(&text, is_cf, &out->date) && parse_time_of_day(text, out);
}

bool date_parse_fields(const char *text, bool is_cf, DateTime *date) {
    WrittenDate written;
    bool ok = date_parse_written(text, is_cf, &written);
    *date = written.date;
    return ok;
}

/* Cells of tables */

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

static bool take_year(const char **at, WrittenDate *out) {
    int digits = count_digits(*at);
    take_number(at, 2, 4, &out->date.year);
    out->has_short_year = digits == 2;
    if (out->has_short_year) out->date.year += 2000;
    return digits == 2 || digits == 4;
}

static bool take_month(const char **at, int *month) {
    return take_number(at, 1, 2, month) || take_month_name(at, month);
}

/* 1 Mar 2020 and March 1, 2020 each have one order, and 01.03.2020 never has the month first. */
static bool take_date_in_order(const char **at, DateOrder order, WrittenDate *out) {
    DateTime *date = &out->date;
    if (take_word(
            at,
            "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday"))
        take_separators(at);
    int digits = count_digits(*at);
    const char *second = *at + digits + strspn(*at + digits, " ,-./");
    if (order == DATE_YEAR_FIRST)
        return take_year(at, out) && take_separators(at) && take_number(at, 1, 2, &date->month) &&
               take_separators(at) && take_number(at, 1, 2, &date->day) && !word_is_digit(**at);
    bool is_month_first =
        !digits || (order == DATE_MONTH_FIRST && word_is_digit(*second) && (*at)[digits] != '.');
    if (is_month_first)
        return take_month(at, &date->month) && take_separators(at) &&
               take_number(at, 1, 2, &date->day) && take_separators(at) && take_year(at, out);
    return take_number(at, 1, 2, &date->day) && take_separators(at) &&
           take_month(at, &date->month) && take_separators(at) && take_year(at, out);
}

/* The range of years tells 2020030106 from a count of seconds, such as Unix time. */
static bool take_stamp(const char **at, DateTime *date) {
    return count_digits(*at) % 2 == 0 && take_number(at, 4, 4, &date->year) &&
           take_number(at, 2, 2, &date->month) && take_number(at, 2, 2, &date->day) &&
           date->year >= 1750 && date->year <= 2300;
}

enum { MAX_CELL = 64 };

static bool copy_cell(Span cell, char text[MAX_CELL]) {
    if (span_length(cell) >= MAX_CELL) return false;
    *(char *)mempcpy(text, cell.begin, span_length(cell)) = '\0';
    return true;
}

bool date_parse_cell(Span cell, DateOrder order, WrittenDate *out) {
    char text[MAX_CELL];
    const char *at = text;
    *out = (WrittenDate){0};
    if (!copy_cell(cell, text)) return false;
    int digits = count_digits(at);
    /* An ISO interval counts from its beginning, and pandas may write a stamp as a real number. */
    char *clock = digits >= 4 ? strchr(text, 'T') : NULL;
    if (clock) *strchrnul(clock, '/') = '\0';
    if (digits >= 8 && strcmp(text + digits, ".0") == 0) text[digits] = '\0';
    if (!(digits >= 8   ? take_stamp(&at, &out->date)
          : digits == 4 ? take_date(&at, false, &out->date)
                        : take_date_in_order(&at, order, out)))
        return false;
    /* Here a hyphen begins the time, and not a zone. */
    if (*at && (*at == ',' || word_is_digit(at[1]))) take(&at, ",:-");
    return parse_time_of_day(at, out) && calendar_has(CALENDAR_GREGORIAN, out->date);
}

bool date_parse_clock(Span cell, WrittenDate *out) {
    char text[MAX_CELL];
    *out = (WrittenDate){0};
    return copy_cell(cell, text) && word_is_digit(*text) && strpbrk(text, ":mM") &&
           parse_time_of_day(text, out);
}

void date_format(double seconds, char out[32]) {
    calendar_format(CALENDAR_GREGORIAN, seconds, out);
}
