/* units.c: converts between units, and refuses the conversions that UDUNITS would get wrong. */
#include "io/units/units.h"

#include "io/text/word.h"
#include "io/units/spelling.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <udunits2.h>

typedef struct {
    const char *text;
    UnitProduct product;
    ut_unit *unit; /* owned; of the product's factors, without its scale */
} ParsedUnits;

/* UDUNITS has global state. Its database is loaded at the first need, and kept. */
static pthread_mutex_t udunits_mutex = PTHREAD_MUTEX_INITIALIZER;
static ut_system *database;

static bool have_same_factors(const UnitProduct *a, const UnitProduct *b) {
    bool same = a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = a->factors[i].power == b->factors[i].power &&
               strcmp(a->factors[i].name, b->factors[i].name) == 0;
    return same;
}

static bool has_name(const UnitProduct *product, const char *names) {
    for (int i = 0; i < product->count; i++)
        if (word_is_among(span_of(product->factors[i].name), names)) return true;
    return false;
}

static bool refuse_unknown(const char *text, Diag *diag) {
    return diag_refuse(diag, NOWHERE, "'%s' is no unit that waft knows", text);
}

static bool load_database(Diag *diag) {
    if (database) return true;
    /* UDUNITS reads its numbers in the caller's locale. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    database = ut_read_xml(NULL);
    uselocale(previous);
    if (plain) freelocale(plain);
    ut_status origin;
    return database || diag_fail(diag,
                                 "cannot read %s, the database of units; install UDUNITS-2, or set "
                                 "UDUNITS2_XML_PATH",
                                 ut_get_path_xml(NULL, &origin));
}

static bool definition_has(const ut_unit *unit, const char *part) {
    char definition[256] = {0};
    ut_format(unit, definition, sizeof definition - 1, UT_ASCII | UT_DEFINITION);
    return strstr(definition, part) != NULL;
}

static bool look_up(ut_unit **out, const char *name, const char *text, Diag *diag) {
    if (word_is_among(span_of(name), "ton tons"))
        return diag_refuse(diag, NOWHERE, "'%s' may be in tonnes or in short tons", text);
    if (word_is_among(span_of(name), "ppt"))
        return diag_refuse(diag, NOWHERE, "'%s' may be parts per thousand or per trillion", text);
    if (!(*out = ut_parse(database, name, UT_UTF8))) return refuse_unknown(name, diag);
    if (!definition_has(*out, "(re ")) return true;
    ut_free(*out);
    return diag_refuse(diag, NOWHERE, "'%s' is logarithmic; convert it in a formula", text);
}

/* Only a lone factor keeps its offset: degC/day is a rate of change, and equals K/day. */
static bool build_unit(ParsedUnits *units, Diag *diag) {
    units->unit = ut_get_dimensionless_unit_one(database);
    for (int i = 0; i < units->product.count; i++) {
        const UnitFactor *factor = &units->product.factors[i];
        ut_unit *named = NULL, *before = units->unit;
        if (!look_up(&named, factor->name, units->text, diag)) return false;
        ut_unit *raised = ut_raise(named, factor->power);
        bool is_lone = units->product.count == 1 && factor->power == 1;
        units->unit = is_lone ? ut_clone(named) : ut_multiply(before, raised);
        ut_free(before);
        ut_free(raised);
        ut_free(named);
    }
    return units->unit || refuse_unknown(units->text, diag);
}

static double convert_value(ut_unit *from, ut_unit *to, double value) {
    cv_converter *converter = ut_get_converter(from, to);
    double converted = cv_convert_double(converter, value);
    cv_free(converter);
    return converted;
}

/* To UDUNITS a ratio of masses and one of moles or volumes are both plain numbers. */
static bool is_mass_against_moles(const ParsedUnits *a, const ParsedUnits *b) {
    static const char MASSES[] = "kg g mg ug ng gram grams kilogram kilograms";
    static const char OTHERS[] = "ppm ppb ppmv ppbv pptv mol mole moles mmol umol nmol m l";
    return ut_is_dimensionless(a->unit) && has_name(&a->product, MASSES) &&
           !has_name(&b->product, MASSES) && has_name(&b->product, OTHERS);
}

static bool compare_units(Conversion *out, const ParsedUnits *from, const ParsedUnits *to,
                          Diag *diag) {
    if (is_mass_against_moles(from, to) || is_mass_against_moles(to, from))
        return diag_refuse(
            diag, NOWHERE,
            "only one of '%s' and '%s' is a ratio of masses; convert it in a formula", from->text,
            to->text);
    /* ut_are_convertible would accept s/m for m/s, and an angle for a plain number. */
    ut_unit *ratio = ut_divide(from->unit, to->unit);
    bool ok = ratio && ut_is_dimensionless(ratio) && !definition_has(ratio, "rad");
    if (ok)
        *out = (Conversion){convert_value(ratio, ut_get_dimensionless_unit_one(database), 1),
                            convert_value(from->unit, to->unit, 0)};
    ut_free(ratio);
    return ok || diag_refuse(diag, NOWHERE, "'%s' and '%s' measure different things", from->text,
                             to->text);
}

static bool convert_factors(Conversion *out, ParsedUnits *from, ParsedUnits *to, Diag *diag) {
    pthread_mutex_lock(&udunits_mutex);
    ut_error_message_handler handler = ut_set_error_message_handler(ut_ignore);
    bool ok = load_database(diag) && build_unit(from, diag) && build_unit(to, diag) &&
              compare_units(out, from, to, diag);
    ut_free(from->unit);
    ut_free(to->unit);
    ut_set_error_message_handler(handler);
    pthread_mutex_unlock(&udunits_mutex);
    return ok;
}

static bool parse(ParsedUnits *units, Diag *diag) {
    return spelling_parse(&units->product, units->text) || refuse_unknown(units->text, diag);
}

bool units_convert(Conversion *out, const char *from, const char *to, Diag *diag) {
    ParsedUnits source = {.text = from}, target = {.text = to};
    Conversion factors = *out = NO_CONVERSION;
    if (strcmp(from, to) == 0) return true;
    if (!parse(&source, diag) || !parse(&target, diag)) return false;
    if (!have_same_factors(&source.product, &target.product) &&
        !convert_factors(&factors, &source, &target, diag))
        return false;
    *out = (Conversion){factors.scale * source.product.scale / target.product.scale,
                        factors.offset / target.product.scale};
    return true;
}

bool units_are_per_area(const char *units) {
    UnitProduct product;
    if (!spelling_parse(&product, units)) return false;
    int power = 0; /* of the lengths that divide: m3 m-2 is per area */
    for (int i = 0; i < product.count; i++)
        if (strcmp(product.factors[i].name, "m") == 0 && product.factors[i].power < 0)
            power += product.factors[i].power;
    return power == -2;
}
