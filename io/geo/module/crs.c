/* crs.c: a coordinate reference system through PROJ, and its conversion to and from WGS 84. */
#include "io/geo/crs.h"

#include "io/geo/module/proj_guard.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double RADIANS = M_PI / 180;

struct Crs {
    PJ_CONTEXT *context;
    PJ *given;      /* the horizontal system, with any shift to WGS 84 that was bound to it */
    PJ *plain;      /* without that shift, and with the easting first */
    PJ *conversion; /* NULL unless projected */
    PJ *to_wgs84;
    char error[256]; /* PROJ's first message */
};

static void crs_close(Crs *crs) {
    proj_destroy(crs->to_wgs84);
    proj_destroy(crs->conversion);
    proj_destroy(crs->plain);
    proj_destroy(crs->given);
    proj_context_destroy(crs->context);
    free(crs);
}

/* Parsing */

static void keep_error(void *user, int level, const char *message) {
    Crs *crs = user;
    if (level == PJ_LOG_ERROR && !*crs->error)
        snprintf(crs->error, sizeof crs->error, "%s", message);
}

static void replace(PJ **object, PJ *by) {
    proj_destroy(*object);
    *object = by;
}

static bool has_type(const PJ *object, PJ_TYPE type) {
    return object && proj_get_type(object) == type;
}

/* Without +type=crs, PROJ takes a PROJ string for an operation. */
static PJ *parse(PJ_CONTEXT *context, const char *definition) {
    bool is_proj_string = strchr(definition, '=') && !strpbrk(definition, "[({");
    char *text = NULL;
    if (asprintf(&text, "%s%s", definition, is_proj_string ? " +type=crs" : "") < 0) return NULL;
    proj_context_use_proj4_init_rules(context, true);
    PJ *object = proj_create(context, text);
    free(text);
    return object;
}

static PJ *strip_to_horizontal(PJ_CONTEXT *context, const PJ *system) {
    PJ *part = proj_clone(context, system);
    while (has_type(part, PJ_TYPE_BOUND_CRS) || has_type(part, PJ_TYPE_COMPOUND_CRS))
        replace(&part, has_type(part, PJ_TYPE_BOUND_CRS) ? proj_get_source_crs(context, part)
                                                         : proj_crs_get_sub_crs(context, part, 0));
    return part;
}

/* PROJ takes any other text for a name, and settles for a system whose name resembles it. */
static bool is_guess(const PJ *system, const char *definition) {
    const char *name = proj_get_name(system);
    return !strpbrk(definition, ":=[({") && (!name || strcasecmp(name, definition) != 0);
}

static bool read_system(Crs *crs, const char *definition, Diag *diag) {
    crs->given = parse(crs->context, definition);
    if (!crs->given || !proj_is_crs(crs->given) || is_guess(crs->given, definition))
        return diag_refuse(diag, NOWHERE,
                           "PROJ does not know the projection `%.80s`%s%s; give a code such as "
                           "EPSG:32632, a PROJ string or WKT",
                           definition, *crs->error ? ": " : "", crs->error);
    if (has_type(crs->given, PJ_TYPE_COMPOUND_CRS))
        replace(&crs->given, proj_crs_get_sub_crs(crs->context, crs->given, 0));
    crs->plain = strip_to_horizontal(crs->context, crs->given);
    if (!has_type(crs->plain, PJ_TYPE_PROJECTED_CRS) &&
        !has_type(crs->plain, PJ_TYPE_GEOGRAPHIC_2D_CRS) &&
        !has_type(crs->plain, PJ_TYPE_GEOGRAPHIC_3D_CRS))
        return diag_refuse(diag, NOWHERE, "`%.80s` is no map of the Earth's surface", definition);
    if (has_type(crs->plain, PJ_TYPE_PROJECTED_CRS))
        crs->conversion = proj_crs_get_coordoperation(crs->context, crs->plain);
    replace(&crs->plain, proj_normalize_for_visualization(crs->context, crs->plain));
    return crs->plain || diag_no_memory(diag);
}

/* Describing */

static void describe_earth(const Crs *crs, CrsDescription *out) {
    PJ *ellipsoid = proj_get_ellipsoid(crs->context, crs->plain),
       *meridian = proj_get_prime_meridian(crs->context, crs->plain);
    double longitude = 0, unit = 0;
    proj_ellipsoid_get_parameters(crs->context, ellipsoid, &out->semi_major, &out->semi_minor, NULL,
                                  NULL);
    proj_prime_meridian_get_parameters(crs->context, meridian, &longitude, &unit, NULL);
    out->prime_meridian = longitude * (unit / RADIANS);
    proj_destroy(meridian);
    proj_destroy(ellipsoid);
}

