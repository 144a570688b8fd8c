/* map_use.c: a formula that multiplies or divides the map may be converting it, so only a
   bare term is checked. */
#include "solvers/forcing/map_use.h"

#include "io/text/word.h"
#include "io/units/units.h"
#include "solvers/forcing/file_units.h"
#include "solvers/grid/earth.h"

/* A smaller turn changes a component by under 4% of the speed. */
static const double MAX_IGNORED_DEGREES = 2;

/* `with_tests` also looks into comparisons and logic. `budget` bounds the search through defines,
   which may expand exponentially. */
static bool has_bare_term(const Scope *scope, const Syntax *syntax, const Symbol *symbol,
                          bool with_tests, int *budget) {
    if (--*budget < 0) return false;
    if (syntax->form == SYNTAX_NAME) {
        const Symbol *named = symbol_table_find(&scope->language->names, syntax->name);
        return named == symbol || (named && named->body &&
                                   has_bare_term(scope, named->body, symbol, with_tests, budget));
    }
    TokenKind kind = syntax->form == SYNTAX_CHAIN ? syntax->first->next->operator_kind : TOKEN_END;
    bool is_test = kind >= TOKEN_OR && kind <= TOKEN_UNEQUAL,
         is_sum = kind == TOKEN_PLUS || kind == TOKEN_MINUS || syntax->form == SYNTAX_NEGATE;
    if (!is_sum && !(is_test && with_tests) && syntax->form != SYNTAX_LIST) return false;
    for (const Syntax *term = syntax->first; term; term = term->next)
        if (has_bare_term(scope, term, symbol, with_tests, budget)) return true;
    return false;
}

static bool check_velocity(const MapFile *file, const Scope *scope, const Symbol *symbol) {
    const GriddedInfo *info = gridded_info(file->gridded);
    ModelBuilder *builder = file->builder;
    Span key = span_of(scope->formula->key);
    bool is_vertical = word_is_among(key, "w velocity.z");
    if (word_is_among(key, "u v velocity.x velocity.y") && info->component_count == 1 &&
        info->turn > MAX_IGNORED_DEGREES)
        return builder_refuse_if_new(
            builder, scope->place,
            "'%s' is one component of a vector, whose axes in %s are turned from the grid's by up "
            "to %.0f degrees; "
            "read both in one map, with `variable = U, V`, and use NAME.u and NAME.v",
            symbol->name, info->file, info->turn);
    Conversion to_si;
    if (!*info->units || !units_convert(&to_si, info->units, "m s-1", &(Diag){0})) return true;
    if (word_is_among(key, "velocity.x velocity.y") &&
        builder->grid.extent.size_error > MAX_SIZE_ERROR)
        return builder_refuse_if_new(
            builder, scope->place,
            "'%s' is in true metres, but %s is in the grid's, which are over %.0f%% off; "
            "give the map as [wind], which is scaled, and read wind.u and wind.v here",
            symbol->name, scope->formula->key, 100 * MAX_SIZE_ERROR);
    if (!is_vertical && info->is_in_degrees)
        return builder_refuse_if_new(builder, scope->place,
                                     "'%s' is in %s, but the grid is in degrees, as %s is; give a "
                                     "grid in metres, with `[grid] lonlat` or `crs`",
                                     symbol->name, info->units, info->file);
    return to_si.scale == 1 || !file_units_are_converted(builder) ||
           builder_refuse_if_new(builder, scope->place,
                                 "'%s' is in %s, but the model is in metres and seconds; set "
                                 "`[map.%s] units = m s-1`",
                                 symbol->name, info->units, file->section.name);
}

static bool check_height(const MapFile *file, const Scope *scope, const Symbol *symbol) {
    const char *units = gridded_info(file->gridded)->units;
    Conversion to_si;
    return !file_units_are_converted(file->builder) || section_find(&file->section, "units") ||
           !*units || !units_convert(&to_si, units, "m", &(Diag){0}) || to_si.scale == 1 ||
           builder_refuse_if_new(
               file->builder, scope->place,
               "'%s' is in %s, but the model is in metres; set `[map.%s] units = m`", symbol->name,
               units, file->section.name);
}

static bool check_direction(const MapFile *file, const Scope *scope, const Symbol *symbol) {
    return gridded_info(file->gridded)->is_profile ||
           builder_refuse_if_new(
               file->builder, scope->place,
               "'%s' is a map of directions, which cannot be interpolated through north; "
               "read the wind's components instead, with `variable = U, V`",
               symbol->name);
}

bool map_use_check(const MapFile *file, const Scope *scope, const Symbol *symbol) {
    Span key = span_of(scope->formula->key);
    bool is_solid = word_is_among(key, "solid"), is_direction = word_is_among(key, "from");
    if (!(is_solid || is_direction ||
          word_is_among(key, "u v w speed velocity.x velocity.y velocity.z")) ||
        !has_bare_term(scope, scope->formula->syntax, symbol, is_solid, &(int){LANGUAGE_MAX_DEPTH}))
        return true;
    return (is_solid       ? check_height
            : is_direction ? check_direction
                           : check_velocity)(file, scope, symbol);
}
