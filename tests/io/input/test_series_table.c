/* test_series_table.c: a station's table is read as it was meant, or refused with the cause. */
#include "io/input/series_table.h"

#include "io/util/list.h"
#include "tests/support/saved_table.h"
#include "tests/support/scratch.h"

#include <time.h>

static SeriesRequest from(const char *start, double end) {
    SeriesRequest request = {.turn = 360, .has_start = true, .is_in_seconds = true, .end = end};
    assert_true(date_parse_written(start, false, &request.start));
    return request;
}

static bool try_load(Series *series, const char *text, SeriesRequest request, Diag *diag) {
    scratch_write("a.csv", text);
    request.file.text = "a.csv";
    return series_table_load(series, &(SeriesNotes){0}, &request, diag);
}

static void assert_value(const char *text, SeriesRequest request, double t, double want) {
    Series series = {0};
    Diag diag;
    if (!try_load(&series, text, request, &diag)) fail_msg("%s, in:\n%s", diag.message, text);
    if (!(fabs(series_at(&series, t) - want) <= 1e-13 * fabs(want)))
        fail_msg("%.17g, in:\n%s", series_at(&series, t), text);
    series_free(&series);
}

static void assert_refused(const char *text, SeriesRequest request, const char *part) {
    Series series = {0};
    Diag diag;
    if (try_load(&series, text, request, &diag)) fail_msg("this is taken:\n%s", text);
    assert_contains(diag.message, part);
}

static void columns_must_be_named_unless_they_are_unambiguous(void **state) {
    const char *text = "a,t,b\n5,0,1\n4,2,3\n";
    assert_value(text, (SeriesRequest){.time.text = "t", .column.text = "b"}, 1, 2);
    assert_refused(text, (SeriesRequest){.time.text = "t"}, "give `column`, one of 'a', 't', 'b'");
    assert_refused(text, (SeriesRequest){.column.text = "a"}, "give `time`");
    assert_refused(text, (SeriesRequest){.column.text = "b"},
                   "a.csv:3: the times in column 'a' must rise");
    assert_refused(",t,b\n0,0,1\n1,2,3\n", (SeriesRequest){.column.text = "b"}, "number the rows");
    assert_refused("Record,t,b\n0,0,1\n1,2,3\n", (SeriesRequest){.column.text = "b"},
                   "number the rows");
    assert_value("run,Time,b\n0,0,1\n1,2,3\n", (SeriesRequest){.column.text = "b"}, 1, 2);
    assert_refused("t,q\n", (SeriesRequest){0}, "no rows");
    assert_value("t,q\n0,3\n", (SeriesRequest){0}, 0, 3);
}

static void dates_count_from_the_start(void **state) {
    const char *text = "when,q\n2020-02-29 23:00,0\n2020-03-01T02:00+01:00,8\n";
    SeriesRequest request = from("2020-03-01", 3600);
    assert_value(text, request, 1800, 6);
    assert_refused(text, (SeriesRequest){0}, "`[run] start`");
    assert_refused("when,q\n2020030100,1\n2020030101,2\n", (SeriesRequest){0}, "`[run] start`");
    assert_refused("when,q\n01/03/2020,0\n02/03/2020,1\n", request, "a.csv:2: '01/03/2020'");
    request.end = 3601;
    assert_refused(text, request, "(2020-02-29 23:00:00 to 2020-03-01 01:00:00)");
}

static void dates_may_have_the_year_last(void **state) {
    const char *const pairs[][2] = {
        {"01.03.2020", "03.03.2020"},       {"1 Mar 2020 00:00", "03-MAR-2020"},
        {"01-Mar-20", "03-Mar-20"},         {"\"March 1, 2020\"", "\"Mar 3, 2020, 12:00 AM\""},
        {"29/02/2020 24:00", "03/03/2020"}, {"3/1/2020 0:00", "3/3/2020 0:00,8\n3/13/2020"}};
    SeriesRequest request = from("2020-03-01", 86400);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char text[128];
        snprintf(text, sizeof text, "when,q\n%s,0\n%s,8\n", pairs[i][0], pairs[i][1]);
        assert_value(text, request, 43200, 2);
    }
    assert_value("date (dd/mm/yy),q\n1/3/20,0\n3/3/20,8\n", request, 43200, 2);
    assert_value("when,q\n3/1/20 0:00,0\n3/1/20 18:00,3\n3/2/20 0:00,4\n", request, 43200, 2);
    assert_refused("when,q\n3/3/2020,0\n4/3/2020,1\n", request,
                   "a.csv:3: '4/3/2020' in column 'when' is ambiguous");
    assert_refused("when,q\n1/3/20,0\n3/3/20,8\n", request, "ambiguous");
    assert_refused("when,q\n13/3/2020,0\n3/14/2020,1\n", request, "a.csv:3: '3/14/2020'");
    assert_refused("when,q\n30.02.2020,0\n", request, "dates that exist");
    assert_refused("year,month,day,q\n2020,2,30,0\n", request, "not a day of that month");
}

