/* time_columns.h: finds the columns that together give a row's time. */
#pragma once

#include "io/csv/csv.h"

typedef enum {
    PART_YEAR,
    PART_MONTH,
    PART_DAY,
    PART_HOUR, /* or the whole time of day: 6:30, or 630 */
    PART_MINUTE,
    PART_SECOND,
    PART_DAY_OF_YEAR,
    PART_DATE,   /* with or without its time of day */
    PART_NUMBER, /* a plain number, which stands alone */
    PART_COUNT
} TimePart;

typedef struct {
    int of[PART_COUNT]; /* CSV_NO_COLUMN for a part that the table lacks */
} TimeColumns;

/* Finds them by their headings and cells. `values` is a column that holds no time, or
   CSV_NO_COLUMN. Without `has_start`, a first column of numbers is preferred to dates. The table
   must have a row. */
TimeColumns time_columns_find(const Csv *csv, int values, bool has_start);

/* Takes those that `names` lists between commas, from the longest unit to the shortest. */
bool time_columns_choose(TimeColumns *out, const Csv *csv, const char *names, int values,
                         bool has_start, Place place, Diag *diag);

bool time_columns_include(const TimeColumns *columns, int column);
int time_columns_first(const TimeColumns *columns); /* the leftmost */

/* The column that names each row's time zone, or CSV_NO_COLUMN. */
int time_columns_find_zones(const Csv *csv);

/* Whether the heading says that a column counts rows or names a station. */
bool time_columns_is_counter(const Csv *csv, int column);

/* Whether the heading is t, time, hours, date or the like. */
bool time_columns_is_named_time(const Csv *csv, int column);
