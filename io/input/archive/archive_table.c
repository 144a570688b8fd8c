/* archive_table.c: presents a table as a profile: one coordinate, and the column that the map asks
   for along it. */
#include "io/input/archive/archive_formats.h"

#include "io/csv/gaps.h"
#include "io/csv/heading.h"
#include "io/csv/row_form.h"
#include "io/csv/time_columns.h"
#include "io/text/word.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double at, value;
    size_t row;
} ProfilePoint;

typedef struct {
    Archive *archive;
    Csv *csv;
    int along, column; /* of the coordinate, and of the values */
    int axis;
    Diag *diag;
} Profile;

static Span first_word(const Csv *csv, int column) {
    return heading_first_word(span_of(csv_heading(csv, column)));
}

/* The heights' names may as well be those of values, as in a profile of depth along x. Beside
   heights, a level is a row's number. */
static const char *const AXIS_NAMES[] = {"x easting lon long longitude", "y northing lat latitude",
                                         "z", "height hght altitude alt elevation elev depth",
                                         "level"};
enum { VERTICAL = 3, NO_AXIS = COUNT_OF(AXIS_NAMES) };

/* x_m and "z above ground" are coordinates, but x_wind and z0 are not. */
static bool names_coordinate(const Csv *csv, int column) {
    Span rest = heading_name(span_of(csv_heading(csv, column)));
    heading_take_word(&rest);
    if (!span_is_empty(rest) && word_is_digit(*rest.begin)) return false;
    Span word = heading_take_word(&rest);
    return span_is_empty(word) || !span_is_empty(heading_find_length(word)) ||
           word_is_among(word, "in above below agl asl pos position coord coordinate axis utm deg");
}

static bool varies(const Csv *csv, int column) {
    for (size_t row = 1; row < csv_row_count(csv); row++)
        if (!span_equals(csv_cell(csv, row, column), csv_cell(csv, 0, column))) return true;
    return false;
}

static int axis_of(const Profile *profile, int column) {
    int axis = 0;
    while (axis < NO_AXIS && !word_is_among(first_word(profile->csv, column), AXIS_NAMES[axis]))
        axis++;
    if (axis < VERTICAL && !names_coordinate(profile->csv, column)) return NO_AXIS;
    return axis < NO_AXIS && column != profile->column && varies(profile->csv, column) ? axis
                                                                                       : NO_AXIS;
}

static bool refuse_without_axis(const Profile *profile) {
    const Csv *csv = profile->csv;
    TimeColumns times = time_columns_find(csv, profile->column, false);
    int first = time_columns_first(&times);
    if (time_columns_is_named_time(csv, first) ||
        (times.of[PART_NUMBER] == CSV_NO_COLUMN && row_form_is_value(csv_cell(csv, 0, first))))
        return archive_refuse(profile->archive, profile->diag,
                              "this is a table of times; read it with [series.NAME], not as a map");
    archive_refuse(profile->archive, profile->diag,
                   "a profile needs a column that is headed x, y, z, height or depth, and that "
                   "varies; its headings are ");
    return csv_append_headings(csv, profile->diag);
}

static bool choose_axis(Profile *profile) {
    profile->axis = NO_AXIS;
    for (int column = 0; profile->axis >= VERTICAL && column < csv_column_count(profile->csv);
         column++) {
        int axis = axis_of(profile, column);
        if (axis >= profile->axis) continue;
        profile->axis = axis;
        profile->along = column;
        if (axis == VERTICAL && csv_column_count(profile->csv) == 2) break;
    }
    if (profile->axis == NO_AXIS) return refuse_without_axis(profile);
    if (profile->axis >= VERTICAL) profile->axis = 2;
    return profile->axis < profile->archive->request.axes ||
           archive_refuse(profile->archive, profile->diag,
                          "the profile runs along '%s', but the grid has no %c axis; head that "
                          "column with the axis that stands for it, such as %c",
                          csv_heading(profile->csv, profile->along), 'x' + profile->axis,
                          'x' + profile->archive->request.axes - 1);
}

/* In a table of two columns, the second is the value even if it is headed y or z. */
static bool choose_values(Profile *profile) {
    const Csv *csv = profile->csv;
    int others = 0, other = CSV_NO_COLUMN, second_axis = CSV_NO_COLUMN;
    for (int column = 0; column < csv_column_count(csv); column++) {
        if (column == profile->along ||
            (column != profile->column && time_columns_is_counter(csv, column)))
            continue;
        if (axis_of(profile, column) < VERTICAL) second_axis = column;
        other = column;
        others++;
    }
    if (second_axis != CSV_NO_COLUMN && others > 1)
        return archive_refuse(
            profile->archive, profile->diag,
            "a table is read as a profile along one axis, but both '%s' and '%s' vary; save a grid "
            "of values as netCDF or GeoTIFF, or read points with [source.NAME] or [agents.KIND]",
            csv_heading(csv, profile->along), csv_heading(csv, second_axis));
    if (profile->column == CSV_NO_COLUMN && others == 1) profile->column = other;
    if (profile->column != CSV_NO_COLUMN) return true;
    archive_refuse(profile->archive, profile->diag,
                   others ? "it has several columns of values; give `variable`, one of "
                          : "it needs a column of values, but has only ");
    return csv_append_headings(csv, profile->diag);
}

static int compare_points(const void *first, const void *second) {
    const ProfilePoint *a = first, *b = second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at)
                          : (a->row > b->row) - (a->row < b->row);
}

