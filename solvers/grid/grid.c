/* grid.c: parses [grid]. */
#include "solvers/grid/grid.h"

/* Index arithmetic along an axis must hold twice MAX_CELLS_ALONG, and a fault's item index must
   hold MAX_CELLS. */
static const double MAX_CELLS_ALONG = 1 << 29, MAX_CELLS = 0x1p37;

static const Key KEYS[] = {
    {"cells", .required = true, .help = "how many along x; x, y; or x, y, z"},
    {"size", .help = "the length of each axis; by default, one unit a cell"},
    {"origin", "0", .help = "the low corner"},
    {"solid", .help = "true in cells that neither fields nor agents enter"},
    {"lonlat", .help = "the longitude and latitude of x = y = 0; x and y are then metres"},
    {"crs", .help = "or the map projection whose coordinates x and y are, such as EPSG:32632"},
    BOUNDARY_KEYS(BOUNDARY_WORDS),
};
const SectionKind GRID_SECTION = {"grid", SECTION_SINGLE, KEYS, COUNT_OF(KEYS)};

bool grid_check_list(const Grid *grid, const Formula *list, Diag *diag) {
    return list->syntax->count == grid->axes ||
           diag_refuse(diag, list->place,
                       "%s needs %d number%s, one for each axis of the grid, not %d", list->key,
                       grid->axes, grid->axes == 1 ? "" : "s", list->syntax->count);
}

/* A single number applies to all axes. */
static bool read_list(const Grid *grid, Language *language, const Formula *list, double *numbers) {
    bool single = list->syntax->count == 1,
         ok = single || grid_check_list(grid, list, language->diag);
    for (int axis = 0; ok && axis < grid->axes; axis++) {
        Formula item = formula_item(list, single ? 0 : axis);
        ok = formula_number(&item, language, &numbers[axis]);
    }
    return ok;
}

static bool read_cells(Grid *grid, Language *language, const Section *section) {
    Formula cells;
    if (!formula_read_list(&cells, language, section, "cells")) return false;
    grid->place = cells.place;
    grid->axes = cells.syntax->count;
    if (grid->axes > 3)
        return diag_refuse(language->diag, cells.place, "cells takes one, two or three counts");
    double total = 1;
    for (int axis = 0; axis < grid->axes; axis++) {
        Formula item = formula_item(&cells, axis);
        int64_t count = 0;
        if (!formula_integer(&item, language, 1, MAX_CELLS_ALONG, &count)) return false;
        total *= grid->size[axis] = grid->cells[axis] = (int)count;
    }
    return total <= MAX_CELLS ||
           diag_refuse(language->diag, cells.place, "%.3g cells will not fit in any memory", total);
}

bool grid_read(Grid *out, Language *language, const Section *section) {
    Grid grid = {.cells = {1, 1, 1}, .size = {1, 1, 1}, .volume = 1, .section = *section};
    Formula size, origin;
    if (!read_cells(&grid, language, section) ||
        !section_check_axes(section, grid.axes, language->diag) ||
        !formula_read_list(&size, language, section, "size") ||
        !formula_read_list(&origin, language, section, "origin") ||
        (size.given && !read_list(&grid, language, &size, grid.size)) ||
        !read_list(&grid, language, &origin, grid.origin) ||

        !boundary_read(&grid.boundary, language, section, grid.axes, NULL))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        if (grid.size[axis] <= 0)
            return diag_refuse(language->diag, size.place, "size must be more than 0, not %g",
                               grid.size[axis]);
        grid.volume *= grid.spacing[axis] = grid.size[axis] / grid.cells[axis];
    }
    *out = grid;
    return true;
}

void grid_free(Grid *grid) { projection_close(grid->projection); }

Shape grid_shape(const Grid *grid) {
    Shape shape = {0};
    for (int axis = 0; axis < 3; axis++) {
        shape.cells[axis] = shape.global_cells[axis] = grid->cells[axis];
        shape.periodic[axis] = grid_is_periodic(grid, axis);
    }
    return shape;
}
