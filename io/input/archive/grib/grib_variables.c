/* grib_variables.c: a variable is the fields of one kind. */
#include "io/input/archive/grib/grib_variables.h"

#include "io/input/archive/grib/grib_message.h"
#include "io/input/archive/grib/grib_product.h"
#include "io/text/suggest.h"
#include "io/text/word.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 4096, MAX_DESCRIBED = 24, MAX_LISTED_BYTES = 1500 };

/* Gathering */

static int compare_positions(const double *a, const double *b) {
    for (int axis = 0; axis < GRIB_AXES; axis++)
        if (a[axis] != b[axis]) return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

static int compare_fields(const void *left, const void *right) {
    const GribField *a = left, *b = right;
    int order = memcmp(&a->kind, &b->kind, sizeof a->kind);
    if (order == 0) order = compare_positions(a->position, b->position);
    if (order == 0)
        order = (a->reference_time < b->reference_time) - (a->reference_time > b->reference_time);
    return order ? order : (a->data.at > b->data.at) - (a->data.at < b->data.at);
}

const GribField *grib_variable_field(const GribVariable *variable,
                                     const double position[GRIB_AXES]) {
    size_t low = 0, high = variable->count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_positions(variable->fields[middle].position, position) < 0) low = middle + 1;
        else high = middle;
    }
    return compare_positions(variable->fields[low].position, position) == 0 ? &variable->fields[low]
                                                                            : NULL;
}

static bool look_up(GribParameter *out, const GribFunctions *functions, const GribKind *kind,
                    Diag *diag) {
    if (!grib_message_look_up(out, functions, kind, diag)) return false;
    if (!*out->name || strcmp(out->name, "unknown") == 0 || strncmp(out->name, "var", 3) == 0) {
        *out = (GribParameter){0};
        if (kind->edition == 1)
            snprintf(out->name, sizeof out->name, "var%d_%d", kind->table, kind->number);
        else
            snprintf(out->name, sizeof out->name, "var%d_%d_%d", kind->table, kind->category,
                     kind->number);
    }
    /* These are GRIB's words, which UDUNITS lacks, or takes for something else. */
    if (strcmp(out->units, "gpm") == 0) strcpy(out->units, "m");
    if (word_is_among(span_of(out->units), "proportion fraction numeric")) strcpy(out->units, "1");
    if (strcmp(out->units, "-") == 0) *out->units = '\0';
    return true;
}

/* Naming */

static void append(char name[96], const char *word, int number) {
    size_t length = strlen(name);
    if (number < 0) snprintf(name + length, 96 - length, "_%s", word);
    else snprintf(name + length, 96 - length, "_%s%d", word, number);
}

static void append_level(char name[96], const GribKind *kind) {
    const char *word = grib_level_word(kind->level_type);
    append(name, word ? word : "level", word ? -1 : kind->level_type % 1000);
    if (kind->is_layer) append(name, "layer", -1);
}

static void append_process(char name[96], const GribKind *kind) {
    static const char *const STATISTICS[] = {"mean", "sum", "max", "min"};
    if (kind->statistic >= (int)COUNT_OF(STATISTICS)) append(name, "statistic", kind->statistic);
    else if (kind->statistic >= 0) append(name, STATISTICS[kind->statistic], -1);
    if (kind->variant >= 0) append(name, "", kind->variant);
}

static void name_variable(GribVariables *variables, size_t number) {
    GribVariable *variable = &variables->at[number];
    const GribKind *kind = &variable->fields->kind;
    bool needs_level = false, needs_process = false;
    int twins = 0;
    for (size_t i = 0; i < variables->count; i++) {
        const GribKind *other = &variables->at[i].fields->kind;
        if (!word_equals(span_of(variables->at[i].parameter.name),
                         span_of(variable->parameter.name)))
            continue;
        if (other->level_type != kind->level_type || other->is_layer != kind->is_layer)
            needs_level = true;
        else if (other->statistic != kind->statistic || other->variant != kind->variant)
            needs_process = true;
        else twins += variables->at[i].fields->data.at < variable->fields->data.at;
    }
    for (int is_full = 0; is_full < 2; is_full++) {
        char *name = is_full ? variable->full_name : variable->name;
        snprintf(name, sizeof variable->name, "%s", variable->parameter.name);
        if (needs_level || is_full) append_level(name, kind);
        if (needs_process) append_process(name, kind);
        if (twins) append(name, "grid", twins + 1);
    }
}