/* Each has 2 at 23:00 on 20 January 2020, and 6 an hour later. */
static void stations_and_loggers_are_read_as_they_come(void **state) {
    const char *const texts[] = {
        "\"TOA5\",\"Mast\",\"CR6\",\"7\"\n\"TIMESTAMP\",\"RECORD\",\"WS\"\n\"TS\",\"RN\","
        "\"Volts\"\n\"\",\"\",\"Avg\"\n"
        "\"2020-01-20 23:00:00\",0,2\n\"2020-01-21 00:00:00\",1,6\n",
        "\"Plot Title: pond\"\n\"#\",\"Date Time, GMT-05:00\",\"WS, m/s (LGR S/N: 1)\",\"End Of "
        "File\"\n"
        "1,01/20/20 06:00:00 PM,2,\n2,01/20/20 07:00:00 PM,6,Logged\n",
        "#\tWhen\tWS\tNote\n1\t2020-01-20 23:00\t2\t\n2\t2020-01-21 00:00\t6\t\n",
        "#YY  MM DD hh mm WDIR WS\n#yr  mo dy hr mn degT m/s\n2020 01 21 00 00 MM 6.0\n2020 01 20 "
        "23 00 270 2.0\n",
        "Source: a, b, c, d, e, f and g\n\n# STN,YYYYMMDD,   HH,   DD,   WS\n#\n  260,20200120,   "
        "23,  240,    2\n  260,20200120,   24,     ,    6\n",
        "# flow\nagency\tsite_no\tdatetime\tWS\n5s\t15s\t20d\t14n\nUSGS\t01\t2020-01-20 "
        "23:00\t2\nUSGS\t01\t2020-01-21 00:00\t6\n",
        "id,Year,Day,Time,WS\n101,2020,20,2300,2\n101,2020,20,2400,6\n",
        "DoY,WS\n20.75,-18\n21,6\n",
        "Month,Day,Hour,WS\n1,20,23,2\n1,21,0,6\nTotals, , ,8\n",
        "time,WS\n20200120:2300,2\n20200121:0000,6\n\nWS: speed, at 10 m, in m/s\nCopyright "
        "2001-2020\n",
        "time,WS\n2020-01-20T23:00/2020-01-21T00:00,2\n2020-01-21T00:00/2020-01-21T01:00,6\n",
        "time,WS\n1579561200,2\n1579564800,6\n",
        "time,WS\n1579561200000,2\n1579564800000,6\n",
        "time,WS\nhours since 2020-01-20,m/s\n23,2\n24,6\n",
        "clock,WS\n23:00,2\n24:00,6\n",
        "Date,Time (s),WS\n2020-01-20,82800,2\n2020-01-21,0,6\n",
        "t,calibrated,WS\n0,2019-05-01,2\n3600,2019-05-01,6\n",
        "t (h),WS\n0,2\n1,6\n",
        "t,WS\nmin,m/s\n0,2\n60,6\n",
        "hours,WS\n0,2\n1,6\n",
        "time_ms,WS\n0,2\n3600000,6\n"};
    SeriesRequest request = from("2020-01-20T23:00", 3600);
    request.column.text = "ws";
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_value(texts[i], request, 900, 3);
    request.time.text = "a, b, c, d, e";
    assert_value("e,d,c,b,a,WS\n0,23,20,1,2020,2\n0,0,21,1,2020,6\n", request, 900, 3);
    request.time.text = "a, b";
    assert_value("b,a,WS\n2300,20200120,2\n0,20200121,6\n", request, 900, 3);
    assert_refused("b,a,WS\n20200120,20200120,2\n", request, "do not make one time");
    request.time.text = NULL;
    assert_refused("Date,Time,WS\n2020-01-20,22.30,2\n", request,
                   "'22.30' in column 'Time' is not a time of day");
}

