/* geojson.c: parses one feature at a time, so that no tree of the whole file is held. GDAL is not
   used, since it fetches a projection that a file links to, and takes an unknown one for WGS 84. */
#include "io/input/archive/polygons/geojson.h"

#include "io/input/archive/archive_formats.h"
#include "io/text/word.h"

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const char *text; /* the whole file */
    Span rest;
    const char *property;
    Shapes *shapes;
    Diag *diag;
} GeoJsonParser;

/* Skips a byte-order mark too, and the record separator of a sequence. */
static Span skip_blanks(Span text) {
    if (span_starts_with(text, "\xef\xbb\xbf")) text.begin += 3;
    while (!span_is_empty(text) && *text.begin && strchr(" \t\r\n\x1e", *text.begin)) text.begin++;
    return text;
}

bool geojson_begins(Span head) { return span_starts_with(skip_blanks(head), "{"); }

/* Geometries */

static bool refuse_geometry(const GeoJsonParser *parser) {
    return diag_refuse(parser->diag, NOWHERE, "the geometry of feature %zu is not valid GeoJSON",
                       parser->shapes->features.count);
}

static bool add_position(const GeoJsonParser *parser, const json_t *position) {
    const json_t *x = json_array_get(position, 0), *y = json_array_get(position, 1);
    if (!json_is_number(x) || !json_is_number(y)) return refuse_geometry(parser);
    return shapes_add_vertex(parser->shapes,
                             (Vertex){json_number_value(x), json_number_value(y)}) ||
           diag_no_memory(parser->diag);
}

/* `depth` counts the arrays round a position. */
static bool add_coordinates(const GeoJsonParser *parser, const json_t *array, int depth,
                            RingKind kind) {
    if (!json_is_array(array)) return refuse_geometry(parser);
    if (depth <= 1 && !shapes_add_ring(parser->shapes, kind)) return diag_no_memory(parser->diag);
    if (depth == 0) return json_array_size(array) == 0 || add_position(parser, array);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        RingKind inner = kind == RING_SHELL && depth == 2 && i > 0 ? RING_HOLE : kind;
        if (!(depth == 1 ? add_position(parser, item)
                         : add_coordinates(parser, item, depth - 1, inner)))
            return false;
    }
    return true;
}

static bool has_type(const json_t *object, const char *type) {
    const char *text = json_string_value(json_object_get(object, "type"));
    return text && word_equals(span_of(text), span_of(type));
}

static bool add_geometry(const GeoJsonParser *parser, const json_t *geometry) {
    static const struct {
        const char *type;
        int depth;
        RingKind kind;
    } TYPES[] = {{"Polygon", 2, RING_SHELL},      {"MultiPolygon", 3, RING_SHELL},
                 {"Point", 0, RING_NO_AREA},      {"MultiPoint", 1, RING_NO_AREA},
                 {"LineString", 1, RING_NO_AREA}, {"MultiLineString", 2, RING_NO_AREA}};
    if (json_is_null(geometry)) return true;
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (has_type(geometry, TYPES[i].type))
            return add_coordinates(parser, json_object_get(geometry, "coordinates"), TYPES[i].depth,
                                   TYPES[i].kind);
    const json_t *parts = json_object_get(geometry, "geometries");
    if (!json_is_array(parts)) return refuse_geometry(parser);
    for (size_t i = 0; i < json_array_size(parts); i++)
        if (!add_geometry(parser, json_array_get(parts, i))) return false;
    return true;
}

/* Features */

/* Finds the property, in another letter case if it must. False if out of memory. */
static bool find_property(const json_t **out, const GeoJsonParser *parser, json_t *properties) {
    const char *key = NULL;
    json_t *value = NULL;
    if (!parser->property || (*out = json_object_get(properties, parser->property))) return true;
    json_object_foreach(properties, key, value) {
        if (word_equals(span_of(key), span_of(parser->property))) *out = value;
        if (!parser->shapes->has_property && !shapes_note_property(parser->shapes, key))
            return false;
    }
    return true;
}

static bool add_feature(const GeoJsonParser *parser, const json_t *feature,
                        const json_t *geometry) {
    json_t *properties = json_object_get(feature, "properties");
    const json_t *value = NULL;
    if (!find_property(&value, parser, properties)) return diag_no_memory(parser->diag);
    parser->shapes->has_property |= value != NULL;
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    if (json_is_boolean(value)) number = json_is_true(value);
    const char *text = json_is_array(value)    ? "[...]"
                       : json_is_object(value) ? "{...}"
                                               : json_string_value(value);
    const char *name = json_string_value(json_object_get(properties, "name"));
    if (!name) name = json_string_value(json_object_get(feature, "id"));
    return (shapes_add_feature(parser->shapes, number, text, name) ||
            diag_no_memory(parser->diag)) &&
           add_geometry(parser, geometry);
}

/* The outermost objects */

static bool take(GeoJsonParser *parser, char expected) {
    parser->rest = skip_blanks(parser->rest);
    return !span_is_empty(parser->rest) && *parser->rest.begin == expected && parser->rest.begin++;
}