bool grib_variables_gather(GribVariables *out, GribFields *fields, const GribFunctions *functions,
                           Diag *diag) {
    qsort(fields->at, fields->count, sizeof *fields->at, compare_fields);
    for (size_t i = 0; i < fields->count; i++) {
        const GribField *field = &fields->at[i];
        bool is_new = i == 0 || memcmp(&field->kind, &field[-1].kind, sizeof field->kind) != 0;
        if (is_new && !LIST_PUSH(*out, (GribVariable){.fields = field}))
            return diag_no_memory(diag);
        out->at[out->count - 1].count++;
    }
    if (out->count > MAX_VARIABLES)
        return diag_refuse(diag, NOWHERE,
                           "it holds over %d variables; copy those that you need with `grib_copy`",
                           MAX_VARIABLES);
    for (size_t i = 0; i < out->count; i++) {
        GribVariable *variable = &out->at[i];
        const GribKind *kind = &variable->fields->kind;
        if (i > 0 && memcmp(kind, &variable[-1].fields->kind, offsetof(GribKind, level_type)) == 0)
            variable->parameter = variable[-1].parameter;
        else if (!look_up(&variable->parameter, functions, kind, diag)) return false;
    }
    for (size_t i = 0; i < out->count; i++) name_variable(out, i);
    return true;
}

/* Finding */

static bool has_parameter(const GribVariable *variable, const char *name) {
    return name && word_equals(span_of(variable->parameter.name), span_of(name));
}

/* Lists the variables of this parameter, if there are any, or else all. */
static bool append_choices(const GribVariables *variables, const char *name, Diag *diag) {
    size_t matches = 0;
    for (size_t i = 0; i < variables->count; i++) matches += has_parameter(&variables->at[i], name);
    bool describes = (matches ? matches : variables->count) <= MAX_DESCRIBED;
    const char *separator = "; it holds ";
    for (size_t i = 0; i < variables->count; i++) {
        const GribVariable *variable = &variables->at[i];
        bool lists_parameters = !matches && !describes;
        if (matches && !has_parameter(variable, name)) continue;
        if (lists_parameters && i > 0 && has_parameter(variable - 1, variable->parameter.name))
            continue;
        if (strlen(diag->message) > MAX_LISTED_BYTES) return diag_append(diag, " and more");
        diag_append(diag, "%s'%s'", separator,
                    lists_parameters ? variable->parameter.name : variable->name);
        if (describes && *variable->parameter.description)
            diag_append(diag, " (%s)", variable->parameter.description);
        separator = ", ";
    }
    return false;
}

bool grib_variables_find(const GribVariable **out, const GribVariables *variables, const char *name,
                         Diag *diag) {
    *out = variables->at;
    if (!name && variables->count == 1) return true;
    if (!name) {
        diag_refuse(diag, NOWHERE, "`variable` must say what to read");
        return append_choices(variables, NULL, diag);
    }
    Suggestion suggestion = {.wrong = name};
    bool is_parameter = false;
    for (; *out < variables->at + variables->count; ++*out) {
        if (word_equals(span_of((*out)->name), span_of(name)) ||
            word_equals(span_of((*out)->full_name), span_of(name)))
            return true;
        suggest_add_candidate(&suggestion, (*out)->name);
        is_parameter |= has_parameter(*out, name);
    }
    diag_refuse(diag, NOWHERE, "`variable` names '%s', which %s", name,
                is_parameter ? "the file has in several forms" : "is not in the file");
    append_choices(variables, name, diag);
    return !is_parameter && suggest_append(&suggestion, diag);
}

/* Standard names */

const char *grib_standard_name(const GribKind *kind, bool has_grid_vectors) {
    static const struct {
        const char *names[2];           /* on the Earth, and on the grid */
        int edition2[3], wmo, ecmwf[3]; /* ECMWF's are 1000 times the table, plus the number */
    } KNOWN[] = {
        {{"eastward_wind", "x_wind"}, {0, 2, 2}, 33, {128131, 128165, 228246}},
        {{"northward_wind", "y_wind"}, {0, 2, 3}, 34, {128132, 128166, 228247}},
        {{"eastward_sea_water_velocity", "sea_water_x_velocity"}, {10, 1, 2}, 49, {0}},
        {{"northward_sea_water_velocity", "sea_water_y_velocity"}, {10, 1, 3}, 50, {0}},
        {{"geopotential", "geopotential"}, {0, 3, 4}, 6, {128129}},
        {{"geopotential_height", "geopotential_height"}, {0, 3, 5}, 7, {128156}},
    };
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        const int *code = KNOWN[i].edition2, *local = KNOWN[i].ecmwf;
        int own = 1000 * kind->table + kind->number;
        bool matches =
            kind->table == code[0] && kind->category == code[1] && kind->number == code[2];
        if (kind->edition == 1 && kind->table == 3) matches = kind->number == KNOWN[i].wmo;
        else if (kind->edition == 1)
            matches = kind->centre == GRIB_CENTRE_ECMWF &&
                      (own == local[0] || own == local[1] || own == local[2]);
        if (matches) return KNOWN[i].names[has_grid_vectors];
    }
    return NULL;
}
