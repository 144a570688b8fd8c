/* series.c: a series is a uniform node, so only the host looks it up. */
#include "solvers/forcing/series.h"

#include "io/util/hash.h"
#include "io/util/minmax.h"
#include "solvers/forcing/directions.h"
#include "solvers/forcing/file_units.h"
#include "solvers/forcing/input_cache.h"
#include "solvers/forcing/run_calendar.h"
#include "solvers/grid/eval_point.h"

#include <math.h>
#include <string.h>

typedef struct {
    Section section;
    SeriesRequest request;
    Series series;
    int64_t first_row; /* the last row at or before the start of the run */
    Node address;      /* a variable that points to `series` */
} SeriesInput;

static const Key KEYS[] = {
    {"file", .is_text = true, .required = true, .help = "a CSV file"},
    {"column", .is_text = true,
     .help = "the heading of its values; by default, the only column beside the times"},
    {"time", .is_text = true,
     .help = "the heading of its times, or a list such as date, hour; by default, they are found"},
    {"between", .choices = "linear, hold, angle",
     .help = "its value between two rows; by default linear, or angle for a direction"},
    {"missing", .is_text = true,
     .help = "a list of the values that mean \"not measured\", whose rows are bridged"},
    {"repeat", .help = "the period with which its times come round, or year"},
    {"units", .is_text = true, .help = "to convert its values to"},
};
const SectionKind SERIES_SECTION = {"series", SECTION_NAMED, KEYS, COUNT_OF(KEYS)};

static double look_up(Item *at, const Value *values, const int *slots) {
    (void)at;
    return series_at(values[slots[0]].pointer, values[slots[1]].number);
}

const Op SERIES_LOOK_UP = {"", "", OP_RESULT_double, .varies = VARIES_TIME,
                           .run = {look_up, look_up}};

static Node series_value(Scope *scope, Symbol *symbol) {
    const SeriesInput *input = symbol->data;
    return graph_make(builder_of(scope)->graph, &SERIES_LOOK_UP, 2,
                      (Node[]){input->address, scope->time});
}

static const SymbolType SERIES_SYMBOL = {"a series", ALLOW_TIME, .value = series_value};

bool series_declare(ModelBuilder *builder, const Section *section) {
    SeriesInput *input = POOL_NEW(builder->pool, SeriesInput, 1);
    if (!input) return false;
    input->section = *section;
    return language_declare(
               &builder->language, &builder->language.names,
               (Symbol){section->name, &SERIES_SYMBOL, input, .place = section->place}) != NULL;
}

/* A series that repeats has used all its rows after one period. */
static size_t count_rows(void *data, double time) {
    const SeriesInput *input = data;
    const Series *series = &input->series;
    if (series->period && time >= series->period) return series->count;
    int64_t last = series_find_row(series, time);
    bool reads_next = series->between != SERIES_HOLD && series_row_time(series, last) < time;
    if (reads_next && (series->period || last + 1 < (int64_t)series->count)) last++;
    return MIN_OF((size_t)(last + 1 - input->first_row), series->count);
}

static bool hash_row(void *data, size_t part, InputPart *out, Diag *diag) {
    (void)diag;
    const SeriesInput *input = data;
    size_t row = series_row_index(&input->series, input->first_row + (int64_t)part);
    *out =
        (InputPart){input->request.file.text,
                    hash_number(hash_number(0, input->series.time[row]), input->series.value[row])};
    return true;
}

static SeriesKey find_key(const Section *section, const char *key) {
    const IniEntry *entry = section_find(section, key);
    return entry ? (SeriesKey){entry->value, entry->place} : (SeriesKey){.place = section->place};
}

static bool read_period(ModelBuilder *builder, const Section *section, SeriesRequest *request) {
    SeriesKey key = find_key(section, "repeat");
    request->period_place = key.place;
    request->is_yearly = key.text && strcmp(key.text, "year") == 0 &&
                         !symbol_table_find(&builder->language.names, "year");
    if (!key.text || request->is_yearly) return true;
    Formula repeat;
    return formula_read(&repeat, &builder->language, section, "repeat") &&
           formula_number(&repeat, &builder->language, &request->period) &&
           (request->period > 0 ||
            diag_refuse(builder->diag, key.place, "repeat must be more than 0, or year; not %g",
                        request->period));
}

static bool read_request(ModelBuilder *builder, const Section *section, SeriesRequest *out) {
    KeyValue file;
    int between = 0;
    if (!section_get(section, "file", &file, builder->diag) ||
        !section_choose(section, "between", &between, builder->diag))
        return false;
    *out = (SeriesRequest){{builder_input_path(builder, file.text), file.place},
                           find_key(section, "column"),
                           find_key(section, "time"),
                           find_key(section, "missing"),
                           find_key(section, "units"),
                           .between = between < 0 ? SERIES_LINEAR : between,
                           .turn = 360,
                           .has_start = builder->has_start,
                           .start = builder->written_start,
                           .is_in_seconds = file_units_are_converted(builder),
                           .end = builder->duration};
    return out->file.text && read_period(builder, section, out);
}