static bool sort_rows(const Profile *profile, double *at, double *values) {
    const Csv *csv = profile->csv;
    size_t count = csv_row_count(csv);
    ProfilePoint *points = calloc(count, sizeof *points);
    if (!points) return diag_no_memory(profile->diag);
    for (size_t row = 0; row < count; row++)
        points[row] = (ProfilePoint){at[row], values[row], row};
    qsort(points, count, sizeof *points, compare_points);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        at[i] = points[i].at;
        values[i] = points[i].value;
        if (i == 0 || at[i] > at[i - 1]) continue;
        csv_refuse_cell(csv, points[i].row, profile->along, "is on line ", profile->diag);
        ok =
            diag_append(profile->diag, "%d too; a profile has one row for each place, and no times",
                        csv_row_place(csv, points[i - 1].row).line);
    }
    free(points);
    return ok;
}

/* A mark such as -9999 is a gap, as a fill value is. 99.9 and 999 may as well be measured. */
static bool copy_values(const Profile *profile, double *values) {
    size_t count = csv_row_count(profile->csv);
    if (!gaps_copy_column(profile->csv, profile->column, NULL, values, profile->diag)) return false;
    for (size_t first;
         (first = gaps_find_mark(profile->csv, profile->column, values, false)) < count;) {
        double mark = values[first];
        if (mark > 0 && mark < 1000)
            return gaps_refuse_mark(profile->csv, first, profile->column, values, profile->diag);
        for (size_t row = first; row < count; row++)
            if (values[row] == mark) values[row] = NAN;
    }
    return true;
}

static bool holds_directions(const Profile *profile, const double *values) {
    const char *heading = csv_heading(profile->csv, profile->column);
    Span units = csv_units(profile->csv, profile->column);
    for (size_t row = 0; row < csv_row_count(profile->csv); row++)
        if (values[row] < -180 || values[row] > 360) return false;
    if (memchr(units.begin, '/', span_length(units))) return false;
    return word_is_among(first_word(profile->csv, profile->column), "dir wd wdir dd drct from") ||
           !span_is_empty(heading_find_word(span_of(heading), "wd wdir")) ||
           strcasestr(heading, "direction") ||
           (strcasestr(heading, "dir") &&
            (strcasestr(heading, "wind") || strcasestr(heading, "cur") ||
             strcasestr(heading, "deg")));
}

/* A wind that veers from 350 to 10 with height goes on to 370, so that it is not interpolated
   through south. */
static void unwrap_direction(const Profile *profile, double *values) {
    double before = NAN;
    for (size_t row = 0; row < csv_row_count(profile->csv); row++) {
        if (fabs(values[row] - before) > 180)
            values[row] = before + remainder(values[row] - before, 360);
        if (!isnan(values[row])) before = values[row];
    }
}

/* The array's values are allocated, and not yet filled. */
static double *add_array(const Profile *profile, const char *name, const char *dimension,
                         Span units) {
    ArchiveArray *array = archive_add_array(profile->archive, name);
    if (!array || !(array->dimensions[0] = strdup(dimension))) return NULL;
    array->kind = ARRAY_FLOAT;
    array->item_bytes = sizeof(double);
    array->rank = 1;
    array->shape[0] = csv_row_count(profile->csv);
    if (!span_is_empty(units) && !archive_add_text(array, "units", units.begin, span_length(units)))
        return NULL;
    return array->values = calloc(array->shape[0], sizeof *array->values);
}

static bool add_arrays(const Profile *profile) {
    const Csv *csv = profile->csv;
    const char *variable = profile->archive->request.variable,
               axis[] = {(char)('X' + profile->axis), '\0'};
    char dimension[16];
    span_print(first_word(csv, profile->along), dimension, sizeof dimension);
    double *at =
        add_array(profile, dimension, dimension, csv_coordinate_units(csv, profile->along));
    double *values = at ? add_array(profile, variable ? variable : "profile", dimension,
                                    csv_units(csv, profile->column))
                        : NULL;
    if (!values || !archive_add_text(&profile->archive->arrays.at[0], "axis", axis, 1))
        return diag_no_memory(profile->diag);
    if (!csv_copy_column(csv, profile->along, at, profile->diag) || !copy_values(profile, values) ||
        !sort_rows(profile, at, values))
        return false;
    if (holds_directions(profile, values)) unwrap_direction(profile, values);
    return true;
}

static bool open_table(Archive *archive, const char *path, Diag *diag) {
    Profile profile = {archive, .column = CSV_NO_COLUMN, .diag = diag};
    const char *variable = archive->request.variable;
    archive->is_table = true;
    bool ok = csv_read(&profile.csv, path, archive->place, diag) &&
              (csv_row_count(profile.csv) ||
               archive_refuse(archive, diag, "there are no rows under the headings")) &&
              (!variable || csv_find_column(profile.csv, variable, archive->place, "variable",
                                            &profile.column, diag)) &&
              choose_axis(&profile) && choose_values(&profile) &&
              (!profile.along || !profile.column || csv_ignore_first_column(profile.csv, diag)) &&
              add_arrays(&profile);
    csv_free(profile.csv);
    return ok;
}

bool table_is_named(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && word_is_among(span_of(extension), ".csv .tsv .tab .txt .dat .prn");
}

const ArchiveFormat ARCHIVE_TABLE = {.open = open_table};
