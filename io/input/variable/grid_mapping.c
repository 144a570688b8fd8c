/* grid_mapping.c: finds an array's grid mapping (CF conventions, section 5.6), and chooses among
   the definitions that it holds. */
#include "io/input/variable/grid_mapping.h"

#include "io/input/variable/cf_projection.h"
#include "io/input/variable/role.h"
#include "io/text/word.h"

#include <stdio.h>
#include <string.h>

static const char *method_name(const ArchiveArray *mapping) {
    return archive_attribute_text(mapping, "grid_mapping_name");
}

/* The WKT, PROJ string or code that the mapping carries, by the names that producers use; or "". */
static const char *find_text(const ArchiveArray *mapping) {
    static const char *const NAMES[] = {
        "crs_wkt",     "spatial_ref",  "esri_pe_string", "wkt",          "proj4",
        "proj4string", "proj4_string", "proj4text",      "proj4_params", "proj_params",
        "proj_string", "proj",         "epsg_code",      "crs",          "pyproj_srs"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *text = archive_attribute_text(mapping, NAMES[i]);
        if (strpbrk(text, "[=:")) return text;
    }
    return "";
}

/* Datums on WGS 84's or GRS 80's ellipsoid differ by a metre or two, and a sphere's degrees are
   taken as they are. Older datums are off by hundreds of metres. */
static bool has_modern_datum(const char *wkt) {
    const char *ellipsoid = strcasestr(wkt, "SPHEROID[");
    if (!ellipsoid) ellipsoid = strcasestr(wkt, "ELLIPSOID[");
    const char *major = ellipsoid ? strstr(ellipsoid, "\",") : NULL,
               *flattening = major ? strchr(major + 2, ',') : NULL;
    if (!flattening) return true;
    bool is_sphere = strchr(",]", flattening[strspn(flattening + 1, " 0.") + 1]);
    return is_sphere || strncmp(major + strspn(major, "\", "), "6378137", 7) == 0;
}

/* Decided from the text, so that a file in degrees needs no PROJ. */
static bool is_plain_lonlat(const ArchiveArray *mapping) {
    const char *text = find_text(mapping), *method = method_name(mapping);
    if (*method && strcasecmp(method, "latitude_longitude") != 0) return false;
    if (strncasecmp(text, "GEOG", 4) == 0)
        return has_modern_datum(text) && !strcasestr(text, "DERIVINGCONVERSION") &&
               !strcasestr(text, "ob_tran");
    if (strchr(text, '[')) return false;
    return *method || strcasestr(text, "+proj=longlat") || strcasestr(text, "+proj=latlong") ||
           word_is_among(span_of(text), "EPSG:4326 +init=EPSG:4326");
}

/* Looks in the array's own group first, then in those above it. */
static const ArchiveArray *find_near(const Archive *archive, const ArchiveArray *array, Span name) {
    const char *path = array->name;
    if (*name.begin == '/') name.begin++, path = "";
    for (int group = (int)(archive_base_name(path) - path); group >= 0; group--) {
        if (group > 0 && path[group - 1] != '/') continue;
        char full[1024];
        snprintf(full, sizeof full, "%.*s%.*s", group, path, (int)(name.end - name.begin),
                 name.begin);
        const ArchiveArray *found = archive_find(archive, full);
        if (found) return found;
    }
    return NULL;
}

static bool has_dimension(const ArchiveArray *array, Span name) {
    for (int d = 0; d < array->rank; d++)
        if (array->dimensions[d] &&
            word_equals(span_of(archive_base_name(array->dimensions[d])), name))
            return true;
    return false;
}

/* The attribute is a name, or in the long form "crs: x y wgs84: lat lon". Of several mappings, this
   takes the one for the array's own dimensions, or else the first. Empty if there is none. */