static void the_times_of_a_gust_are_not_those_of_a_daily_row(void **state) {
    SeriesRequest request = from("2020-01-20", 86400);
    request.column.text = "q";
    assert_value("date,time of gust,q\n2020-01-20,13:10,2\n2020-01-21,02:00,6\n", request, 43200,
                 4);
}

/* Each has 2 at the start, and 6 at 20 s. */
static void elapsed_times_are_not_taken_for_something_else(void **state) {
    const char *const texts[] = {"time,date,q\n0,2020-03-01,2\n20,2020-03-01,6\n",
                                 "time (s),sampled,q\n0,2020-02-01,2\n20,2020-04-01,6\n",
                                 "time,n,q\n0,20000101,2\n20,20000102,6\n",
                                 "seconds,year,month,q\n0,2020,3,2\n20,2020,3,6\n",
                                 "t_s,time,q\n0,0,2\n20,90,6\n",
                                 "seconds of day,q\n0,2\n20,6\n",
                                 "time_of_day,q\n0,2\n20,6\n",
                                 "time (elapsed),q\n0,2\n20,6\n",
                                 "time (ms after start),q\n0,2\n20000,6\n"};
    SeriesRequest request = from("2020-03-01", 20);
    request.column.text = "q";
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_value(texts[i], request, 5, 3);
    assert_value("hour of day,q\n0,2\n1,6\n", request, 900, 3);
    assert_refused("hour_of_year,q\n0,2\n9000,6\n", request, "from 1 January");
    assert_refused("hour of day,q\n0,2\n23,6\n", from("2020-03-01T06:00", 1), "from midnight");
    assert_refused("Zeit [Std],q\n0,2\n99,6\n", request, "'Std'");
    assert_refused("t (days since 2020-13-01),q\n0,2\n1,6\n", request, "2020-13-01");
}

static void values_are_not_taken_for_parts_of_a_date(void **state) {
    assert_value("day,mm\n0,2\n4,6\n", (SeriesRequest){0}, 1, 3);
    assert_value("time,q\n0,20200101\n2,20200103\n", (SeriesRequest){0}, 1, 20200102);
    const char *const texts[] = {"date,HR,q\n2020-03-01,55,2\n2020-03-02,40,6\n",
                                 "date,LST,q\n2020-03-01,15,2\n2020-03-02,20,6\n",
                                 "date,hour,mm,q\n2020-03-01,0,3,2\n2020-03-02,0,12,6\n",
                                 "date,hour,min,max,q\n2020-03-01,0,3,9,2\n2020-03-02,0,12,19,6\n"};
    SeriesRequest request = from("2020-03-01", 86400);
    request.column.text = "q";
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_value(texts[i], request, 21600, 3);
}

static void times_of_day_go_on_past_midnight(void **state) {
    assert_value("time,q\n23:00,0\n00:00,2\n01:00,6\n", from("2020-03-01T23:00", 7200), 5400, 4);
}

static void a_column_of_zones_gives_each_row_its_offset(void **state) {
    SeriesRequest request = from("2020-11-01T05:30Z", 3600);
    request.column.text = "q";
    assert_value("datetime,tz_cd,q\n2020-11-01 01:30,EDT,2\n2020-11-01 01:30,EST,6\n", request, 900,
                 3);
}

static void quality_codes_are_not_read_as_digits(void **state) {
    SeriesRequest request = {.column.text = "TMP"};
    assert_refused("t,TMP\n0,\"+0260,1\"\n", request, "quality codes");
    assert_value("t,TMP\n0,\"26,5\"\n", request, 0, 26.5);
    const char *flagged = "t,TMP\n0,2\n1,35s\n4,6\n";
    assert_refused(flagged, request, "list s in `missing`");
    request.missing.text = "s";
    assert_value(flagged, request, 1, 3);
}

