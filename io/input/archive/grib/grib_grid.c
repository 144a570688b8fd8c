/* grib_grid.c: reads the grid definition sections of both editions. GDAL is not used, since it
   spaces Gaussian latitudes evenly, and misplaces grids that are stored from the east. */
#include "io/input/archive/grib/grib_grid.h"

#include "io/input/archive/coordinates.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { GRID_VECTORS = 0x08, OBLATE_EARTH = 0x40, SOUTH_POLE = 0x80, MAX_PARALLELS = 8000 };
enum { MAX_POINTS = 1 << 29 };

typedef enum { REGULAR, GAUSSIAN, ROTATED, MERCATOR, STEREOGRAPHIC, LAMBERT, AZIMUTHAL } GridType;

/* The octets at which a grid's definition has these; 0 where it has none. */
typedef struct {
    int edition, number;
    GridType type;
    int first, last; /* a latitude, which the longitude follows */
    int flags, scan;
    int steps;            /* along x, which that along y follows */
    int meridian, centre; /* the central meridian, and the flag of the pole */
    int parallel, second; /* where the scale is true; or the pole, or the number of parallels */
} GridTemplate;

static const GridTemplate TEMPLATES[] = {
    {1, 0, REGULAR, 11, 18, 17, 28, 0, 0, 0, 0, 0},
    {1, 4, GAUSSIAN, 11, 18, 17, 28, 0, 0, 0, 26, 0},
    {1, 10, ROTATED, 11, 18, 17, 28, 0, 36, 0, 33, 39},
    {1, 1, MERCATOR, 11, 18, 17, 28, 29, 0, 0, 24, 0},
    {1, 5, STEREOGRAPHIC, 11, 0, 17, 28, 21, 18, 27, 0, 0},
    {1, 3, LAMBERT, 11, 0, 17, 28, 21, 18, 27, 29, 32},
    {2, 0, REGULAR, 47, 56, 55, 72, 0, 0, 0, 0, 0},
    {2, 40, GAUSSIAN, 47, 56, 55, 72, 0, 0, 0, 68, 0},
    {2, 1, ROTATED, 47, 56, 55, 72, 0, 77, 0, 73, 81},
    {2, 10, MERCATOR, 39, 52, 47, 60, 65, 0, 0, 48, 61},
    {2, 20, STEREOGRAPHIC, 39, 0, 47, 65, 56, 52, 64, 48, 0},
    {2, 30, LAMBERT, 39, 0, 47, 65, 56, 52, 64, 66, 70},
    {2, 140, AZIMUTHAL, 39, 0, 55, 64, 56, 51, 0, 47, 0},
};

typedef struct {
    GribOctets octets;
    const GridTemplate *form;
    int size;                         /* the octets of an angle or a step */
    double basic_angle, subdivisions; /* an angle counts the second in the first */
    GribGrid grid;
} Definition;

static double angle_at(const Definition *definition, int octet) {
    return grib_signed(&definition->octets, octet, definition->size) * definition->basic_angle /
           definition->subdivisions;
}

static double longitude_of(const Definition *definition, int point) {
    return angle_at(definition, point + definition->size);
}

/* From the first longitude to the last, in the direction in which they are stored. */
static double longitude_span(const Definition *definition) {
    const GridTemplate *form = definition->form;
    double span = longitude_of(definition, form->last) - longitude_of(definition, form->first);
    if (definition->grid.scan & SCAN_WESTWARD) return span >= 0 ? span - 360 : span;
    return span <= 0 ? span + 360 : span;
}

static double step_across(double span, size_t points) {
    return points > 1 ? span / (double)(points - 1) : 0;
}

/* Longitudes and latitudes */

/* The nth zero from the north of the Legendre polynomial of this degree, by Newton's method. */
static double gaussian_latitude(int degree, int nth) {
    double x = cos(M_PI * (nth + 0.75) / (degree + 0.5));
    for (int iteration = 0; iteration < 5; iteration++) {
        double value = x, previous = 1;
        for (int k = 2; k <= degree; k++) {
            double next = ((2 * k - 1) * x * value - (k - 1) * previous) / k;
            previous = value;
            value = next;
        }
        x -= value * (x * x - 1) / (degree * (x * value - previous));
    }
    return asin(x) * 180 / M_PI;
}

static bool add_gaussian(const Definition *definition, Archive *archive, Diag *diag) {
    const GridTemplate *form = definition->form;
    uint64_t parallels =
        grib_unsigned(&definition->octets, form->parallel, form->edition == 1 ? 2 : 4);
    double degree = 2 * (double)parallels, step = definition->grid.scan & SCAN_NORTHWARD ? -1 : 1;
    double first = round((90 - angle_at(definition, form->first)) / 180 * (degree + 0.5) - 0.75);
    double last = first + step * (double)(definition->grid.height - 1);
    if (parallels > MAX_PARALLELS || fmin(first, last) < 0 || fmax(first, last) >= degree)
        return diag_refuse(diag, NOWHERE, "its rows are not those of its Gaussian grid");
    double *latitudes = calloc(definition->grid.height, sizeof *latitudes);
    for (size_t j = 0; latitudes && j < definition->grid.height; j++)
        latitudes[j] = gaussian_latitude((int)degree, (int)(first + step * (double)j));
    bool ok = latitudes && coordinates_add(archive, LATITUDE, definition->grid.height, latitudes);
    free(latitudes);
    return ok || diag_no_memory(diag);
}

