/* heights.c: the parametric coordinates of CF's appendix D that give heights, WRF's geopotential,
   and arrays of heights. Each term is interpolated to the column first, so it may lie on another
   grid than the variable does. */
#include "io/input/gridded/heights.h"

#include "io/text/word.h"

#include <stdlib.h>
#include <string.h>

static const double STANDARD_GRAVITY = 9.80665, WRF_GRAVITY = 9.81;

/* The formulas */

/* The first two terms of each ocean formula. */
enum { SURFACE, DEPTH };

static double ocean_sigma(const double *t) { return t[SURFACE] + t[2] * (t[DEPTH] + t[SURFACE]); }

static double ocean_s(const double *t) {
    double s = t[2], a = t[3], b = t[4], critical = t[5];
    double c = (1 - b) * sinh(a * s) / sinh(a) + b * (tanh(a * (s + 0.5)) / tanh(a / 2) - 1) / 2;
    return t[SURFACE] * (1 + s) + critical * s + (t[DEPTH] - critical) * c;
}

static double ocean_s_g1(const double *t) {
    double s = t[2], c = t[3], critical = t[4], at_rest = critical * s + (t[DEPTH] - critical) * c;
    return at_rest + t[SURFACE] * (1 + at_rest / t[DEPTH]);
}

static double ocean_s_g2(const double *t) {
    double s = t[2], c = t[3], critical = t[4];
    return t[SURFACE] +
           (t[SURFACE] + t[DEPTH]) * (critical * s + t[DEPTH] * c) / (critical + t[DEPTH]);
}

static double hybrid_height(const double *t) { return t[1] + t[2] * t[0]; }
static double wrf_height(const double *t) { return (t[0] + t[1]) / WRF_GRAVITY; }
static double geopotential(const double *t) { return t[0] / STANDARD_GRAVITY; }
static double as_given(const double *t) { return t[0]; }

typedef enum {
    FLOOR_NONE,
    FLOOR_SEA_BED,
    FLOOR_FIRST_TERM,
    FLOOR_FIRST_FACE /* the terms lie on the faces between the levels */
} Floor;

struct HeightFormula {
    const char *standard_name;
    const char *terms[MAX_TERMS];
    double (*height)(const double *terms);
    Floor floor;
};

enum { OCEAN_G1, OCEAN_G2 };

static const HeightFormula PARAMETRIC[] = {
    [OCEAN_G1] = {"ocean_s_coordinate_g1",
                  {"eta", "depth", "s", "C", "depth_c"},
                  ocean_s_g1,
                  FLOOR_SEA_BED},
    [OCEAN_G2] = {"ocean_s_coordinate_g2",
                  {"eta", "depth", "s", "C", "depth_c"},
                  ocean_s_g2,
                  FLOOR_SEA_BED},

    {"ocean_sigma_coordinate", {"eta", "depth", "sigma"}, ocean_sigma, FLOOR_SEA_BED},
    {"ocean_s_coordinate", {"eta", "depth", "s", "a", "b", "depth_c"}, ocean_s, FLOOR_SEA_BED},
    {"atmosphere_hybrid_height_coordinate", {"orog", "a", "b"}, hybrid_height, FLOOR_FIRST_TERM}};

static const HeightFormula WRF = {"", {"PH", "PHB"}, wrf_height, FLOOR_FIRST_FACE},
                           GEOPOTENTIAL = {"", {""}, geopotential, FLOOR_NONE},
                           ARRAY = {"", {""}, as_given, FLOOR_NONE};

/* Finding them */

static bool add_term(Heights *heights, const ArchiveArray *array, Diag *diag) {
    char **name = &heights->terms[heights->term_count++];
    return !array || (*name = strdup(array->name)) || diag_no_memory(diag);
}

/* The array that follows "TERM:" in `formula_terms`, or NULL. */
static const ArchiveArray *find_term(const Archive *archive, const char *list, const char *term) {
    bool is_next = false;
    for (const char *word = list; *(word += strspn(word, " :")); word += strcspn(word, " :")) {
        Span name = {word, word + strcspn(word, " :")};
        for (size_t i = 0; is_next && i < archive->arrays.count; i++)
            if (archive_holds_numbers(&archive->arrays.at[i]) &&
                word_equals(span_of(archive->arrays.at[i].name), name))
                return &archive->arrays.at[i];
        is_next = *name.end == ':' && word_equals(name, span_of(term));
    }
    return NULL;
}

static bool has_dimension(const ArchiveArray *array, const char *name) {
    for (int d = 0; name && d < array->rank; d++)
        if (array->dimensions[d] && strcmp(array->dimensions[d], name) == 0) return true;
    return false;
}