static void a_typical_year_is_put_in_the_year_of_the_start(void **state) {
    SeriesRequest request = from("2021-02-28T23:00", 7200);
    assert_value("Date (MM/DD/YYYY),Time "
                 "(HH:MM),q\n02/28/1996,23:00,0\n02/28/1996,24:00,2\n03/01/1990,01:00,6\n",
                 request, 5400, 4);
    request.column.text = "temperature";
    assert_value(
        "LOCATION,Here,52.3,4.7\nDATA "
        "PERIODS,1,1,Data\n1999,2,28,23,60,?9,0\n1999,2,28,24,60,?9,2\n1982,3,1,1,60,?9,6\n",
        request, 5400, 4);
}

static void a_year_comes_round_on_the_same_dates(void **state) {
    SeriesRequest request = from("2023-01-01", 3 * 365 * 86400.0);
    request.is_yearly = true;
    const char *text = "date,q\n2000-02-28,0\n2000-02-29,9\n2000-03-01,4\n2000-12-30,8\n";
    assert_value(text, request, 58.5 * 86400, 2);
    assert_value(text, request, (365 + 59) * 86400, 9);
    assert_value(text, request, (365 + 366 + 59) * 86400, 4);
    assert_value(text, request, 13 * 86400, 6);
    assert_value("month,q\n1,0\n2,31\n", request, (365 + 7) * 86400, 7);
    assert_refused("date,q\n2000-01-01,0\n2001-02-01,1\n", request, "more than a year");
    assert_refused("t,q\n0,0\n", request, "needs dates");
}

static void a_daily_cycle_keeps_its_period_and_phase(void **state) {
    const char *text = "hour,q\n0,0\n6,6\n18,18\n";
    SeriesRequest request = from("2020-01-20T06:00", 1), at_midnight = from("2020-01-20", 1);
    request.period = at_midnight.period = 86400;
    assert_value(text, at_midnight, 86400 + 3600, 1);
    assert_value("hour,q\n0:00,0\n6:00,6\n18:00,18\n", request, 86400 + 3600, 7);
    assert_refused(text, request, "from midnight");
    assert_value(text, (SeriesRequest){.period = 24}, 25, 1);
    assert_refused(text, (SeriesRequest){.period = 86400}, "seems to be in seconds");
}

static void a_named_zone_counts_if_the_start_has_one(void **state) {
    const char *text = "date,MST,q\n2020-01-20,0:00,0\n2020-01-20,12:00,12\n";
    assert_value(text, from("2020-01-20T08:00", 1), 0, 8);
    assert_value(text, from("2020-01-20T08:00Z", 1), 0, 1);
    text = "Date/Time (LST),q\n2020-01-20 0:00,0\n2020-01-20 12:00,12\n";
    assert_value(text, from("2020-01-20T08:00-05:00", 1), 0, 8);
}

static void times_that_run_back_must_repeat_earlier_rows(void **state) {
    SeriesRequest request = {.end = 3};
    assert_value("t,q\n0,1\n1,2\n2,3\n1,2\n2,3\n2,3\n3,7\n", request, 2.5, 5);
    assert_value("t,q\n3,7\n2,3\n0,1\n", request, 2.5, 5);
    assert_refused("t,q\n0,1\n2,2\n2,3\n3,7\n", request,
                   "a.csv:4: the times in column 't' must rise, but 2 is on line 3 too");
    const char *text = "when,q\n2020-10-25 01:00,1\n2020-10-25 02:00,3\n2020-10-25 "
                       "02:00,4\n2020-10-25 03:00,5\n2020-10-25 04:00,7\n";
    assert_refused(text, from("2020-10-25T01:00", 1800), "a clock was put back");
    assert_value(text, from("2020-10-25T03:00", 1800), 1800, 6);
}

static void marks_of_gaps_are_bridged_or_refused(void **state) {
    const char *const marks[] = {"-9999", "-9999.0",    "-999", "-99.9", "999", "9999.9", "99.0",
                                 "-7999", "9.96921e36", "1e20", "NAN",   "NA",  "M",      ""};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char text[64];
        snprintf(text, sizeof text, "t,q\n0,2\n1,%s\n2,\n4,6\n", marks[i]);
        assert_refused(text, (SeriesRequest){.end = 4}, "a.csv:3: ");
        assert_refused(text, (SeriesRequest){.end = 4}, "`missing");
        assert_value(text, (SeriesRequest){.missing.text = marks[i], .end = 4}, 1, 3);
    }
    assert_refused("t,q\n0,2\n1,-999\n", (SeriesRequest){.missing.text = "M"},
                   "`missing = M, -999`");
    assert_refused("t,q\n0,\n1,2\n2,3\n", (SeriesRequest){.missing.text = "M"},
                   "no value in that column");
    assert_refused("t,a,b,q\n0,1,1,99.0\n1,1,1,99.0\n2,1,1,99.0\n",
                   (SeriesRequest){.column.text = "q"}, "`missing = 99`");
    assert_refused("t,q\n0,20\n1,990\n", (SeriesRequest){.between = SERIES_ANGLE}, "990");
}