static bool add_rotated_pole(const Definition *definition, Archive *archive, Diag *diag) {
    const GridTemplate *form = definition->form;
    if (grib_unsigned(&definition->octets, form->second, 4) << 33 != 0)
        return diag_refuse(diag, NOWHERE, "its grid is also turned about its rotated pole; %s",
                           "regrid it, as with `cdo remapbil`");
    if (!coordinates_add_mapping(archive, "grid_mapping_name", "rotated_latitude_longitude"))
        return diag_no_memory(diag);
    /* GRIB gives the south pole, and CF the north pole. */
    ArchiveArray *mapping = &archive->arrays.at[archive->arrays.count - 1];
    ArchiveAttribute latitude = {.count = 1, {-angle_at(definition, form->parallel)}, true};
    ArchiveAttribute longitude = {
        .count = 1, {remainder(angle_at(definition, form->meridian) + 180, 360)}, true};
    return (archive_add_numbers(mapping, "grid_north_pole_latitude", latitude) &&
            archive_add_numbers(mapping, "grid_north_pole_longitude", longitude)) ||
           diag_no_memory(diag);
}

/* The steps that a file states are rounded, so those between its first and last points are used. */
static bool add_angular(const Definition *definition, Archive *archive, Diag *diag) {
    const GridTemplate *form = definition->form;
    const GribGrid *grid = &definition->grid;
    Coordinate x = LONGITUDE, y = LATITUDE;
    double lon = longitude_of(definition, form->first), lat = angle_at(definition, form->first);
    double height = angle_at(definition, form->last) - lat;
    if (grid->height > 1 && (height > 0) != ((grid->scan & SCAN_NORTHWARD) != 0))
        return diag_refuse(diag, NOWHERE,
                           "its first and last latitudes contradict its order of rows");
    if (form->type == ROTATED) {
        if (!add_rotated_pole(definition, archive, diag)) return false;
        x = (Coordinate){"x", "X", "grid_longitude", "degrees", NULL};
        y = (Coordinate){"y", "Y", "grid_latitude", "degrees", NULL};
        if (lon >= 180) lon -= 360;
    }
    if (!coordinates_add_even(archive, x, grid->width, lon,
                              step_across(longitude_span(definition), grid->width)))
        return diag_no_memory(diag);
    if (form->type == GAUSSIAN) return add_gaussian(definition, archive, diag);
    return coordinates_add_even(archive, y, grid->height, lat, step_across(height, grid->height)) ||
           diag_no_memory(diag);
}

/* Projections */

/* Its semi-axes, by table 3.2. */
static void read_earth(const Definition *definition, double axes[2]) {
    static const double AXES[][2] = {
        {6367470, 6367470},        [2] = {6378160, 6356775}, [4] = {6378137, 6356752.31414},
        {6378137, 6356752.314245}, {6371229, 6371229},       [8] = {6371200, 6371200},
        {6377563.396, 6356256.909}};
    const GribOctets *octets = &definition->octets;
    size_t shape = octets->at[14];
    if (definition->form->edition == 1) shape = octets->at[16] & OBLATE_EARTH ? 2 : 0;
    for (int i = 0; i < 2; i++) {
        axes[i] = shape < COUNT_OF(AXES) ? AXES[shape][i] : 0;
        if (shape == 1) axes[i] = grib_scaled(octets, 16);
        if (shape == 3 || shape == 7) axes[i] = grib_scaled(octets, 21 + 5 * i);
        /* Shape 3 is in km, and some producers give the others so too. */
        if (axes[i] < 1e4) axes[i] *= 1000;
    }
}

static void print_projection(char out[256], const Definition *definition) {
    const GridTemplate *form = definition->form;
    double pole = form->centre && (definition->octets.at[form->centre - 1] & SOUTH_POLE) ? -1 : 1;
    double parallel = form->parallel ? angle_at(definition, form->parallel) : 60, axes[2];
    double meridian = form->meridian
                          ? angle_at(definition, form->meridian)
                          : longitude_of(definition, form->first) + longitude_span(definition) / 2;
    read_earth(definition, axes);
    int length = snprintf(out, 128, "+a=%.15g +b=%.15g +lon_0=%.15g", axes[0], axes[1],
                          remainder(meridian, 360));
    out += length;
    if (form->type == MERCATOR) snprintf(out, 128, " +proj=merc +lat_ts=%.15g", parallel);
    else if (form->type == AZIMUTHAL) snprintf(out, 128, " +proj=laea +lat_0=%.15g", parallel);
    else if (form->type == STEREOGRAPHIC)
        snprintf(out, 128, " +proj=stere +lat_0=%g +lat_ts=%.15g", 90 * pole,
                 fabs(parallel) * pole);
    else
        snprintf(out, 128, " +proj=lcc +lat_0=%.15g +lat_1=%.15g +lat_2=%.15g", parallel, parallel,
                 angle_at(definition, form->second));
}

