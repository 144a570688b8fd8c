/* geotiff.c: chooses a variable, its frames and its layers, and makes a GeoTIFF's bands of them. */
#include "io/geo/encoders.h"
#include "io/geo/module.h"
#include "io/geo/projection.h"
#include "io/text/format.h"
#include "io/text/numeral.h"
#include "io/text/word.h"
#include "viz/export/grid_variable.h"

#include <math.h>

typedef struct {
    Export *export;
    const GridVariable *source;
    Slices frames, layers;
    const double *times;
    const int8_t *solids; /* or NULL */
    void *cells;          /* of one frame */
    double *pixels;
    bool has_data; /* some pixel so far is not nodata */
    char description[512], time[48], date[64], z[48];
} Bands;

/* The value of a key of the output's scenario, or NULL. */
static const char *scenario_value(Export *export, const char *kind, const char *key) {
    const IniSection *section = ini_find_section(playback_scenario(export->playback), kind, NULL);
    for (size_t i = 0; section && i < section->entries.count; i++)
        if (word_is_among(span_of(section->entries.at[i].key), key))
            return section->entries.at[i].value;
    return NULL;
}

/* The variable */

static bool is_map(const GridVariable *variable) {
    return variable && variable->has_axis[0] && variable->has_axis[1];
}

static bool refuse_variable(Export *export, GridVariables variables, const GridVariable *found) {
    const char *name = export->options.field;
    Diag *diag = &export->diag;
    Place place = {export->catalogue->path, 0};
    if (export->catalogue->axes < 2)
        return diag_refuse(diag, place, "a GeoTIFF needs x and y, and this grid has only x");
    if (found) diag_refuse(diag, place, "a GeoTIFF needs x and y, and %s lacks one", name);
    else if (name) diag_refuse(diag, place, "it has no field '%s'", name);
    else diag_refuse(diag, place, "it has no field over x and y");
    for (size_t i = 0, listed = 0; i < variables.count; i++)
        if (is_map(&variables.at[i]))
            diag_append(diag, "%s%s", listed++ ? ", " : "; --field takes ",
                        variables.at[i].variable->name);
    return false;
}

static bool choose_variable(Bands *bands) {
    Export *export = bands->export;
    const char *given = export->options.field,
               *name = given ? given : scenario_value(export, "view", "field");
    GridVariables variables;
    if (!grid_variables_list(&variables, export)) return false;
    const GridVariable *found = name ? grid_variables_find(variables, span_of(name)) : NULL;
    for (size_t i = 0; !given && !is_map(found) && i < variables.count; i++)
        found = &variables.at[i];
    bands->source = found;
    return is_map(found) || refuse_variable(export, variables, given ? found : NULL);
}

/* Layers */

/* As for a picture's slice, a height on a face belongs to the layer above. -1 outside the grid. */
static int layer_at(const Catalogue *catalogue, double z) {
    double position = catalogue_position(catalogue, 2, z);
    if (fabs(position - round(position)) < 1e-6) position = round(position);
    if (!(position >= 0 && position <= catalogue->cells[2])) return -1;
    return (int)fmin(position, catalogue->cells[2] - 1);
}

static bool choose_view_layer(Bands *bands) {
    Export *export = bands->export;
    ViewSettings view;
    if (!scenario_value(export, "view", "slice")) return true;
    if (!playback_read_view(export->playback, &view, &export->diag)) return false;
    if (view.mode == VIEW_SLICE && view.axis == 2) bands->layers.first = (size_t)view.layer;
    return true;
}

static bool choose_layers(Bands *bands) {
    Export *export = bands->export;
    const Catalogue *catalogue = export->catalogue;
    const char *text = export->options.level;
    Place place = {"--level", 0};
    double z = 0;
    bands->layers = (Slices){0, 1};
    if (!bands->source->has_axis[2])
        return !text || diag_refuse(&export->diag, place, "%s has no z, and so no levels",
                                    bands->source->variable->name);
    if (!text) return choose_view_layer(bands);
    if (strcasecmp(text, "all") == 0) bands->layers.count = (size_t)catalogue->cells[2];
    else if (!strchr(text, ',') && numeral_parse(span_of(text), NUMERAL_POINT, &z) &&
             layer_at(catalogue, z) >= 0)
        bands->layers.first = (size_t)layer_at(catalogue, z);
    else
        return diag_refuse(&export->diag, place, "write a z from %g to %g, or all; not '%s'",
                           catalogue->origin[2],
                           catalogue_coordinate(catalogue, 2, catalogue->cells[2]), text);
    return true;
}

