/* map_time.c: reads `repeat`, and records what a map's times count in. */
#include "solvers/forcing/map_time.h"

#include "solvers/forcing/file_units.h"
#include "solvers/forcing/run_calendar.h"

#include <string.h>

bool map_time_read(ModelBuilder *builder, const Section *section, GriddedRequest *request) {
    request->has_start = builder->has_start;
    request->start = builder->written_start.date;
    request->duration = builder->duration;
    const IniEntry *repeat = section_find(section, "repeat");
    if (!repeat) return true;
    request->repeats_yearly =
        strcmp(repeat->value, "year") == 0 && !symbol_table_find(&builder->language.names, "year");
    Formula formula;
    return request->repeats_yearly ||
           (formula_read(&formula, &builder->language, section, "repeat") &&
            formula_number(&formula, &builder->language, &request->repeat) &&
            (request->repeat > 0 ||
             diag_refuse(builder->diag, repeat->place,
                         "repeat must be more than 0, or year; not %g", request->repeat)));
}

bool map_time_check(ModelBuilder *builder, const Gridded *file, const GriddedRequest *request) {
    const Timeline *timeline = gridded_timeline(file);
    const TimeBasis *basis = &timeline->basis;
    if (builder->has_start && basis->has_dates && !timeline->is_yearly)
        return run_calendar_follow(builder, basis->calendar, request->path, request->file_place);
    return file_units_agree(builder, FILE_TIME, basis->units, request->path, request->file_place);
}