static Span find_name(const ArchiveArray *array) {
    const char *text = archive_attribute_text(array, "grid_mapping");
    if (!strchr(text, ':')) return span_of(text);
    Span first = {text, text + strcspn(text, " :")}, mapping = first;
    for (const char *at = text; *at; at += strspn(at, " :")) {
        Span word = {at, at + strcspn(at, " :")};
        at = word.end + strspn(word.end, " ");
        if (*at == ':') mapping = word;
        else if (has_dimension(array, word)) return mapping;
    }
    return first;
}

static const ArchiveArray *find_x(const Archive *archive, const ArchiveArray *array) {
    for (int d = 0; d < array->rank; d++) {
        const ArchiveArray *coordinate =
            array->dimensions[d] ? find_near(archive, array, span_of(array->dimensions[d])) : NULL;
        if (coordinate && role_of(coordinate) == ROLE_X) return coordinate;
    }
    return NULL;
}

static bool is_mapping(const ArchiveArray *array) {
    return *method_name(array) || *find_text(array);
}

/* xarray drops `grid_mapping` in arithmetic, and some writers put the definition in an attribute of
   the array or of the file. Such a mapping describes x and y, but not true longitudes. */
static const ArchiveArray *find_unnamed(const Archive *archive, const ArchiveArray *array) {
    const ArchiveArray *x = find_x(archive, array), *only = NULL;
    if (!x || (role_is_degrees(x) && !role_is_rotated(x))) return NULL;
    if (is_mapping(array)) return array;
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *other = &archive->arrays.at[i];
        if (other->rank > 1 || !is_mapping(other)) continue;
        if (only) return NULL;
        only = other;
    }
    return only ? only : *find_text(&archive->globals) ? &archive->globals : NULL;
}

static const ArchiveArray *find_mapping(const Archive *archive, const ArchiveArray *array) {
    Span name = find_name(array);
    return span_is_empty(name) ? find_unnamed(archive, array) : find_near(archive, array, name);
}

bool grid_mapping_is_given(const Archive *archive, const ArchiveArray *array) {
    const ArchiveArray *mapping = find_mapping(archive, array);
    return mapping && is_mapping(mapping) && !is_plain_lonlat(mapping);
}

bool grid_mapping_is_lonlat(const Archive *archive, const ArchiveArray *array) {
    const ArchiveArray *mapping = find_mapping(archive, array);
    return mapping && is_plain_lonlat(mapping);
}

static bool open_definition(Projection **out, const Archive *archive, const char *definition,
                            Diag *diag) {
    Diag cause;
    if (projection_open(out, definition, &cause)) return true;
    archive_refuse(archive, diag, "%s", cause.message);
    diag->kind = cause.kind;
    return false;
}

static bool open_attributes(Projection **out, const Archive *archive, const ArchiveArray *array,
                            const ArchiveArray *mapping, Diag *diag) {
    ProjString definition;
    const ArchiveArray *x = find_x(archive, array);
    return cf_projection_format(&definition, archive, mapping,
                                x ? archive_attribute_text(x, "units") : "", diag) &&
           open_definition(out, archive, definition.text, diag);
}

/* A text comes first, since CF's attributes often leave out the Earth's figure. They serve where
   x and y are angles, whose units differ among producers' texts, and where the text is by a newer
   PROJ than this one. */
bool grid_mapping_open(Projection **out, const Archive *archive, const ArchiveArray *array,
                       Diag *diag) {
    const ArchiveArray *mapping = find_mapping(archive, array);
    if (!mapping) return archive_refuse(archive, diag, "%s has no grid mapping", array->name);
    if (!*find_text(mapping) ||
        word_is_among(span_of(method_name(mapping)), "rotated_latitude_longitude geostationary"))
        return open_attributes(out, archive, array, mapping, diag);
    Diag of_text, unused;
    if (open_definition(out, archive, find_text(mapping), &of_text) ||
        (*method_name(mapping) && open_attributes(out, archive, array, mapping, &unused)))
        return true;
    *diag = of_text;
    return false;
}