static bool add_projected(const Definition *definition, Archive *archive, Diag *diag) {
    static const Coordinate X = {"x", "X", "projection_x_coordinate", "m", NULL};
    static const Coordinate Y = {"y", "Y", "projection_y_coordinate", "m", NULL};
    const GridTemplate *form = definition->form;
    const GribGrid *grid = &definition->grid;
    char text[256];
    print_projection(text, definition);
    Projection *projection = NULL;
    if (!projection_open(&projection, text, diag)) return false;
    double x = longitude_of(definition, form->first), y = angle_at(definition, form->first),
           steps[2];
    projection_from_lonlat(projection, 1, &x, &y);
    for (int i = 0; i < 2; i++)
        steps[i] = fabs(grib_signed(&definition->octets, form->steps + i * definition->size,
                                    definition->size)) /
                   (form->edition == 1 ? 1 : 1000);
    bool ok = coordinates_add_mapping(archive, "crs_wkt", projection_describe(projection)->wkt) &&
              coordinates_add_even(archive, X, grid->width, x,
                                   grid->scan & SCAN_WESTWARD ? -steps[0] : steps[0]) &&
              coordinates_add_even(archive, Y, grid->height, y,
                                   grid->scan & SCAN_NORTHWARD ? steps[1] : -steps[1]);
    projection_close(projection);
    return ok || diag_no_memory(diag);
}

/* The definition */

static bool refuse_grid(const char *what, Diag *diag) {
    return diag_refuse(diag, NOWHERE,
                       "its fields are %s; put them on a regular grid, as with `cdo remapbil`, or "
                       "ask their source for one",
                       what);
}

static bool find_template(Definition *definition, const GribField *field, Diag *diag) {
    int edition = field->kind.edition;
    int number = (int)grib_unsigned(&definition->octets, edition == 1 ? 6 : 13, edition);
    if (field->grid.size == 0) return refuse_grid("on a grid that only a number names", diag);
    for (size_t i = 0; i < COUNT_OF(TEMPLATES); i++)
        if (TEMPLATES[i].edition == edition && TEMPLATES[i].number == number)
            return (definition->form = &TEMPLATES[i]) != NULL;
    if (number == 50) return refuse_grid("spherical harmonics", diag);
    if (number == 101) return refuse_grid("on an unstructured grid", diag);
    char what[64];
    snprintf(what, sizeof what, "on a grid of type %d, which waft cannot place", number);
    return refuse_grid(what, diag);
}

static void read_angle_unit(Definition *definition) {
    bool is_first = definition->form->edition == 1;
    uint64_t basic = grib_unsigned(&definition->octets, 39, 4),
             parts = grib_unsigned(&definition->octets, 43, 4);
    bool has_own = !is_first && definition->form->type <= ROTATED && basic && parts &&
                   basic != UINT32_MAX && parts != UINT32_MAX;
    definition->size = is_first ? 3 : 4;
    definition->basic_angle = has_own ? (double)basic : 1;
    definition->subdivisions = has_own ? (double)parts : is_first ? 1e3 : 1e6;
}

static bool read_size(Definition *definition, Diag *diag) {
    const GridTemplate *form = definition->form;
    const GribOctets *octets = &definition->octets;
    GribGrid *grid = &definition->grid;
    bool is_first = form->edition == 1;
    grid->width = grib_unsigned(octets, is_first ? 7 : 31, is_first ? 2 : 4);
    grid->height = grib_unsigned(octets, is_first ? 9 : 35, is_first ? 2 : 4);
    grid->scan = octets->at[form->scan - 1] & (is_first ? 0xe0 : 0xff);
    grid->has_grid_vectors = form->type >= ROTATED && (octets->at[form->flags - 1] & GRID_VECTORS);
    size_t missing = is_first ? UINT16_MAX : UINT32_MAX;
    if (grid->width == missing || grid->height == missing)
        return refuse_grid("on a reduced grid, whose rows differ in length", diag);
    if ((grid->scan & 0x0f) ||
        (form->type == MERCATOR && form->second && grib_unsigned(octets, form->second, 4)))
        return refuse_grid("on a grid whose rows are offset or turned", diag);
    size_t points = grid->width * grid->height;
    return (points > 0 && points <= MAX_POINTS &&
            (is_first || points == grib_unsigned(octets, 7, 4))) ||
           diag_refuse(diag, NOWHERE,
                       "the file is damaged: its grid is said to have %zu x %zu points",
                       grid->width, grid->height);
}

bool grib_grid_add(GribGrid *out, Archive *archive, const GribField *field, Diag *diag) {
    Definition definition = {0};
    if (!grib_read_octets(&definition.octets, archive->descriptor, field->grid, diag) ||
        !find_template(&definition, field, diag) || !read_size(&definition, diag))
        return false;
    read_angle_unit(&definition);
    *out = definition.grid;
    return definition.form->type <= ROTATED ? add_angular(&definition, archive, diag)
                                            : add_projected(&definition, archive, diag);
}
