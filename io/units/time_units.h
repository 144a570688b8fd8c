/* time_units.h: the `units` and `calendar` attributes of a time coordinate. */
#pragma once

#include "io/text/calendar.h"
#include "io/util/diag.h"

#include <stddef.h>

typedef enum {
    TIME_ELAPSED, /* hours */
    TIME_SINCE,   /* hours since 2020-03-01 */
    TIME_STAMP    /* day as %Y%m%d.%f, as CDO writes */
} TimeForm;

typedef struct {
    TimeForm form;
    double seconds; /* in one unit; 0 for months and years */
    int months;     /* in one unit; 0 for the others */
    Calendar calendar;
    DateTime epoch; /* of TIME_SINCE */
    bool is_utc;    /* the numbers may count leap seconds */
} TimeUnits;

/* `calendar` may be NULL. An error message has no place, and is worded to follow "its time ". */
bool time_units_parse(TimeUnits *out, const char *units, const char *calendar, Diag *diag);

/* Converts the values to seconds after `origin`, which counts from 1970 in the units' calendar and
   does not apply to TIME_ELAPSED. An error message is as above. */
bool time_units_convert(const TimeUnits *units, double origin, double *values, size_t count,
                        Diag *diag);

/* Whether equal numbers in the two mean the same time. */
bool time_units_are_same(const TimeUnits *a, const TimeUnits *b);
