/* grib_product.c: reads the product definition sections of both editions. */
#include "io/input/archive/grib/grib_product.h"

#include <time.h>

/* Levels */

typedef struct {
    int type, type1;         /* in editions 2 and 1 */
    int decimals, decimals1; /* from each edition's units to these */
    const char *word, *standard_name, *units, *positive;
} LevelType;

static const LevelType LEVEL_TYPES[] = {
    {1, 1, 0, 0, "surface", NULL, NULL, NULL},
    {GRIB_ISOBARIC, 100, 2, 0, "pressure", "air_pressure", "hPa", "down"},
    {GRIB_ISOBARIC, 210, 2, 2, "pressure", "air_pressure", "hPa", "down"},
    {101, 102, 0, 0, "sea_level", NULL, NULL, NULL},
    {102, 103, 0, 0, "altitude", "altitude", "m", "up"},
    {103, 105, 0, 0, "height", "height", "m", "up"},
    {104, 107, 0, 4, "sigma", "atmosphere_sigma_coordinate", NULL, "down"},
    {105, 109, 0, 0, "hybrid", NULL, NULL, NULL},
    {106, 111, 0, 2, "soil", "depth", "m", "down"},
    {106, 112, 0, 2, "soil", "depth", "m", "down"},
    {160, 160, 0, 0, "depth", "depth", "m", "down"},
};

static const LevelType *find_level_type(int edition, int type) {
    for (size_t i = 0; i < COUNT_OF(LEVEL_TYPES); i++)
        if ((edition == 1 ? LEVEL_TYPES[i].type1 : LEVEL_TYPES[i].type) == type)
            return &LEVEL_TYPES[i];
    return NULL;
}

const char *grib_level_word(int level_type) {
    const LevelType *known = find_level_type(2, level_type);
    return known ? known->word : NULL;
}

Coordinate grib_level_coordinate(int level_type) {
    const LevelType *known = find_level_type(2, level_type);
    if (!known || !known->standard_name)
        return (Coordinate){"level", "Z", "model_level_number", NULL, NULL};
    return (Coordinate){"level", "Z", known->standard_name, known->units, known->positive};
}

static void set_level(GribField *field, int type, double value) {
    bool is_first = field->kind.edition == 1;
    const LevelType *known = find_level_type(field->kind.edition, type);
    field->kind.level_type = known ? known->type : type + 1000 * is_first;
    field->position[GRIB_LEVEL] =
        known ? grib_unscale(value, is_first ? known->decimals1 : known->decimals) : value;
}

/* Times */

/* The month, the day, the hour and the minute take one octet each, from `first` on. */
static struct tm date_of(int year, const GribOctets *octets, int first, int second) {
    const uint8_t *at = &octets->at[first - 1];
    return (struct tm){.tm_year = year - 1900,
                       .tm_mon = at[0] - 1,
                       .tm_mday = at[1],
                       .tm_hour = at[2],
                       .tm_min = at[3],
                       .tm_sec = second};
}

static struct tm date_of_edition2(const GribOctets *octets, int first) {
    return date_of((int)grib_unsigned(octets, first, 2), octets, first + 2, octets->at[first + 5]);
}

/* The units are those of tables 4 and 4.4, which differ from 13 on. */
static bool set_times(GribField *field, struct tm reference, int unit, double lead, Diag *diag) {
    static const int SECONDS[256] = {60,    3600, 86400, [10] = 10800, 21600,
                                     43200, 900,  1800,  [254] = 1};
    static const int MONTHS[256] = {[3] = 1, 12};
    int seconds = unit == 13 && field->kind.edition == 2 ? 1 : SECONDS[unit];
    if (lead != 0 && !seconds && !(MONTHS[unit] && lead > -1e6 && lead < 1e6))
        return diag_refuse(diag, NOWHERE, "a GRIB message counts time in the unknown unit %d",
                           unit);
    field->reference_time = (double)timegm(&reference);
    reference.tm_mon += (int)(lead * MONTHS[unit]);
    field->position[GRIB_TIME] = (double)timegm(&reference) + lead * seconds;
    return true;
}

/* Edition 1 */

/* Its two octets then give a top and a bottom (table 3). */
static bool is_layer1(int type) {
    static const int LAYERS[] = {101, 104, 106, 108, 110, 112, 114, 116, 120, 121, 128, 141};
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++)
        if (type == LAYERS[i]) return true;
    return false;
}

/* From ECMWF's local definitions. */
static double member_of1(const GribOctets *product) {
    if (product->at[4] != GRIB_CENTRE_ECMWF && product->at[25] != GRIB_CENTRE_ECMWF) return 0;
    switch (product->at[40]) {
    case 1:
    case 18:
    case 26:
    case 30:
    case 36: return product->at[49];
    case 12:
    case 15:
    case 16: return (double)grib_unsigned(product, 50, 2);
    default: return 0;
    }
}

