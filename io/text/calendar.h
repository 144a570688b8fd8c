/* calendar.h: the calendars of the CF conventions. Each counts seconds from its own 1970-01-01. */
#pragma once

#include <stdbool.h>

typedef enum {
    CALENDAR_GREGORIAN, /* proleptic */
    CALENDAR_STANDARD,  /* Julian until 1582, then Gregorian */
    CALENDAR_JULIAN,
    CALENDAR_NO_LEAP,
    CALENDAR_ALL_LEAP,
    CALENDAR_360_DAY
} Calendar;

enum { CALENDAR_COUNT = CALENDAR_360_DAY + 1 };

enum { SECONDS_PER_DAY = 86400 };

/* A date as it is written, which need not exist in a given calendar. */
typedef struct {
    int year, month, day;
    double seconds; /* after that day's midnight in UTC; with a zone, it may lie outside the day */
} DateTime;

/* Reads a `calendar` attribute. An empty one means the standard calendar. */
bool calendar_parse(const char *name, Calendar *out);
const char *calendar_name(Calendar calendar);

/* CALENDAR_GREGORIAN for the standard calendar from 1583 on, where the two are the same. */
Calendar calendar_simplify(Calendar calendar, DateTime from);

bool calendar_has(Calendar calendar, DateTime date);

/* The month must be from 1 to 12. A day past its month's end counts into the next month. */
double calendar_seconds(Calendar calendar, DateTime date);

/* Dates more than CALENDAR_MAX_SECONDS from 1970 are clamped to that. */
#define CALENDAR_MAX_SECONDS 1e14
DateTime calendar_date(Calendar calendar, double seconds);

/* Writes "2020-03-01 00:00:00", to the nearest second. */
void calendar_format(Calendar calendar, double seconds, char out[32]);