static void real_values_are_no_marks(void **state) {
    assert_value("t,q\n0,999\n1,999\n2,999\n", (SeriesRequest){0}, 1, 999);
    assert_value("t,q\n0,99.9\n1,99.99\n2,99.9\n", (SeriesRequest){0}, 1, 99.99);
    assert_value("t,q\n0,1e28\n1,1e31\n2,1e29\n", (SeriesRequest){0}, 1, 1e31);
    assert_value("t,q\n0,1001.5\n1,999.9\n", (SeriesRequest){0}, 1, 999.9);
    assert_value("t,q\n0,60\n1,99.0\n", (SeriesRequest){0}, 1, 99);
    assert_value("t,q\n0,-9500\n1,-9999\n", (SeriesRequest){0}, 1, -9999);
    assert_value("t,q\n0,0\n1,999\n2,0\n", (SeriesRequest){0}, 1, 999);
    assert_value("t,q\n0,1\n1,-9999\n", (SeriesRequest){.missing.text = "none"}, 1, -9999);
}

static void values_are_converted_from_the_units_of_their_column(void **state) {
    SeriesRequest request = {.units.text = "m s-1"};
    assert_value("t (h),q (km/h)\n0,36\n2,72\n", request, 1, 15);
    assert_value("t,q\n[s],[cm/s]\n0,250\n", request, 0, 2.5);
    assert_refused("t,q\n0,1\n", request, "gives no units");
    assert_refused("t,q (kg)\n0,1\n", request, "kg");
    assert_value("t,Air [deg C]\n0,20\n", (SeriesRequest){.units.text = "K"}, 0, 293.15);
}

static void the_times_must_cover_the_run_up_to_rounding(void **state) {
    assert_value("t,q\n0,1\n0.3,2\n", (SeriesRequest){.end = 3 * 0.1}, 3 * 0.1, 2);
    assert_refused("t,q\n0,1\n3,2\n", (SeriesRequest){.end = 4},
                   "0 to 3, but the run needs 0 to 4");
    assert_refused("t,q\n1,1\n5,2\n", (SeriesRequest){.end = 4}, "covers t = 1 to 5");
    assert_value("t,q\n0,1\n3,2\n", (SeriesRequest){.between = SERIES_HOLD, .end = 6}, 6, 2);
    assert_refused("t,q\n0,1\n3,2\n", (SeriesRequest){.between = SERIES_HOLD, .end = 7}, "0 to 6");
    assert_refused("t,q\n0,1\n3,2\n", (SeriesRequest){.period = 2}, "more than `repeat`");
    assert_refused("t,q\n43850,1\n43851,2\n", from("2020-01-20", 1), "if they stand for dates");
}

/* One table, saved in many ways */

/* Headings, and their format for strftime. | parts the cells. */
static const char *const TIME_FORMS[][2] = {{"time", "%Y-%m-%d %H:%M:%S"},
                                            {"Timestamp", "%Y-%m-%dT%H:%MZ"},
                                            {"when", "%Y/%m/%d %H:%M"},
                                            {"stamp", "%Y%m%d%H%M"},
                                            {"stamp", "%Y%m%d%H%M%S"},
                                            {"time", "%Y%m%d:%H%M"},
                                            {"time", "%Y%m%d-%H%M"},
                                            {"Date Time", "%m/%d/%y %I:%M:%S %p"},
                                            {"Datum", "%d.%m.%Y %H:%M"},
                                            {"date", "%d/%m/%Y %H:%M"},
                                            {"date", "%d/%m/%y %H:%M"},
                                            {"date", "%d-%b-%Y %H:%M"},
                                            {"Date|Time", "%m/%d/%Y|%H:%M"},
                                            {"Time|Date", "%H:%M:%S|%d.%m.%y"},
                                            {"date|time", "%Y%m%d|%H%M"},
                                            {"date|hour|minute", "%Y-%m-%d|%H|%M"},
                                            {"Year|Month|Day|Hour|Minute", "%Y|%m|%d|%H|%M"},
                                            {"DD|MM|YYYY|hh|mm", "%d|%m|%Y|%H|%M"},
                                            {"YY|MM|DD|hh|mm", "%y|%m|%d|%H|%M"},
                                            {"year|doy|hhmm", "%Y|%j|%H%M"}};

