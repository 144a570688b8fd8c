/* earth.c: parses `lonlat` and `crs`, and measures the grid on a lattice of points. */
#include "solvers/grid/earth.h"

#include "io/geo/tangent.h"

#include <math.h>

enum { INTERVALS = 32 }; /* of the lattice, along each axis */

static bool read_lonlat(Grid *grid, Language *language, const Section *section) {
    Formula list;
    if (!formula_read_list(&list, language, section, "lonlat")) return false;
    for (int i = 0; list.syntax->count == 2 && i < 2; i++) {
        Formula item = formula_item(&list, i);
        if (!formula_number(&item, language, &grid->lonlat[i])) return false;
    }
    if (list.syntax->count != 2 || fabs(grid->lonlat[0]) > 360 || fabs(grid->lonlat[1]) >= 90)
        return diag_refuse(language->diag, list.place,
                           "lonlat is a longitude, then a latitude between -90 and 90");
    return projection_local(&grid->projection, grid->lonlat, language->diag);
}

static bool read_crs(Grid *grid, const IniEntry *crs, Diag *diag) {
    Diag cause;
    if (!projection_open(&grid->projection, crs->value, &cause)) {
        diag_refuse(diag, crs->place, "%s", cause.message);
        diag->kind = cause.kind;
        return false;
    }
    const CrsDescription *system = projection_describe(grid->projection);
    if (system->unit == 0)
        return diag_refuse(diag, crs->place,
                           "crs must be in metres, but `%.80s` is in degrees; give a projection, "
                           "such as the UTM zone, or `lonlat` instead. Maps may be in degrees "
                           "with either",
                           crs->value);
    return system->unit == 1 ||
           diag_refuse(diag, crs->place,
                       "crs must be in metres, but the unit of `%.80s` is %.6g m; give its "
                       "version in metres, or the UTM zone. Maps may be in other units",
                       crs->value, system->unit);
}

void earth_to_lonlat(const Grid *grid, Projection *projection, size_t count, double *x, double *y) {
    projection_to_lonlat(projection, count, x, y);
    for (size_t i = 0; !projection_is_local(projection) && i < count; i++)
        x[i] -= 360 * round((x[i] - grid->extent.central_lon) / 360);
}

void earth_from_lonlat(const Grid *grid, size_t count, double *x, double *y) {
    projection_from_lonlat(grid->projection, count, x, y);
    if (!projection_is_local(grid->projection)) return;
    double turn = 360 * projection_metres_per_degree(grid->projection, 0),
           centre = grid->origin[0] + grid->size[0] / 2;
    for (size_t i = 0; i < count; i++) x[i] -= turn * round((x[i] - centre) / turn);
}

/* Measuring the grid */

/* The lattice reaches to `inset` cells from the faces. */
static double lattice_coordinate(const Grid *grid, int axis, int index, double inset) {
    if (axis >= grid->axes) return 0;
    return grid_coordinate(grid, axis, inset + (grid->cells[axis] - 2 * inset) * index / INTERVALS);
}

static double find_size_error(const Grid *grid) {
    double largest = 0;
    for (int i = 0; i <= INTERVALS; i++)
        for (int j = 0; j <= INTERVALS; j++) {
            Tangent tangent = tangent_at(grid->projection, lattice_coordinate(grid, 0, i, 0.5),
                                         lattice_coordinate(grid, 1, j, 0.5));
            double error = tangent_length_error(&tangent);
            largest = isnan(error) ? INFINITY : fmax(largest, error);
        }
    return largest;
}

static void find_local_extent(Grid *grid) {
    GridExtent *extent = &grid->extent;
    for (int axis = 0; axis < 2; axis++) {
        double degree = projection_metres_per_degree(grid->projection, axis);
        extent->low[axis] = grid->lonlat[axis] + lattice_coordinate(grid, axis, 0, 0) / degree;
        extent->high[axis] =
            grid->lonlat[axis] + lattice_coordinate(grid, axis, INTERVALS, 0) / degree;
    }
    extent->central_lon = (extent->low[0] + extent->high[0]) / 2;
}

static void include(GridExtent *extent, double lon, double lat) {
    extent->low[0] = fmin(extent->low[0], lon), extent->high[0] = fmax(extent->high[0], lon);
    extent->low[1] = fmin(extent->low[1], lat), extent->high[1] = fmax(extent->high[1], lat);
}

static void include_pole(Grid *grid, double lat) {
    double at[2] = {0, lat};
    projection_from_lonlat(grid->projection, 1, &at[0], &at[1]);
    for (int axis = 0; axis < 2; axis++)
        if (!(at[axis] >= grid->origin[axis] && at[axis] <= grid->origin[axis] + grid->size[axis]))
            return;
    grid->extent.central_lon = 0;
    include(&grid->extent, -180, lat);
    include(&grid->extent, 180, lat);
}

static bool find_projected_extent(Grid *grid, const IniEntry *crs, Diag *diag) {
    double centre[2] = {grid->origin[0] + grid->size[0] / 2, grid->origin[1] + grid->size[1] / 2},
           lon = centre[0], lat = centre[1];
    projection_to_lonlat(grid->projection, 1, &lon, &lat);
    if (isnan(lon))
        return diag_refuse(diag, crs->place,
                           "in this crs, the grid's centre at x = %.10g, y = %.10g is not on the "
                           "Earth; `origin` is in the projection's metres",
                           centre[0], centre[1]);
    Tangent tangent = tangent_at(grid->projection, centre[0], centre[1]);
    if (tangent_area(&tangent) < 0)
        return diag_refuse(
            diag, crs->place,
            "the axes of `%.80s` mirror the map; give its version with an easting and a northing",
            crs->value);
    grid->extent = (GridExtent){{INFINITY, lat}, {-INFINITY, lat}, .central_lon = lon};
    include_pole(grid, 90);
    include_pole(grid, -90);
    for (int i = 0; i <= INTERVALS; i++)
        for (int j = 0; j <= INTERVALS; j++) {
            lon = lattice_coordinate(grid, 0, i, 0), lat = lattice_coordinate(grid, 1, j, 0);
            earth_to_lonlat(grid, grid->projection, 1, &lon, &lat);
            include(&grid->extent, lon, lat);
        }
    return true;
}

bool earth_read(Grid *grid, Language *language, const Section *section) {
    const IniEntry *lonlat = section_find(section, "lonlat"), *crs = section_find(section, "crs");
    Diag *diag = language->diag;
    if (!lonlat && !crs) return true;
    if (lonlat && crs)
        return diag_refuse(diag, lonlat->place,
                           "give lonlat or crs, not both; with crs, `origin` places the grid, in "
                           "the projection's metres");
    if (crs ? !read_crs(grid, crs, diag) || !find_projected_extent(grid, crs, diag)
            : !read_lonlat(grid, language, section))
        return false;
    if (lonlat) find_local_extent(grid);
    grid->extent.place = crs ? crs->place : lonlat->place;
    grid->extent.size_error = find_size_error(grid);
    return true;
}
