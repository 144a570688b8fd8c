/* clock.c: reads [run], and converts times to step counts. */
#include "sim/model/clock.h"

#include "io/text/date.h"
#include "solvers/compiler/math/random.h"

#include <math.h>
#include <string.h>

static const double MAX_EXACT = 0x1p53; /* steps and seeds pass through doubles */

static const Key KEYS[] = {
    {"dt", .required = true, .help = "the length of a step"},
    {"duration", .help = "the length of the run, rounded up to whole steps"},
    {"steps", .help = "the same, in steps"},
    {"seed", "1", .help = "a whole number that decides every random draw"},
    {"precision", "auto", "auto, single, double", .help = "of fields and states"},
    {"tolerance", "0.01", .help = "the relative error that a step may leave in reactions, or none"},
    {"order", "1", .help = "1 or 2: of the error in dt"},
    {"stop_when", .help = "a telemetry expression that ends the run"},
    {"start", .help = "an ISO date; t is then seconds since it"},
};
const SectionKind RUN_SECTION = {"run", SECTION_SINGLE, KEYS, COUNT_OF(KEYS)};

/* Rounds up, with a tolerance for rounding error: 0.07 / 0.01 gives 7, not 8. */
static double steps_to_reach(double time, double dt) { return ceil(time / dt * (1 - 1e-13)); }

bool clock_read_interval(ModelBuilder *builder, const Section *section, const char *key,
                         double *out) {
    Formula formula;
    if (!formula_read(&formula, &builder->language, section, key)) return false;
    if (!formula.syntax) return true;
    return formula_number(&formula, &builder->language, out) &&
           (*out > 0 ||
            diag_refuse(builder->diag, formula.place, "%s must be more than 0, not %g", key, *out));
}

static bool read_length(Clock *clock, ModelBuilder *builder, const Section *section) {
    Language *language = &builder->language;
    Formula steps, duration;
    double time = 0;
    if (!formula_read(&steps, language, section, "steps") ||
        !formula_read(&duration, language, section, "duration"))
        return false;
    if (steps.given == duration.given)
        return diag_refuse(builder->diag, steps.place,
                           steps.given ? "give steps or duration, not both"
                                       : "[run] needs 'duration' or 'steps'");
    if (steps.given) return formula_integer(&steps, language, 0, MAX_EXACT, &clock->steps);
    if (!formula_number(&duration, language, &time)) return false;
    if (time < 0 || time / clock->dt > MAX_EXACT)
        return diag_refuse(builder->diag, duration.place,
                           "duration must be from 0 to 2^53 steps, not %g", time);
    clock->steps = (int64_t)steps_to_reach(time, clock->dt);
    return true;
}

static bool read_tolerance(ModelBuilder *builder, const Section *section) {
    const IniEntry *entry = section_find(section, "tolerance");
    Formula formula;
    if (entry && strcmp(entry->value, "none") == 0) return true;
    if (!formula_read(&formula, &builder->language, section, "tolerance") ||
        !formula_number(&formula, &builder->language, &builder->tolerance))
        return false;
    return (builder->tolerance >= CLOCK_MIN_TOLERANCE && builder->tolerance < 1) ||
           diag_refuse(builder->diag, formula.place,
                       "tolerance must be at least %g and less than 1, or none; not %g",
                       CLOCK_MIN_TOLERANCE, builder->tolerance);
}

static bool read_method(ModelBuilder *builder, const Section *section) {
    enum { CHOICE_AUTO, CHOICE_SINGLE, CHOICE_DOUBLE };
    Formula formula;
    int64_t order = 0;
    int precision = 0;
    if (!formula_read(&formula, &builder->language, section, "order") ||
        !formula_integer(&formula, &builder->language, 1, 2, &order) ||
        !section_choose(section, "precision", &precision, builder->diag))
        return false;
    builder->order = (int)order;
    builder->plan.precision = precision == CHOICE_DOUBLE ? PRECISION_DOUBLE : PRECISION_SINGLE;
    builder->compensates = precision == CHOICE_AUTO;
    return read_tolerance(builder, section);
}

static bool read_start(ModelBuilder *builder, const Section *section) {
    const IniEntry *start = section_find(section, "start");
    builder->has_start = start != NULL;
    if (!start) return true;
    const DateTime *date = &builder->written_start.date;
    if (!date_parse_written(start->value, false, &builder->written_start) ||
        !(calendar_has(CALENDAR_ALL_LEAP, *date) || calendar_has(CALENDAR_360_DAY, *date)))
        return diag_refuse(builder->diag, start->place,
                           "start is a date such as 2020-03-01 or 2020-03-01T06:30, not '%s'",
                           start->value);
    builder->start_place = start->place;
    return true;
}

bool clock_read(Clock *out, ModelBuilder *builder, const Section *section) {
    Formula seed;
    if (!clock_read_interval(builder, section, "dt", &out->dt)) return false;
    builder->dt = out->dt;
    if (!read_length(out, builder, section) ||
        !formula_read(&seed, &builder->language, section, "seed") ||
        !formula_integer(&seed, &builder->language, 0, MAX_EXACT, &out->seed))
        return false;
    builder->plan.seed = mix_bits((u64)out->seed);
    builder->duration = (double)out->steps * out->dt;
    return read_method(builder, section) && read_start(builder, section) &&
           formula_read(&out->stop_when, &builder->language, section, "stop_when");
}

int64_t clock_written_steps(const Clock *clock, ModelBuilder *builder, const Ini *scenario) {
    const Diag before = *builder->diag;
    Clock written = {.dt = clock->dt};
    Ini ini;
    if (ini_parse(&ini, scenario->path, scenario->text, strlen(scenario->text), builder->diag)) {
        IniSection *run = ini_find_section(&ini, RUN_SECTION.name, NULL);
        const Section section = section_view(&ini, run, &RUN_SECTION);
        if (run && section_check(run, &RUN_SECTION, builder->diag))
            read_length(&written, builder, &section);
        ini_free(&ini);
    }
    if (builder->diag->kind == DIAG_BAD_INPUT) *builder->diag = before;
    return written.steps;
}

int64_t clock_next_due(const Clock *clock, double every, int64_t step) {
    double due = (double)step + 1;
    if (every > clock->dt) {
        double multiple = fmax(1, floor((double)step * clock->dt / every));
        while ((due = steps_to_reach(multiple * every, clock->dt)) <= (double)step) multiple++;
    }
    return due <= MAX_EXACT ? (int64_t)due : INT64_MAX;
}
