/* spelling.c: the spellings of units that are common in weather, ocean and station files.

   UDUNITS refuses many of them, and misreads others: to it, C is a coulomb, mb a millibarn, mph a
   milliphot, ms-1 a frequency, "degrees K" an angle times a temperature, and kg/m2 s is kg s/m2. */
#include "io/units/spelling.h"

#include "io/text/numeral.h"
#include "io/text/word.h"
#include "io/util/list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT = 128, MAX_DEPTH = 6, MAX_POWER = 99 };

typedef struct {
    const char *spellings; /* separated by | */
    const char *meaning;
} Alias;

/* These hold only for the whole text: the C of "g C m-2" is carbon, and kt/yr is an emission. */
static const Alias WHOLE_TEXTS[] = {
    {"C|oC|centigrade", "degC"},
    {"F|oF", "degF"},
    {"kt", "knot"},
    {"US survey foot", "US_survey_foot"},
    {"m/s", "m/s"}, /* in capitals, too */
    {"-|0-1|0 - 1|fraction|proportion|none|dimensionless|nondimensional|unitless", "1"},
    {"meters MSL|m MSL|m asl|m a.s.l.|m agl", "m"}};

static const Alias NAMES[] = {
    {"meter|meters|metre|metres|gpm", "m"},
    {"km|Km|KM|kilometer|kilometers|kilometre|kilometres", "1000 m"},
    {"cm|centimeter|centimeters|centimetre|centimetres", "0.01 m"},
    {"mm|millimeter|millimeters|millimetre|millimetres", "0.001 m"},
    {"um|micron|microns|micrometer|micrometers|micrometre|micrometres", "1e-6 m"},
    {"ha|hectare|hectares", "10000 m2"},
    {"sec|secs|second|seconds", "s"},
    {"ms|msec|msecs|millisec|millisecs|millisecond|milliseconds", "0.001 s"},
    {"us|usec|usecs|microsec|microsecs|microsecond|microseconds", "1e-6 s"},
    {"ns|nsec|nsecs|nanosec|nanosecs|nanosecond|nanoseconds", "1e-9 s"},
    {"min|mins|minute|minutes", "60 s"},
    {"h|hr|hrs|hour|hours", "3600 s"},
    {"d|day|days", "86400 s"},
    {"week|weeks", "604800 s"},
    {"a|y|yr|yrs|years", "year"},
    {"mon|months", "month"},
    {"mps", "m/s"},
    {"kph|kmh|kmph", "km/h"},
    {"mph", "1609.344 m/h"},
    {"kn|kts|knot|knots", "1852 m/h"},
    {"kt", "1e6 kg"},
    {"mb|mbar|mbars|millibar|millibars|hpa", "100 Pa"},
    {"db|dbar|decibar|decibars", "10000 Pa"},
    {"pa|pascal|pascals", "Pa"},
    {"k|kelvin", "K"},
    {"celsius|\u2103", "degC"},
    {"fahrenheit|\u2109", "degF"},
    {"deg|degs|degrees|\u00b0", "degree"},
    {"percent|pct", "%"},
    {"psu|pss", "psu"},
    {"mM", "mmol/L"},
    {"uM", "umol/L"},
    {"nM", "nmol/L"},
    {"molec", "molecule"}};

/* What may follow a word for degrees. */
static const Alias DEGREES[] = {
    {"C|c|celsius|centigrade", "degC"},
    {"F|f|fahrenheit", "degF"},
    {"K|k|kelvin", "K"},
    {"E|N|T|east|north|true", "degree"},
};

/* Two symbols with no blank between them, before a negative power that is the second's alone. */
static const Alias JOINED[] = {{"ms", "m s"},   {"cms", "cm s"},   {"mms", "mm s"}, {"kmh", "km h"},
                               {"mmh", "mm h"}, {"Wm", "W m"},     {"Jm", "J m"},   {"Nm", "N m"},
                               {"kgm", "kg m"}, {"gm", "g m"},     {"mgm", "mg m"}, {"ugm", "ug m"},
                               {"gkg", "g kg"}, {"kgkg", "kg kg"}, {"Pas", "Pa s"}};

static const Alias CHARACTERS[] = {
    {"\u00b5", "u"}, {"\u03bc", "u"}, {"\u00b9", "1"}, {"\u00b2", "2"}, {"\u00b3", "3"},
    {"\u207b", "-"}, {"\u2212", "-"}, {"\u00b7", " "}, {"\u00a0", " "}, {"\u00ba", "\u00b0"},
    {"**", "^"},     {" per ", "/"},  {"{", ""},       {"}", ""}};

/* Case matters in a symbol of one or two letters: mM is not mm. */
static const char *look_up(Span word, const Alias *aliases, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (const char *at = aliases[i].spellings; *at; at += *at == '|') {
            Span spelling = {at, strchrnul(at, '|')};
            if (span_length(word) > 2 ? word_equals(word, spelling) : span_equals(word, spelling))
                return aliases[i].meaning;
            at = spelling.end;
        }
    return NULL;
}

#define LOOK_UP(word, aliases) look_up(word, aliases, COUNT_OF(aliases))

/* No replacement is longer than what it replaces. */
static void replace_characters(Span text, char *out) {
    while (!span_is_empty(text)) {
        size_t i = 0;
        while (i < COUNT_OF(CHARACTERS) && !span_starts_with(text, CHARACTERS[i].spellings)) i++;
        if (i == COUNT_OF(CHARACTERS)) {
            *out++ = *text.begin++;
            continue;
        }
        out = stpcpy(out, CHARACTERS[i].meaning);
        text.begin += strlen(CHARACTERS[i].spellings);
    }
    *out = '\0';
}

