/* boundary.c: the table of boundary types, and the parsing of boundary keys. */
#include "solvers/grid/boundary.h"

#include <stdio.h>
#include <string.h>

static const BoundaryTraits TRAITS[BOUNDARY_KIND_COUNT] = {
    [BOUNDARY_NOFLUX] = {.allowed_on_solids = true},
    [BOUNDARY_PERIODIC] = {.is_periodic = true, .is_permeable = true},
    [BOUNDARY_OPEN] = {.is_permeable = true, .has_inflow = true, .removes_agents = true},
    [BOUNDARY_FIXED] = {.is_dirichlet = true,
                        .is_permeable = true,
                        .has_inflow = true,
                        .allowed_on_solids = true},
    [BOUNDARY_FLUX] = {.is_neumann = true, .admits_wind = true, .allowed_on_solids = true},
};

const BoundaryTraits *boundary_traits(const BoundaryFace *face) { return &TRAITS[face->kind]; }

int boundary_inflow_faces(const Boundary *boundary) {
    int faces = 0;
    for (int face = 0; face < 6; face++)
        faces |= boundary_traits(&boundary->faces[face / 2][face % 2])->has_inflow << face;
    return faces;
}

static bool is_periodic(const BoundaryFace *face) { return boundary_traits(face)->is_periodic; }

bool boundary_is_key(const char *key) {
    return strcmp(key, "boundary") == 0 || key_after(key, "boundary");
}

const IniEntry *boundary_find(const Section *section, int axis, int high) {
    char face[32], both[32];
    snprintf(both, sizeof both, "boundary.%c", 'x' + axis);
    snprintf(face, sizeof face, "boundary.%c_%s", 'x' + axis, high ? "max" : "min");
    const IniEntry *entry = section_find(section, face);
    if (!entry) entry = section_find(section, both);
    return entry ? entry : section_find(section, "boundary");
}

static bool read_face(BoundaryFace *face, Language *language, const Section *section,
                      const IniEntry *entry) {
    Diag *diag = language->diag;
    if (!formula_read(&face->value, language, section, entry->key)) return false;
    const Syntax *word = face->value.syntax;
    int kind = 0;
    if (!word->name)
        return diag_refuse(diag, entry->place,
                           "%s is noflux, periodic, open, fixed(VALUE) or flux(VALUE)", entry->key);
    if (!choice_find(BOUNDARY_WORDS, word->name, entry->key, entry->place, &kind, diag))
        return false;
    bool has_value = TRAITS[kind].is_dirichlet || TRAITS[kind].is_neumann;
    if (word->count != has_value)
        return diag_refuse(diag, entry->place,
                           has_value ? "write %s(VALUE), with one value" : "%s takes no value",
                           word->name);
    if (strcmp(entry->key, "boundary.solid") == 0 && !TRAITS[kind].allowed_on_solids)
        return diag_refuse(diag, entry->place,
                           "boundary.solid is noflux, fixed(VALUE) or flux(VALUE)");
    face->kind = (BoundaryKind)kind;
    face->value.syntax = word->first;
    return true;
}

bool boundary_check_periodic(const Boundary *grid, const Section *section, int axes, Diag *diag) {
    int periodic_faces = 0;
    for (int face = 0; face < 2 * axes; face++) {
        const IniEntry *entry = boundary_find(section, face / 2, face % 2);
        if (!entry || !is_periodic(&grid->faces[face / 2][0])) continue;
        /* The bare key `boundary` skips periodic axes, so it is an error only if all are
           periodic. */
        if (key_after(entry->key, "boundary") || ++periodic_faces == 2 * axes)
            return diag_refuse(diag, entry->place,
                               "%s cannot hold: [grid] makes %c periodic, for all", entry->key,
                               'x' + face / 2);
    }
    return true;
}

static bool read_axis(BoundaryFace faces[2], Language *language, const Section *section, int axis) {
    for (int high = 0; high < 2; high++) {
        const IniEntry *entry = boundary_find(section, axis, high);
        if (entry && !read_face(&faces[high], language, section, entry)) return false;
    }
    bool periodic[2] = {is_periodic(&faces[0]), is_periodic(&faces[1])};
    return periodic[0] == periodic[1] ||
           diag_refuse(language->diag, faces[periodic[1]].value.place,
                       "periodic holds for a whole axis, but only one face of %c has it",
                       'x' + axis);
}

bool boundary_read(Boundary *out, Language *language, const Section *section, int axes,
                   const Boundary *grid) {
    *out = grid ? *grid : (Boundary){0};
    /* Validate every key, even one that more specific keys supersede. */
    for (size_t i = 0; i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        BoundaryFace face = {0};
        if (!boundary_is_key(entry->key)) continue;
        if (!read_face(&face, language, section, entry)) return false;
        if (grid && is_periodic(&face))
            return diag_refuse(language->diag, entry->place,
                               "periodic holds for all fields, so it belongs in [grid]");
        if (strcmp(entry->key, "boundary.solid") == 0) out->solid = face;
    }
    if (grid && !boundary_check_periodic(grid, section, axes, language->diag)) return false;
    for (int axis = 0; axis < axes; axis++)
        if (!is_periodic(&out->faces[axis][0]) &&
            !read_axis(out->faces[axis], language, section, axis))
            return false;
    return true;
}
