/* vector3.h: points of the unit sphere, or of the plane z = 1, and directions along them. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vector3;

static inline Vector3 vector3_subtract(Vector3 a, Vector3 b) {
    return (Vector3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vector3 vector3_lerp(Vector3 a, Vector3 b, double weight) {
    return (Vector3){a.x + weight * (b.x - a.x), a.y + weight * (b.y - a.y),
                     a.z + weight * (b.z - a.z)};
}

static inline double vector3_dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline Vector3 vector3_cross(Vector3 a, Vector3 b) {
    return (Vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector3_distance(Vector3 a, Vector3 b) {
    Vector3 step = vector3_subtract(a, b);
    return sqrt(vector3_dot(step, step));
}

/* The point at a longitude and a latitude in degrees, or at x and y. */
static inline Vector3 vector3_point(double x, double y, bool is_degrees) {
    if (!is_degrees) return (Vector3){x, y, 1};
    double lon = x * (M_PI / 180), lat = y * (M_PI / 180);
    return (Vector3){cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)};
}

static inline void vector3_coordinates(Vector3 point, bool is_degrees, double *x, double *y) {
    *x = is_degrees ? atan2(point.y, point.x) * (180 / M_PI) : point.x;
    *y = is_degrees ? atan2(point.z, hypot(point.x, point.y)) * (180 / M_PI) : point.y;
}

/* Eastwards from a point of the sphere, with the length of the latitude's cosine. */
static inline Vector3 vector3_east(Vector3 point) { return (Vector3){-point.y, point.x, 0}; }