/* Each take_ function moves the cursor past what it has read. */

static Span take_name(const char **at) {
    const char *begin = *at;
    while (word_is_letter(**at) || **at == '%' || **at == '_' || (unsigned char)**at > 127) ++*at;
    return (Span){begin, *at};
}

static int take_power(const char **at) {
    const char *digits = *at + (**at == '^');
    if (!word_is_digit(digits[*digits == '-' || *digits == '+'])) return 1;
    char *end = NULL;
    long power = strtol(digits, &end, 10);
    *at = end;
    return power < -MAX_POWER || power > MAX_POWER ? 0 : (int)power;
}

static bool take_number(const char **at, double *number) {
    const char *begin = *at;
    *at += strspn(*at, "0123456789.");
    if (word_fold(**at) == 'e' && word_is_digit((*at)[1 + ((*at)[1] == '-' || (*at)[1] == '+')]))
        *at += 2 + strspn(*at + 2, "0123456789");
    return numeral_parse((Span){begin, *at}, NUMERAL_POINT, number);
}

/* Reads deg C, degrees_north, °F and the like. NULL, with the cursor unmoved, for anything else. */
static const char *take_degrees(const char **at) {
    static const char *const PREFIXES[] = {"degrees", "degree", "deg", "\u00b0"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        size_t length = strlen(PREFIXES[i]);
        if (!word_equals((Span){*at, *at + strnlen(*at, length)}, span_of(PREFIXES[i]))) continue;
        const char *after = *at + length + strspn(*at + length, " _.");
        const char *meaning = LOOK_UP(take_name(&after), DEGREES);
        if (meaning) *at = after;
        return meaning;
    }
    return NULL;
}

static bool multiply(UnitProduct *product, const UnitProduct *by, int power) {
    if (power == 0 || product->count + by->count > UNITS_MAX_FACTORS) return false;
    double scale = pow(by->scale, abs(power));
    product->scale = power > 0 ? product->scale * scale : product->scale / scale;
    for (int i = 0; i < by->count; i++) {
        UnitFactor *factor = &product->factors[product->count++];
        *factor = by->factors[i];
        if (abs(factor->power *= power) > MAX_POWER) return false;
    }
    return true;
}

static bool take_product(const char **at, int depth, UnitProduct *out);

static bool parse_product(const char *text, int depth, UnitProduct *out) {
    return take_product(&text, depth, out) && !*text;
}

static bool take_base(const char **at, int depth, UnitProduct *out) {
    *out = (UnitProduct){.scale = 1};
    if (word_is_digit(**at)) return take_number(at, &out->scale);
    if (**at == '(') {
        ++*at;
        return take_product(at, depth + 1, out) && *(*at)++ == ')';
    }
    const char *degrees = take_degrees(at);
    Span name = degrees ? span_of(degrees) : take_name(at);
    const char *meaning = LOOK_UP(name, NAMES);
    if (meaning && !span_equals(name, span_of(meaning)))
        return parse_product(meaning, depth + 1, out);
    if (span_is_empty(name) || span_length(name) >= UNITS_MAX_NAME) return false;
    out->factors[out->count++].power = 1;
    memcpy(out->factors[0].name, name.begin, span_length(name));
    return true;
}

static bool take_factor(const char **at, int depth, UnitProduct *out, int *power) {
    const char *after = *at, *joined = LOOK_UP(take_name(&after), JOINED);
    *power = take_power(&after);
    if (joined && *power < 0) {
        char text[32];
        snprintf(text, sizeof text, "%s%d", joined, *power);
        *at = after;
        return parse_product(text, depth + 1, out) && (*power = 1);
    }
    if (!take_base(at, depth, out)) return false;
    *power = take_power(at);
    return true;
}

/* All that follows a slash divides, as in kg/m2 s and mm/6h, unless its power is negative. */
static bool take_product(const char **at, int depth, UnitProduct *out) {
    *out = (UnitProduct){.scale = 1};
    bool divides = false;
    do {
        bool has_slash = **at == '/';
        *at += has_slash + strspn(*at + has_slash, " ");
        divides |= has_slash;
        UnitProduct factor;
        int power = 1;
        if (depth > MAX_DEPTH || !take_factor(at, depth, &factor, &power) ||
            !multiply(out, &factor, has_slash || (divides && power > 0) ? -power : power))
            return false;
        *at += strspn(*at, " .*");
    } while (**at && **at != ')');
    return true;
}

static int compare_factors(const void *left, const void *right) {
    const UnitFactor *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->power - b->power;
}

/* GRIB and tables write [m/s] and (0 - 1). */
static Span strip_brackets(Span text) {
    if (span_length(text) < 2) return text;
    Span inside = {text.begin + 1, text.end - 1};
    bool is_round = *text.begin == '(' && strchr(text.begin, ')') == inside.end;
    return is_round || (*text.begin == '[' && *inside.end == ']') ? span_trim(inside) : text;
}

bool spelling_parse(UnitProduct *out, const char *text) {
    Span bare = strip_brackets(span_trim(span_of(text)));
    char plain[MAX_TEXT] = {0};
    if (span_length(bare) >= sizeof plain) return false;
    replace_characters(bare, plain);
    const char *meaning = LOOK_UP(span_of(plain), WHOLE_TEXTS);
    if (!parse_product(meaning ? meaning : plain, 0, out)) return false;
    qsort(out->factors, (size_t)out->count, sizeof *out->factors, compare_factors);
    return isnormal(out->scale);
}
