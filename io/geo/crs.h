/* crs.h: what libwaft-geo.so exports of PROJ: coordinate reference systems. */
#pragma once

#include "io/util/diag.h"

#include <stddef.h>

enum { CRS_MAX_PARAMETERS = 12 };

typedef struct {
    int code;     /* EPSG's */
    double value; /* in degrees, metres or no unit */
} CrsParameter;

/* The strings last as long as the system is open. */
typedef struct {
    const char *name, *wkt;
    bool is_geographic;
    double unit;                   /* see projection_unit */
    double semi_major, semi_minor; /* metres */
    double prime_meridian;         /* degrees east of Greenwich */
    const char *method;            /* of the projection, by EPSG's name; else "" */
    CrsParameter parameters[CRS_MAX_PARAMETERS];
    int parameter_count;
} CrsDescription;

typedef struct Crs Crs;

/* See projection.h, which is the only caller. */
typedef struct {
    bool (*open)(Crs **out, CrsDescription *description, const char *definition, Diag *diag);
    void (*close)(Crs *crs);
    bool (*is_same)(const Crs *a, const Crs *b);
    void (*convert)(Crs *crs, bool to_lonlat, size_t count, double *x, double *y);
} CrsFunctions;

__attribute__((visibility("default"))) extern const CrsFunctions waft_geo_crs;
