/* tangent.c: central differences of positions in space, which unlike longitudes and latitudes are
   smooth at the poles. */
#include "io/geo/tangent.h"

#include <math.h>

static const double RADIANS = M_PI / 180;
/* Long enough that PROJ's error, up to a millimetre, hardly counts. */
static const double STEP_METRES = 200;

typedef struct {
    double x, y, z;
} Geocentric;

static Geocentric geocentric(const CrsDescription *earth, double lon, double lat) {
    double ratio = earth->semi_minor / earth->semi_major, sine = sin(lat * RADIANS),
           cosine = cos(lat * RADIANS), normal = earth->semi_major / hypot(cosine, ratio * sine);
    return (Geocentric){normal * cosine * cos(lon * RADIANS), normal * cosine * sin(lon * RADIANS),
                        normal * ratio * ratio * sine};
}

Tangent tangent_at(Projection *projection, double x, double y) {
    const CrsDescription *earth = projection_describe(projection);
    double step = STEP_METRES / earth->unit;
    double lon[] = {x - step, x + step, x, x, x}, lat[] = {y, y, y - step, y + step, y};
    projection_to_lonlat(projection, 5, lon, lat);
    Tangent tangent = {.lon = lon[4], .lat = lat[4]};
    for (size_t axis = 0; axis < 2; axis++) {
        Geocentric from = geocentric(earth, lon[2 * axis] - tangent.lon, lat[2 * axis]),
                   to = geocentric(earth, lon[2 * axis + 1] - tangent.lon, lat[2 * axis + 1]);
        tangent.east[axis] = (to.y - from.y) / (2 * step);
        tangent.north[axis] = ((to.z - from.z) * cos(tangent.lat * RADIANS) -
                               (to.x - from.x) * sin(tangent.lat * RADIANS)) /
                              (2 * step);
    }
    return tangent;
}

double tangent_area(const Tangent *tangent) {
    return tangent->east[0] * tangent->north[1] - tangent->east[1] * tangent->north[0];
}

double tangent_length_error(const Tangent *tangent) {
    const double *east = tangent->east, *north = tangent->north;
    double turning = hypot(east[0] + north[1], north[0] - east[1]) / 2,
           shearing = hypot(east[0] - north[1], north[0] + east[1]) / 2;
    return fabs(fmax(turning, shearing) - 1) + fmin(turning, shearing);
}