/* NaN for a deposit, and in 2D. */
static double height_of(const Bands *bands, size_t layer) {
    const Catalogue *catalogue = bands->export->catalogue;
    if (catalogue->axes < 3 || bands->source->is_deposit) return NAN;
    return bands->source->has_axis[2] ? catalogue_coordinate(catalogue, 2, (double)layer + 0.5)
                                      : bands->source->at[2];
}

/* Bands */

/* The layer of solids that hides a layer of values, or NULL. Deposits lie on top of solids. */
static const int8_t *solids_at(const Bands *bands, size_t layer) {
    const Catalogue *catalogue = bands->export->catalogue;
    int index = catalogue->axes < 3 ? 0 : layer_at(catalogue, height_of(bands, layer));
    if (!bands->solids || index < 0) return NULL;
    return bands->solids + (size_t)index * catalogue->cells[0] * catalogue->cells[1];
}

static void fill_pixels(Bands *bands, size_t layer) {
    const Catalogue *catalogue = bands->export->catalogue;
    size_t width = (size_t)catalogue->cells[0], height = (size_t)catalogue->cells[1];
    const int8_t *solids = solids_at(bands, layer);
    double *pixel = bands->pixels;
    for (size_t row = height; row-- > 0;)
        for (size_t cell = row * width; cell < (row + 1) * width; cell++, pixel++) {
            *pixel = solids && solids[cell]
                         ? NAN
                         : export_number(bands->source->variable->type, bands->cells,
                                         layer * width * height + cell);
            bands->has_data |= !isnan(*pixel);
        }
}

static void describe_band(Bands *bands, double time, double z, GeotiffBand *out) {
    const char *name = bands->source->variable->name, **item = out->metadata;
    snprintf(bands->time, sizeof bands->time, "time=%.12g", time);
    snprintf(bands->z, sizeof bands->z, "z=%.12g", z);
    *item++ = bands->time;
    if (!isnan(z)) *item++ = bands->z;
    if (bands->export->catalogue->has_start) {
        char date[48];
        export_format_date(bands->export, time, 0, date);
        snprintf(bands->date, sizeof bands->date, "date=%s", date);
        *item = bands->date;
    }
    bool by_time = bands->frames.count > 1, by_z = bands->layers.count > 1;
    snprintf(bands->description, sizeof bands->description, "%s%s%s%s%s", name, by_time ? " " : "",
             by_time ? bands->time : "", by_z ? " " : "", by_z ? bands->z : "");
    out->description = bands->description;
}

static bool get_band(void *user, int band, GeotiffBand *out) {
    Bands *bands = user;
    Export *export = bands->export;
    size_t frame = (size_t)band / bands->layers.count,
           layer = bands->layers.first + (size_t)band % bands->layers.count;
    if (layer == bands->layers.first &&
        !dataset_reader_read(export->reader, bands->source->variable, bands->frames.first + frame,
                             1, bands->cells, &export->diag))
        return false;
    fill_pixels(bands, layer);
    out->pixels = bands->pixels;
    describe_band(bands, bands->times[frame], height_of(bands, layer), out);
    return true;
}