static bool refuse_syntax(const GeoJsonParser *parser, int lines_further, const char *what) {
    size_t line = 1 + (size_t)lines_further;
    for (const char *at = parser->text; at < parser->rest.begin; at++) line += *at == '\n';
    return diag_refuse(parser->diag, NOWHERE, "line %zu is not valid JSON%s: %s", line,
                       strstr(what, "end of file") ? ", or the file is cut short" : "", what);
}

static bool expect(GeoJsonParser *parser, char expected) {
    return take(parser, expected) ||
           refuse_syntax(parser, 0,
                         span_is_empty(parser->rest) ? "unexpected end of file"
                                                     : "unexpected character");
}

static json_t *take_value(GeoJsonParser *parser) {
    json_error_t error;
    json_t *value =
        json_loadb(parser->rest.begin, span_length(parser->rest),
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
    if (value) parser->rest.begin += error.position;
    else refuse_syntax(parser, error.line > 1 ? error.line - 1 : 0, error.text);
    return value;
}

static bool refuse_other_json(Diag *diag) {
    return diag_refuse(diag, NOWHERE, "this is JSON, but not GeoJSON; convert it with `ogr2ogr`");
}

static bool take_features(GeoJsonParser *parser) {
    if (!expect(parser, '[')) return false;
    if (take(parser, ']')) return true;
    do {
        json_t *feature = take_value(parser);
        bool ok =
            feature && (has_type(feature, "Feature")
                            ? add_feature(parser, feature, json_object_get(feature, "geometry"))
                            : refuse_other_json(parser->diag));
        json_decref(feature);
        if (!ok) return false;
    } while (take(parser, ','));
    return expect(parser, ']');
}

/* Puts every member into `object`, except the features, which are added at once. */
static bool take_members(GeoJsonParser *parser, json_t *object) {
    if (!expect(parser, '{')) return false;
    if (take(parser, '}')) return true;
    do {
        json_t *key = take_value(parser), *value = NULL;
        const char *name = json_is_string(key) ? json_string_value(key) : "";
        bool ok = key && expect(parser, ':');
        if (ok && strcmp(name, "features") == 0) ok = take_features(parser);
        else
            ok = ok && (value = take_value(parser)) &&
                 (json_object_set_new(object, name, value) == 0 || diag_no_memory(parser->diag));
        json_decref(key);
        if (!ok) return false;
    } while (take(parser, ','));
    return expect(parser, '}');
}

/* Only a code is passed on, as in EPSG:3857, urn:ogc:def:crs:EPSG::3857 or .../EPSG/0/3857. */
static bool read_crs(char code[32], const json_t *crs, Diag *diag) {
    if (!crs || json_is_null(crs)) return true;
    const json_t *properties = json_object_get(crs, "properties");
    const char *name = json_string_value(json_object_get(properties, "name"));
    const json_t *number = json_object_get(properties, "code");
    if (has_type(crs, "EPSG") && json_is_number(number))
        return snprintf(code, 32, "EPSG:%.10g", json_number_value(number)) > 0;
    if (name && span_ends_with(span_of(name), "CRS84")) return snprintf(code, 32, "EPSG:4326") > 0;
    const char *digits = name ? name + strlen(name) : NULL;
    while (digits > name && word_is_digit(digits[-1])) digits--;
    if (name && *digits && (strcasestr(name, "EPSG") || strcasestr(name, "ESRI")))
        return snprintf(code, 32, "%s:%.10s", strcasestr(name, "EPSG") ? "EPSG" : "ESRI", digits) >
               0;
    return diag_refuse(diag, NOWHERE,
                       "its \"crs\" is no code such as EPSG:32632, and waft follows no link; put a "
                       "code there");
}

static bool add_object(GeoJsonParser *parser, const json_t *object) {
    if (has_type(object, "FeatureCollection")) return true;
    if (has_type(object, "Feature"))
        return add_feature(parser, object, json_object_get(object, "geometry"));
    if (json_object_get(object, "coordinates") || json_object_get(object, "geometries"))
        return add_feature(parser, NULL, object);
    return refuse_other_json(parser->diag);
}

static bool take_object(GeoJsonParser *parser, char crs[32]) {
    json_t *object = json_object();
    if (!object) return diag_no_memory(parser->diag);
    bool ok =
        take_members(parser, object) && read_crs(crs, json_object_get(object, "crs"), parser->diag);
    ok = ok && add_object(parser, object);
    json_decref(object);
    return ok;
}

bool geojson_read(Shapes *out, char crs[32], int descriptor, const char *property, Diag *diag) {
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (text == MAP_FAILED) return diag_no_memory(diag);
    GeoJsonParser parser = {text, {text, text + size}, property, out, diag};
    bool ok = true;
    while (ok && !span_is_empty(skip_blanks(parser.rest))) ok = take_object(&parser, crs);
    munmap(text, size);
    return ok;
}
