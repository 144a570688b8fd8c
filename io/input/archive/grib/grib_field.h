/* grib_field.h: one 2D field in a GRIB file of edition 1 or 2 (WMO Manual on Codes, FM 92). Octets
   are numbered from 1, as in the manual. Messages in this folder name no file. */
#pragma once

#include "io/geo/decoders.h"

#include <sys/types.h>

/* Where a section lies in the file. A size of 0: it is absent. */
typedef struct {
    off_t at;
    size_t size;
} GribSection;

/* The first octets of a section, which hold all but its data. Those past its end are 0. */
typedef struct {
    uint8_t at[96];
} GribOctets;

/* What fields have in common that are one variable. It is compared with memcmp. */
typedef struct {
    int edition, centre;
    int table, category, number; /* in edition 2, the table is the discipline */
    int level_type;              /* by edition 2's table 4.5; 1000 more for edition 1's others */
    int is_layer;
    int statistic;      /* by table 4.10, or -1 for an instant */
    int variant;        /* a chemical constituent, a percentile or the like; or -1 */
    int other_template; /* a product template that is not understood; or 0 */
    uint64_t grid;      /* a hash of its definition */
} GribKind;

enum { GRIB_TIME, GRIB_MEMBER, GRIB_LEVEL, GRIB_AXES };

typedef struct {
    GribKind kind;
    double position[GRIB_AXES]; /* seconds since 1970, a number, and a level in its type's units */
    double reference_time;      /* when the forecast began */
    GribSection product, grid, packing, bitmap, data;
} GribField;

typedef LIST(GribField) GribFields;

bool grib_read_octets(GribOctets *out, int descriptor, GribSection section, Diag *diag);

uint64_t grib_unsigned(const GribOctets *octets, int first, int count);
double grib_signed(const GribOctets *octets, int first, int count); /* by sign and magnitude */
double grib_float(const GribOctets *octets, int first);             /* IEEE 754 */
double grib_ibm_float(const GribOctets *octets, int first);

/* A scale factor of one octet, and then a scaled value of four. 0 if missing. */
double grib_scaled(const GribOctets *octets, int first);

/* The value divided by a power of ten, correctly rounded for the powers that occur. */
double grib_unscale(double value, int decimals);
