/* date.h: dates, as seconds since 1970-01-01 00:00:00 UTC without leap seconds. */
#pragma once

#include "io/text/calendar.h"
#include "io/text/span.h"

/* A date, or a time of day, as it is written. */
typedef struct {
    DateTime date;
    bool has_short_year; /* of two digits, taken to be from 2000 on */
    bool has_zone;
    int zone; /* in seconds east of UTC; already taken off date.seconds */
} WrittenDate;

/* Reads 2020-03-01, 2020/3/1 6:30 pm, 2020-03-01T06:30:15.5+01:00, 20200301T0630Z and the like, for
   any calendar: the date need not exist. The year stands first and has four digits. `is_cf` also
   allows a short year, and a date without its day. No zone means UTC. */
bool date_parse_written(const char *text, bool is_cf, WrittenDate *out);

/* The same, without the zone. */
bool date_parse_fields(const char *text, bool is_cf, DateTime *date);

/* Reads Gregorian dates that exist, and also accepts the year last or short, as spreadsheets save
   dates, and stamps such as 202003010630. `order` says how to read 1/3/20. A date that begins with
   four digits is read in any order. */
typedef enum { DATE_DAY_FIRST, DATE_MONTH_FIRST, DATE_YEAR_FIRST, DATE_ORDERS } DateOrder;
bool date_parse_cell(Span cell, DateOrder order, WrittenDate *out);

/* Reads 6:30, 06:30:15+01:00, 6 pm and the like, but no plain number. */
bool date_parse_clock(Span cell, WrittenDate *out);

/* Writes "2020-03-01 00:00:00", to the nearest second. */
void date_format(double seconds, char out[32]);