/* Leaves the heights without a formula if the file lacks one of its terms. */
static bool take_formula(Heights *heights, const HeightFormula *formula, const char *list,
                         const Archive *archive, Diag *diag) {
    const ArchiveArray *terms[MAX_TERMS];
    int count = 0;
    for (; count < MAX_TERMS && formula->terms[count]; count++) {
        terms[count] = find_term(archive, list, formula->terms[count]);
        /* A file that leaves out the sea's surface has it at rest. */
        if (!terms[count] && !(formula->floor == FLOOR_SEA_BED && count == SURFACE)) return true;
    }
    heights->formula = formula;
    for (int term = 0; term < count; term++)
        if (!add_term(heights, terms[term], diag)) return false;
    return true;
}

static bool find_parametric(Heights *heights, SourceFile *source, Diag *diag) {
    const char *dimension = source->variable.array->dimensions[source->along[ROLE_Z]];
    for (size_t i = 0; i < source->archive.arrays.count; i++) {
        const ArchiveArray *other = &source->archive.arrays.at[i];
        for (size_t k = 0;
             other->rank == 1 && has_dimension(other, dimension) && k < COUNT_OF(PARAMETRIC); k++)
            if (strcmp(archive_attribute_text(other, "standard_name"),
                       PARAMETRIC[k].standard_name) == 0)
                return take_formula(heights, &PARAMETRIC[k],
                                    archive_attribute_text(other, "formula_terms"),
                                    &source->archive, diag);
    }
    return true;
}

/* For files of ROMS that have lost their attributes. */
static bool find_roms(Heights *heights, SourceFile *source, Diag *diag) {
    const char *dimension = source->variable.dimensions[source->along[ROLE_Z]].name;
    const ArchiveArray *transform = archive_find(&source->archive, "Vtransform");
    bool is_w = strcmp(dimension, "s_w") == 0;
    if (!transform || !archive_holds_numbers(transform) || transform->rank > 0 ||
        !(is_w || strcmp(dimension, "s_rho") == 0))
        return true;
    double *version = NULL;
    if (!packing_read_coordinate(&source->archive, transform, 1, &version, diag)) return false;
    const HeightFormula *formula = &PARAMETRIC[*version == 1 ? OCEAN_G1 : OCEAN_G2];
    free(version);
    return take_formula(heights, formula,
                        is_w ? "s: s_w C: Cs_w eta: zeta depth: h depth_c: hc"
                             : "s: s_rho C: Cs_r eta: zeta depth: h depth_c: hc",
                        &source->archive, diag);
}

static bool find_wrf(Heights *heights, SourceFile *source, Diag *diag) {
    const ArchiveArray *perturbation = archive_find(&source->archive, WRF.terms[0]),
                       *base = archive_find(&source->archive, WRF.terms[1]);
    const char *dimension = source->variable.dimensions[source->along[ROLE_Z]].name;
    if (!perturbation || !base || !word_is_among(span_of(dimension), "bottom_top bottom_top_stag"))
        return true;
    heights->formula = &WRF;
    return add_term(heights, perturbation, diag) && add_term(heights, base, diag);
}

static bool find_array(Heights *heights, SourceFile *source, Diag *diag) {
    const char *dimension = source->variable.array->dimensions[source->along[ROLE_Z]];
    for (size_t i = 0; i < source->archive.arrays.count; i++) {
        const ArchiveArray *other = &source->archive.arrays.at[i];
        if (!archive_holds_numbers(other) || !has_dimension(other, dimension)) continue;
        Span standard_name = span_of(archive_attribute_text(other, "standard_name"));
        bool is_above_sea =
            word_is_among(standard_name,
                          "altitude geopotential_height height_above_mean_sea_level") ||
            word_is_among(span_of(other->name), "gh ght hgt zg Geopotential_height_isobaric");
        if (heights->is_above_ground ? other->rank > 1 && word_is_among(standard_name, "height")
                                     : is_above_sea)
            heights->formula = &ARRAY;
        else if (!heights->is_above_ground && word_is_among(standard_name, "geopotential"))
            heights->formula = &GEOPOTENTIAL;
        if (heights->formula) return add_term(heights, other, diag);
    }
    return true;
}

static bool open_view(SourceFile *view, const Heights *heights, int term, const SourceFile *source,
                      Diag *diag) {
    const ArchiveArray *array = archive_find(&source->archive, heights->terms[term]);
    if (!array)
        return archive_refuse(&source->archive, diag,
                              "it lacks '%s', which the levels' heights need",
                              heights->terms[term]);
    if (!source_file_view(view, source, array, diag)) return false;
    size_t count = source_file_length(view, ROLE_Z), levels = source_file_length(source, ROLE_Z);
    bool is_on_faces = heights->formula->floor == FLOOR_FIRST_FACE;
    if (count != levels && count != (is_on_faces ? levels + 1 : 1))
        return archive_refuse(&source->archive, diag, "'%s' has %zu levels, but '%s' has %zu",
                              array->name, count, source->variable.array->name, levels);
    /* A term that is no length stays as it is. */
    if (!units_convert(&view->conversion, archive_attribute_text(array, "units"), "m", &(Diag){0}))
        view->conversion = NO_CONVERSION;
    return true;
}