static void describe_method(const Crs *crs, CrsDescription *out) {
    proj_coordoperation_get_method_info(crs->context, crs->conversion, &out->method, NULL, NULL);
    int count = proj_coordoperation_get_param_count(crs->context, crs->conversion);
    for (int i = 0; i < count && i < CRS_MAX_PARAMETERS; i++) {
        const char *code = NULL, *category = "";
        double value = 0, unit = 1;
        proj_coordoperation_get_param(crs->context, crs->conversion, i, NULL, NULL, &code, &value,
                                      NULL, &unit, NULL, NULL, NULL, &category);
        if (strcmp(category, "angular") == 0) unit /= RADIANS;
        out->parameters[out->parameter_count++] =
            (CrsParameter){code ? (int)strtol(code, NULL, 10) : 0, value * unit};
    }
}

static void describe(const Crs *crs, CrsDescription *out) {
    static const char *const ONE_LINE[] = {"MULTILINE=NO", NULL};
    *out = (CrsDescription){.name = proj_get_name(crs->given),
                            .wkt = proj_as_wkt(crs->context, crs->given, PJ_WKT2_2019, ONE_LINE),
                            .method = ""};
    describe_earth(crs, out);
    PJ *axes = proj_crs_get_coordinate_system(crs->context, crs->plain);
    double unit = 0;
    proj_cs_get_axis_info(crs->context, axes, 0, NULL, NULL, NULL, &unit, NULL, NULL, NULL);
    proj_destroy(axes);
    if (crs->conversion) {
        out->unit = unit;
        describe_method(crs, out);
    } else {
        out->is_geographic = !proj_crs_is_derived(crs->context, crs->plain) &&
                             out->prime_meridian == 0 && fabs(unit / RADIANS - 1) < 1e-9;
    }
}

/* Converting */

/* The first choice for the system's whole area. proj_create_crs_to_crs would choose for each
   point, and so jump by metres at the borders of countries. */
static PJ *find_operation(PJ_CONTEXT *context, const PJ *source) {
    PJ *wgs84 = proj_create(context, "EPSG:4326"), *operation = NULL;
    PJ_OPERATION_FACTORY_CONTEXT *factory = proj_create_operation_factory_context(context, NULL);
    proj_operation_factory_context_set_spatial_criterion(
        context, factory, PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    proj_operation_factory_context_set_grid_availability_use(
        context, factory, PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
    PJ_OBJ_LIST *choices = proj_create_operations(context, source, wgs84, factory);
    if (choices && proj_list_get_count(choices) > 0) operation = proj_list_get(context, choices, 0);
    if (operation) replace(&operation, proj_normalize_for_visualization(context, operation));
    proj_list_destroy(choices);
    proj_operation_factory_context_destroy(factory);
    proj_destroy(wgs84);
    return operation;
}

static bool prepare_conversion(Crs *crs, const CrsDescription *description, Diag *diag) {
    /* Weather models put WGS 84's latitudes on their spheres; a shift would move them by 20 km. */
    bool is_sphere = description->semi_major == description->semi_minor;
    crs->to_wgs84 = find_operation(crs->context, is_sphere ? crs->plain : crs->given);
    if (description->wkt && crs->to_wgs84 && proj_pj_info(crs->to_wgs84).has_inverse) return true;
    return diag_refuse(diag, NOWHERE,
                       "PROJ cannot convert the projection `%s` to longitudes and latitudes%s%s",
                       description->name, *crs->error ? ": " : "", crs->error);
}

static bool crs_open(Crs **out, CrsDescription *description, const char *definition, Diag *diag) {
    PJ_CONTEXT *context = NULL;
    if (!proj_guard_definition(definition, diag) || !proj_guard_context(&context, diag))
        return false;
    Crs *crs = calloc(1, sizeof *crs);
    if (!crs) {
        proj_context_destroy(context);
        return diag_no_memory(diag);
    }
    crs->context = context;
    proj_log_func(context, crs, keep_error);
    proj_log_level(context, PJ_LOG_ERROR);
    bool ok = read_system(crs, definition, diag);
    if (ok) describe(crs, description);
    if (ok && prepare_conversion(crs, description, diag)) {
        *out = crs;
        return true;
    }
    crs_close(crs);
    return false;
}

static bool crs_is_same(const Crs *a, const Crs *b) {
    return proj_is_equivalent_to_with_ctx(a->context, a->plain, b->plain,
                                          PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS);
}

static void crs_convert(Crs *crs, bool to_lonlat, size_t count, double *x, double *y) {
    for (size_t i = 0; i < count; i++) {
        PJ_COORD point = proj_coord(x[i], y[i], 0, HUGE_VAL);
        if (isfinite(x[i]) && isfinite(y[i]))
            point = proj_trans(crs->to_wgs84, to_lonlat ? PJ_FWD : PJ_INV, point);
        bool has_image = isfinite(point.xy.x) && isfinite(point.xy.y);
        x[i] = has_image ? point.xy.x : NAN;
        y[i] = has_image ? point.xy.y : NAN;
    }
}

const CrsFunctions waft_geo_crs = {crs_open, crs_close, crs_is_same, crs_convert};
