/* date_order.c: reads the column in each order. A column has one order throughout, so a single
   13/03/2020 rules the month out for every 01/03/2020. */
#include "io/csv/date_order.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Evidence for an order in which every date exists, from the weakest. */
enum { HAS_YEAR_OF_RUN = 1, PASSES_MIDNIGHT = 2, IS_IN_HEADING = 4 };

typedef struct {
    size_t rows; /* before the first that is no date */
    int evidence;
} Reading;

/* As in "Date (MM/DD/YYYY)". */
static bool is_in_heading(const Csv *csv, int column, DateOrder order) {
    char text[256];
    Span units = csv_units(csv, column);
    snprintf(text, sizeof text, "%.120s %.*s", csv_heading(csv, column), (int)span_length(units),
             units.begin);
    const char *day = strcasestr(text, "dd"), *month = strcasestr(text, "mm"),
               *year = strcasestr(text, "yy");
    if (!day || !month || !year) return false;
    return order == (year < day    ? DATE_YEAR_FIRST
                     : day < month ? DATE_DAY_FIRST
                                   : DATE_MONTH_FIRST);
}

static Reading read_in_order(const Csv *csv, int column, DateOrder order, const double *clocks,
                             int year) {
    Reading reading = {.evidence = is_in_heading(csv, column, order) ? IS_IN_HEADING : 0};
    DateTime before = {0};
    for (WrittenDate written; reading.rows < csv_row_count(csv) &&
                              date_parse_cell(csv_cell(csv, reading.rows, column), order, &written);
         reading.rows++) {
        DateTime date = written.date;
        date.seconds += clocks[reading.rows];
        if (written.has_short_year && date.year % 100 == year % 100)
            reading.evidence |= HAS_YEAR_OF_RUN;
        /* In the wrong order, the next day's first row is a month or a year away. */
        if (reading.rows && date.day != before.day &&
            fabs(calendar_seconds(CALENDAR_GREGORIAN, date) -
                 calendar_seconds(CALENDAR_GREGORIAN, before)) < SECONDS_PER_DAY)
            reading.evidence |= PASSES_MIDNIGHT;
        before = date;
    }
    return reading;
}

static bool check_same(const Csv *csv, int column, DateOrder one, DateOrder other, Diag *diag) {
    for (size_t row = 0; row < csv_row_count(csv); row++) {
        WrittenDate a, b;
        date_parse_cell(csv_cell(csv, row, column), one, &a);
        date_parse_cell(csv_cell(csv, row, column), other, &b);
        if (a.date.year != b.date.year || a.date.month != b.date.month || a.date.day != b.date.day)
            return csv_refuse_cell(
                csv, row, column,
                "is ambiguous: the day or the month may come first; write the year first, as "
                "2020-03-01 12:30, or add (dd/mm/yyyy) or (mm/dd/yyyy) to the heading",
                diag);
    }
    return true;
}

bool date_order_refuse(const Csv *csv, size_t row, int column, Diag *diag) {
    return csv_refuse_cell(csv, row, column,
                           "is not a time that waft reads: write numbers throughout, or dates that "
                           "exist, as 2020-03-01 12:30",
                           diag);
}

/* Spares most large tables the reading in three orders. */
static bool has_full_years_first(const Csv *csv, int column) {
    for (size_t row = 0; row < csv_row_count(csv); row++)
        if (strspn(csv_cell(csv, row, column).begin, "0123456789") < 4) return false;
    return true;
}

bool date_order_find(DateOrder *out, const Csv *csv, int column, const double *clocks, int year,
                     Diag *diag) {
    *out = DATE_YEAR_FIRST;
    if (has_full_years_first(csv, column)) return true;
    Reading readings[DATE_ORDERS];
    DateOrder best = 0;
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        Reading reading = readings[order] = read_in_order(csv, column, order, clocks, year);
        if (reading.rows > readings[best].rows ||
            (reading.rows == readings[best].rows && reading.evidence > readings[best].evidence))
            best = order;
    }
    if (readings[best].rows < csv_row_count(csv))
        return date_order_refuse(csv, readings[best].rows, column, diag);
    for (DateOrder order = best + 1; order < DATE_ORDERS; order++)
        if (readings[order].rows == readings[best].rows &&
            readings[order].evidence == readings[best].evidence &&
            !check_same(csv, column, best, order, diag))
            return false;
    *out = best;
    return true;
}