bool heights_find(Heights *out, SourceFile *source, MapPlacements *placements,
                  const GriddedRequest *request, Diag *diag) {
    *out = (Heights){.is_above_ground = request->is_above_ground, .sign = 1};
    static bool (*const FINDERS[])(Heights *, SourceFile *, Diag *) = {find_parametric, find_roms,
                                                                       find_wrf, find_array};
    for (size_t i = 0; !out->formula && i < COUNT_OF(FINDERS); i++)
        if (!FINDERS[i](out, source, diag)) return false;
    if (out->formula && out->formula->floor == FLOOR_SEA_BED && request->origin[2] >= 0 &&
        !out->is_above_ground)
        out->sign = -1;
    for (int term = 0; term < out->term_count; term++) {
        SourceFile view;
        if (out->terms[term] &&
            !(open_view(&view, out, term, source, diag) &&
              placements_get(&out->placements[term], placements, &view, request, diag)))
            return false;
    }
    return true;
}

void heights_free(Heights *heights) {
    for (int term = 0; term < heights->term_count; term++) free(heights->terms[term]);
    *heights = (Heights){0};
}

bool heights_open_term(Sampler *sampler, SourceFile *view, const Heights *heights, int term,
                       const SourceFile *source, size_t time_index, Diag *diag) {
    if (!heights->terms[term]) return true;
    if (!open_view(view, heights, term, source, diag)) return false;
    *sampler = (Sampler){view, heights->placements[term], time_index,
                         .level_count = (ptrdiff_t)source_file_length(view, ROLE_Z),
                         .staggered_along = NOT_STAGGERED};
    return true;
}

/* One column */

static double term_at(const Sampler *term, size_t level) {
    if (!term->source) return 0;
    const WeightedSum *sum = &term->levels[term->level_count > 1 ? level : 0];
    return sum->weight > 0 ? weighted_sum_mean(sum) : NAN;
}

static double height_at(const Heights *heights, const Sampler *terms, size_t level) {
    double values[MAX_TERMS] = {0};
    for (int term = 0; term < heights->term_count; term++)
        values[term] = term_at(&terms[term], level);
    return heights->formula->height(values);
}

static void set_ends(ColumnHeights *column, const Heights *heights, const Sampler *terms) {
    double first = column->levels[0], last = column->levels[column->count - 1];
    Floor floor = heights->formula->floor;
    column->floor = fmin(first, last);
    column->ceiling = fmax(first, last);
    column->has_ground = floor != FLOOR_NONE;
    if (floor == FLOOR_SEA_BED) {
        /* The grid has no tide, so the top level holds up to the sea's level at rest. */
        column->floor = -term_at(&terms[DEPTH], 0);
        column->ceiling = fmax(term_at(&terms[SURFACE], 0), 0);
    } else if (floor == FLOOR_FIRST_TERM) {
        column->floor = term_at(&terms[0], 0);
    } else if (floor == FLOOR_FIRST_FACE) {
        column->floor = height_at(heights, terms, 0);
        column->ceiling = height_at(heights, terms, (size_t)terms[0].level_count - 1);
    }
}

bool heights_compute(ColumnHeights *column, const Heights *heights, const Sampler *terms) {
    bool is_between_faces = (size_t)terms[0].level_count == column->count + 1;
    for (size_t k = 0; k < column->count; k++) {
        double height = height_at(heights, terms, k);
        column->levels[k] =
            is_between_faces ? (height + height_at(heights, terms, k + 1)) / 2 : height;
        if (!isfinite(column->levels[k])) return false;
    }
    set_ends(column, heights, terms);
    if (!heights->is_above_ground || !column->has_ground) return true;
    for (size_t k = 0; k < column->count; k++) column->levels[k] -= column->floor;
    column->ceiling -= column->floor;
    column->floor = 0;
    return true;
}

double heights_index(const ColumnHeights *column, double height) {
    const double *levels = column->levels;
    size_t low = 0, high = column->count - 1;
    bool rises = levels[high] > levels[0];
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *((levels[middle] <= height) == rises ? &low : &high) = middle;
    }
    return (double)low + fmin(fmax((height - levels[low]) / (levels[high] - levels[low]), 0), 1);
}
