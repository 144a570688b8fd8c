/* grib_field.c: GRIB's kinds of number. */
#include "io/input/archive/grib/grib_field.h"

#include "io/util/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool grib_read_octets(GribOctets *out, int descriptor, GribSection section, Diag *diag) {
    *out = (GribOctets){0};
    size_t size = MIN_OF(section.size, sizeof out->at);
    return pread(descriptor, out->at, size, section.at) == (ssize_t)size ||
           diag_refuse(diag, NOWHERE, "the GRIB file is cut short");
}

uint64_t grib_unsigned(const GribOctets *octets, int first, int count) {
    uint64_t number = 0;
    for (int i = 0; i < count; i++) number = number << 8 | octets->at[first - 1 + i];
    return number;
}

double grib_signed(const GribOctets *octets, int first, int count) {
    uint64_t number = grib_unsigned(octets, first, count), sign = (uint64_t)1 << (8 * count - 1);
    return number & sign ? 0 - (double)(number - sign) : (double)number;
}

double grib_float(const GribOctets *octets, int first) {
    uint32_t bits = (uint32_t)grib_unsigned(octets, first, 4);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

double grib_ibm_float(const GribOctets *octets, int first) {
    int head = octets->at[first - 1];
    double size = ldexp((double)grib_unsigned(octets, first + 1, 3), 4 * (head % 128 - 64) - 24);
    return head >= 128 ? -size : size;
}

double grib_scaled(const GribOctets *octets, int first) {
    if (grib_unsigned(octets, first + 1, 4) == UINT32_MAX) return 0;
    int decimals = octets->at[first - 1] == UINT8_MAX ? 0 : (int)grib_signed(octets, first, 1);
    return grib_unscale(grib_signed(octets, first + 1, 4), decimals);
}

double grib_unscale(double value, int decimals) {
    double power = 1;
    for (int i = 0; i < abs(decimals) && isfinite(power); i++) power *= 10;
    return decimals < 0 ? value * power : value / power;
}