static GribKind kind_of1(const GribOctets *product) {
    GribKind kind = {1,
                     product->at[4],
                     product->at[3],
                     .number = product->at[8],
                     .statistic = -1,
                     .variant = -1};
    if (kind.table >= 128 && product->at[25] == GRIB_CENTRE_ECMWF) kind.centre = GRIB_CENTRE_ECMWF;
    /* WMO's half of a table is the same at every centre, and HARMONIE's table 253 keeps it. */
    if ((kind.table <= 3 || kind.table == 253) && kind.number < 128) {
        kind.centre = GRIB_CENTRE_NCEP;
        kind.table = 3;
    }
    /* ECMWF marks the first step of an accumulation as an instant. */
    int range = product->at[20];
    if (kind.centre != GRIB_CENTRE_ECMWF && (range == 3 || range == 4)) kind.statistic = range - 3;
    kind.is_layer = is_layer1(product->at[9]);
    return kind;
}

bool grib_product_read1(GribField *field, const GribOctets *product, Diag *diag) {
    field->kind = kind_of1(product);
    set_level(field, product->at[9],
              (double)grib_unsigned(product, 11, field->kind.is_layer ? 1 : 2));
    field->position[GRIB_MEMBER] = member_of1(product);
    int range = product->at[20], year = 100 * (product->at[24] - 1) + product->at[12];
    uint64_t lead = range == 10 ? grib_unsigned(product, 19, 2)
                                : product->at[range >= 2 && range <= 5 ? 19 : 18];
    return set_times(field, date_of(year, product, 14, 0), product->at[17], (double)lead, diag);
}

/* Edition 2 */

/* The octets at which a template has these; 0 where it has none. */
typedef struct {
    int number;
    int process; /* the type of generating process, which the time and the level follow */
    int member, variant, variant_octets;
    int interval; /* its end, which the kind of statistic follows */
} ProductTemplate;

static const ProductTemplate TEMPLATES[] = {
    {0, 12, 0, 0, 0, 0},    {1, 12, 36, 0, 0, 0},   {2, 12, 0, 35, 1, 0},    {5, 12, 0, 35, 1, 0},
    {6, 12, 0, 35, 1, 0},   {8, 12, 0, 0, 0, 35},   {9, 12, 0, 35, 1, 48},   {10, 12, 0, 35, 1, 36},
    {11, 12, 36, 0, 0, 38}, {12, 12, 0, 35, 1, 37}, {15, 12, 0, 35, 1, 0},   {40, 14, 0, 12, 2, 0},
    {41, 14, 38, 12, 2, 0}, {42, 14, 0, 12, 2, 37}, {43, 14, 38, 12, 2, 40}, {48, 36, 0, 12, 2, 0},
    {60, 12, 36, 0, 0, 0},  {61, 12, 36, 0, 0, 45},
};

static bool read_template(GribField *field, const ProductTemplate *form, struct tm reference,
                          const GribOctets *product, Diag *diag) {
    int level = form->process + 11, type = product->at[level - 1];
    field->kind.is_layer = product->at[level + 5] == type && type != UINT8_MAX;
    set_level(field, type, grib_scaled(product, level + 1));
    if (form->member) field->position[GRIB_MEMBER] = product->at[form->member - 1];
    if (form->variant)
        field->kind.variant = (int)grib_unsigned(product, form->variant, form->variant_octets);
    if (!form->interval)
        return set_times(field, reference, product->at[form->process + 5],
                         grib_signed(product, form->process + 7, 4), diag);
    struct tm end = date_of_edition2(product, form->interval);
    field->reference_time = (double)timegm(&reference);
    field->position[GRIB_TIME] = (double)timegm(&end);
    field->kind.statistic = product->at[form->interval + 11];
    return true;
}

bool grib_product_read2(GribField *field, int discipline, const GribOctets *identification,
                        const GribOctets *product, Diag *diag) {
    field->kind = (GribKind){2,
                             (int)grib_unsigned(identification, 6, 2),
                             discipline,
                             product->at[9],
                             product->at[10],
                             .statistic = -1,
                             .variant = -1};
    int number = (int)grib_unsigned(product, 8, 2);
    for (size_t i = 0; i < COUNT_OF(TEMPLATES); i++)
        if (TEMPLATES[i].number == number)
            return read_template(field, &TEMPLATES[i], date_of_edition2(identification, 13),
                                 product, diag);
    field->kind.other_template = number;
    return true;
}
