/* date.h: dates, as seconds since 1970-01-01 00:00:00 UTC without leap seconds. */
#pragma once

#include "io/text/calendar.h"
#include "io/text/span.h"

/* Reads 2020-03-01, 2020/3/1 6:30 pm, 2020-03-01T06:30:15.5+01:00, 20200301T0630Z and the like,
   in the Gregorian calendar. The year stands first and has four digits. No zone means UTC. */
bool date_parse(const char *text, double *seconds);

/* As date_parse, for any calendar: the date need not exist. `is_cf` also allows a short year, and a
   date without its day. */
bool date_parse_fields(const char *text, bool is_cf, DateTime *date);

/* As date_parse, but also accepts the year last, as spreadsheets save dates. `order` says how to
   read 1/3/2020. */
typedef enum { DATE_DAY_FIRST, DATE_MONTH_FIRST } DateOrder;
bool date_parse_cell(Span cell, DateOrder order, double *seconds);

/* Writes "2020-03-01 00:00:00", to the nearest second. */
void date_format(double seconds, char out[32]);