static const char *save_table(SavedTable *table, uint64_t *seed, const time_t *times,
                              const double *values, int count) {
    const char *const *form = TIME_FORMS[test_below(seed, COUNT_OF(TIME_FORMS))];
    bool is_reversed = !test_below(seed, 4);
    char cells[128], time[64], value[32];
    saved_table_begin(table, seed);
    snprintf(cells, sizeof cells, "%s|%s", form[0], test_below(seed, 2) ? "Speed" : "speed (m/s)");
    saved_table_add(table, cells);
    for (int i = 0; i < count; i++) {
        int row = is_reversed ? count - 1 - i : i;
        struct tm date;
        strftime(time, sizeof time, form[1], gmtime_r(&times[row], &date));
        snprintf(cells, sizeof cells, "%s|%s", time, saved_table_number(value, values[row]));
        saved_table_add(table, cells);
    }
    return saved_table_end(table, seed);
}

static void no_way_of_saving_a_table_is_misread(void **state) {
    enum { TRIALS = 1000, MAX_ROWS = 12 };
    uint64_t seed = 19;
    for (int trial = 0; trial < TRIALS; trial++) {
        int count = 2 + test_below(&seed, MAX_ROWS - 1),
            step = (int[]){600, 1800, 3600, 21600, 86400}[test_below(&seed, 5)];
        time_t times[MAX_ROWS], first = 946684800 + 3600 * (time_t)test_below(&seed, 30 * 8760);
        double values[MAX_ROWS];
        for (int i = 0; i < count; i++) {
            times[i] = first + (time_t)i * step;
            values[i] = test_below(&seed, 160) / 4.0 - 10;
        }
        char start[32];
        SavedTable table;
        const char *text = save_table(&table, &seed, times, values, count);
        date_format((double)first, start);
        SeriesRequest request = from(start, step);
        request.column.text = "speed";
        Series series = {0};
        Diag diag;
        if (!try_load(&series, text, request, &diag)) {
            if (!strstr(diag.message, "the day or the month may come first"))
                fail_msg("%s, in:\n%s", diag.message, text);
            continue;
        }
        for (int i = 0; i < count; i++)
            if (series.count != (size_t)count || series.time[i] != i * step ||
                series.value[i] != values[i])
                fail_msg("row %d is misread, in:\n%s", i, text);
        series_free(&series);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(columns_must_be_named_unless_they_are_unambiguous),
        scratch_test(dates_count_from_the_start),
        scratch_test(dates_may_have_the_year_last),
        scratch_test(stations_and_loggers_are_read_as_they_come),
        scratch_test(the_times_of_a_gust_are_not_those_of_a_daily_row),
        scratch_test(elapsed_times_are_not_taken_for_something_else),
        scratch_test(values_are_not_taken_for_parts_of_a_date),
        scratch_test(times_of_day_go_on_past_midnight),
        scratch_test(a_column_of_zones_gives_each_row_its_offset),
        scratch_test(quality_codes_are_not_read_as_digits),
        scratch_test(a_typical_year_is_put_in_the_year_of_the_start),
        scratch_test(a_year_comes_round_on_the_same_dates),
        scratch_test(a_daily_cycle_keeps_its_period_and_phase),
        scratch_test(a_named_zone_counts_if_the_start_has_one),
        scratch_test(times_that_run_back_must_repeat_earlier_rows),
        scratch_test(marks_of_gaps_are_bridged_or_refused),
        scratch_test(real_values_are_no_marks),
        scratch_test(values_are_converted_from_the_units_of_their_column),
        scratch_test(the_times_must_cover_the_run_up_to_rounding),
        scratch_test(no_way_of_saving_a_table_is_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