static bool load(ModelBuilder *builder, SeriesInput *input) {
    SeriesNotes notes;
    series_free(&input->series);
    if (!input_cache_load_series(&input->series, &notes, &input->request, builder, &input->section))
        return false;
    input->first_row = series_find_row(&input->series, 0);
    if (*notes.assumed_zone)
        builder_warn(
            builder, input->request.file.place,
            "the times of %s are local (%s), and so `start` is taken to be too; beside inputs "
            "in UTC, give `start` that clock's offset, as in 2020-03-01T00:00-07:00",
            input->request.file.text, notes.assumed_zone);
    if (notes.has_dates && !input->request.period)
        return run_calendar_follow(builder, CALENDAR_GREGORIAN, input->request.file.text,
                                   input->request.file.place);
    return file_units_agree(builder, FILE_TIME, notes.units, input->request.file.text,
                            input->request.file.place);
}

static bool read_series(ModelBuilder *builder, SeriesInput *input) {
    input->address = graph_variable(builder->graph, VARIES_PARAMETER, 0);
    if (!input->address || !read_request(builder, &input->section, &input->request) ||
        !load(builder, input))
        return false;
    graph_set(builder->graph, input->address, (Value){.pointer = &input->series});
    static const InputReader READER = {count_rows, .hash_part = hash_row};
    return builder_add_input(builder, &input->section, &READER, input);
}

bool series_read_all(ModelBuilder *builder) {
    const SymbolTable *names = &builder->language.names;
    for (size_t i = 0; i < names->symbols.count; i++)
        if (names->symbols.at[i]->type == &SERIES_SYMBOL &&
            !read_series(builder, names->symbols.at[i]->data))
            return false;
    return true;
}

/* The smallest jump of more than half a turn between two rows, or else infinity. An angle that
   counts on past a full turn has none. Far larger values are marks of gaps, such as 990. */
static double find_jump(const Series *series, double turn) {
    double jump = INFINITY;
    for (size_t row = 0; row < series->count; row++) {
        double value = series->value[row], next = row + 1 < series->count || series->period
                                                      ? series->value[(row + 1) % series->count]
                                                      : value;
        if (value < -turn / 2 * 1.01 || (value > turn * 1.01 && value <= 2 * turn)) return INFINITY;
        if (fabs(next - value) > turn / 2) jump = fmin(jump, fabs(next - value));
    }
    return jump;
}

static bool never_falls(const Series *series) {
    for (size_t row = 1; row < series->count; row++)
        if (series->value[row] < series->value[row - 1]) return false;
    return true;
}

/* In radians, from 0 to 360, or in a table that only rises, a jump may be a phase that grows. */
static bool choose_between(ModelBuilder *builder, SeriesInput *input, Node direction) {
    Turns turns;
    SeriesRequest *request = &input->request;
    if (!directions_find(&turns, builder->graph, input->address, direction, builder->diag))
        return false;
    double turn = turns.as_direction ? turns.as_direction : turns.in_wave;
    bool is_given = section_find(&input->section, "between") != NULL;
    if (!turn || (is_given && (request->between != SERIES_ANGLE || turn == request->turn)))
        return true;
    if (!is_given && !turns.as_direction) {
        double jump = find_jump(&input->series, turn);
        if (isinf(jump)) return true;
        if (turn != 360 || jump >= turn || (jump <= 270 && never_falls(&input->series)))
            return diag_refuse(builder->diag, input->section.place,
                               "'%s' is read as an angle, and jumps by %g between two rows; give "
                               "`between = angle` to go the short way round, or `between = linear`",
                               input->section.name, jump);
    }
    request->between = SERIES_ANGLE;
    request->turn = turn;
    return load(builder, input);
}

bool series_find_angles(ModelBuilder *builder) {
    const SymbolTable *names = &builder->language.names;
    Node direction = 0;
    for (size_t i = 0; i < names->symbols.count; i++) {
        if (names->symbols.at[i]->type != &SERIES_SYMBOL) continue;
        Scope scope = scope_at_centre(builder, ALLOW_TIME | ALLOW_POSITION | ALLOW_MAPS,
                                      builder_time(builder, 0));
        if (builder->wind_from.given && !(direction = formula_lower(&builder->wind_from, &scope)))
            return false;
        if (!choose_between(builder, names->symbols.at[i]->data, direction)) return false;
    }
    return true;
}

void series_free_all(ModelBuilder *builder) {
    const SymbolTable *names = &builder->language.names;
    for (size_t i = 0; i < names->symbols.count; i++)
        if (names->symbols.at[i]->type == &SERIES_SYMBOL)
            series_free(&((SeriesInput *)names->symbols.at[i]->data)->series);
}