static bool prepare_bands(Bands *bands) {
    Export *export = bands->export;
    const Catalogue *catalogue = export->catalogue;
    if (!choose_variable(bands) || !export_choose_frames(export, "-1", &bands->frames) ||
        !choose_layers(bands))
        return false;
    if (bands->frames.count * bands->layers.count > GEOTIFF_MAX_BANDS)
        return diag_refuse(&export->diag, (Place){export->path, 0},
                           "a GeoTIFF holds %d bands, not %zu; choose one --frame or one --level",
                           GEOTIFF_MAX_BANDS, bands->frames.count * bands->layers.count);
    return (bands->times = export_read_times(export, bands->frames)) &&
           grid_variables_read_solids(export, &bands->solids) &&
           (bands->cells = pool_allocate(&export->pool, bands->source->cell_count,
                                         dataset_item_bytes(bands->source->variable->type))) &&
           (bands->pixels = POOL_NEW(&export->pool, double,
                                     (size_t)catalogue->cells[0] * (size_t)catalogue->cells[1]));
}

/* The file */

/* Older outputs have `lonlat` only in their scenario. */
static bool recover_wkt(Export *export, const char **out) {
    const char *text = scenario_value(export, "grid", "lonlat");
    if (!text) return true;
    const char *comma = strchrnul(text, ',');
    double lonlat[2];
    if (!*comma || !numeral_parse(span_trim((Span){text, comma}), NUMERAL_POINT, &lonlat[0]) ||
        !numeral_parse(span_trim(span_of(comma + 1)), NUMERAL_POINT, &lonlat[1])) {
        export->warning = "the output has no variable crs, and its lonlat is a formula, so the "
                          "GeoTIFF has the grid's metres and no projection";
        return true;
    }
    Projection *projection = NULL;
    if (!projection_local(&projection, lonlat, &export->diag)) return false;
    *out = pool_format(&export->pool, "%s", projection_describe(projection)->wkt);
    projection_close(projection);
    return *out != NULL;
}

static bool find_wkt(Export *export, const char **out) {
    const DatasetVariable *variable;
    for (size_t i = 0; (variable = dataset_reader_variable(export->reader, i)); i++)
        if ((*out = dataset_reader_text(export->reader, variable, "crs_wkt"))) return true;
    return recover_wkt(export, out);
}

static bool summarise(const Bands *bands) {
    Export *export = bands->export;
    Pool *pool = &export->pool;
    double z = height_of(bands, bands->layers.first);
    const char *when = bands->frames.count > 1
                           ? pool_format(pool, "%zu frames", bands->frames.count)
                           : pool_format(pool, "frame %zu", bands->frames.first);
    const char *where = bands->layers.count > 1
                            ? pool_format(pool, " in %zu layers", bands->layers.count)
                        : isnan(z) ? ""
                                   : pool_format(pool, " at z = %g", z);
    if (!bands->has_data)
        export->warning = "every pixel is nodata: it lies in a solid, or has no value yet";
    return when && where &&
           (export->summary =
                pool_format(pool, "%s of %s%s", when, bands->source->variable->name, where));
}

bool export_geotiff(Export *export, int descriptor) {
    const Catalogue *catalogue = export->catalogue;
    Bands bands = {.export = export};
    if (!prepare_bands(&bands)) return false;
    Geotiff tiff = {.width = catalogue->cells[0],
                    .height = catalogue->cells[1],
                    .band_count = (int)(bands.frames.count * bands.layers.count),
                    .is_double = bands.source->variable->type == DATASET_DOUBLE,
                    .transform = {catalogue->origin[0], catalogue->spacing[0], 0,
                                  catalogue_coordinate(catalogue, 1, catalogue->cells[1]), 0,
                                  -catalogue->spacing[1]},
                    .units = dataset_reader_text(export->reader, bands.source->variable, "units"),
                    .get_band = get_band,
                    .user = &bands};
    const GeotiffFunctions *gdal =
        geo_module_table("waft_geo_geotiff", "writing a GeoTIFF", &export->diag);
    bool has_crs = false;
    if (!gdal || !find_wkt(export, &tiff.wkt) ||
        !gdal->write(&tiff, descriptor, export->path, &has_crs, &export->diag))
        return false;
    if (tiff.wkt && !has_crs)
        export->warning =
            "a GeoTIFF cannot state the grid's projection, so it has only the "
            "coordinates; assign the projection in your GIS, or open the output there";
    return summarise(&bands);
}
