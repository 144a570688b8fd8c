/* map_velocity.c: a formula that multiplies or divides the map may be converting it, so only a
   bare term is checked. */
#include "solvers/forcing/map_velocity.h"

#include "io/text/word.h"
#include "io/units/units.h"
#include "solvers/forcing/file_units.h"
#include "solvers/grid/earth.h"

/* A smaller turn changes a component by under 4% of the speed. */
static const double MAX_IGNORED_DEGREES = 2;

static bool has_bare_term(const Scope *scope, const Syntax *syntax, const Symbol *symbol,
                          int depth) {
    if (syntax->form == SYNTAX_NAME) {
        const Symbol *named = symbol_table_find(&scope->language->names, syntax->name);
        return named == symbol || (named && named->body && depth < SYNTAX_MAX_NESTING &&
                                   has_bare_term(scope, named->body, symbol, depth + 1));
    }
    TokenKind kind = syntax->form == SYNTAX_CHAIN ? syntax->first->next->operator_kind : TOKEN_END;
    if (kind != TOKEN_PLUS && kind != TOKEN_MINUS && syntax->form != SYNTAX_NEGATE &&
        syntax->form != SYNTAX_LIST)
        return false;
    for (const Syntax *term = syntax->first; term; term = term->next)
        if (has_bare_term(scope, term, symbol, depth)) return true;
    return false;
}

bool map_velocity_check(const MapFile *file, const Scope *scope, const Symbol *symbol) {
    const GriddedInfo *info = gridded_info(file->gridded);
    ModelBuilder *builder = file->builder;
    Span key = span_of(scope->formula->key);
    bool is_component = word_is_among(key, "u v velocity.x velocity.y"),
         is_horizontal = is_component || word_is_among(key, "speed");
    if (word_is_among(key, "from") && !info->is_profile &&
        has_bare_term(scope, scope->formula->syntax, symbol, 0))
        return builder_refuse_if_new(
            builder, scope->place,
            "'%s' is a map of directions, which cannot be interpolated through north; "
            "read the wind's components instead, with `variable = U, V`",
            symbol->name);
    Conversion to_si;
    if (!(is_horizontal || word_is_among(key, "w velocity.z")) ||
        !has_bare_term(scope, scope->formula->syntax, symbol, 0))
        return true;
    if (is_component && info->component_count == 1 && info->turn > MAX_IGNORED_DEGREES)
        return scope_refuse(
            scope,
            "'%s' is one component of a vector, whose axes in %s are turned from "
            "the grid's by up to %.0f degrees; read both in one map, with `variable "
            "= U, V`, and use NAME.u and NAME.v",
            symbol->name, info->file, info->turn);
    if (!*info->units || !units_convert(&to_si, info->units, "m s-1", &(Diag){0})) return true;
    if (word_is_among(key, "velocity.x velocity.y") &&
        builder->grid.extent.size_error > MAX_SIZE_ERROR)
        return builder_refuse_if_new(
            builder, scope->place,
            "'%s' is in true metres, but %s is in the grid's, which are over %.0f%% off; "
            "give the map as [wind], which is scaled, and read wind.u and wind.v here",
            symbol->name, scope->formula->key, 100 * MAX_SIZE_ERROR);
    if (is_horizontal && info->is_in_degrees)
        return builder_refuse_if_new(
            builder, scope->place,
            "'%s' is in %s, but the grid is in degrees, as %s is; give a grid in "
            "metres, with `[grid] lonlat` or `crs`",
            symbol->name, info->units, info->file);
    return to_si.scale == 1 || !file_units_are_converted(builder) ||
           scope_refuse(
               scope,
               "'%s' is in %s, but the model is in metres and seconds; set `[map.%s] units "
               "= m s-1`",
               symbol->name, info->units, file->section.name);
}
