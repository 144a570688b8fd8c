/* input_scenario.h: cuts an output's scenario down to its wind, or to one of its maps, with what
   that reads. */
#pragma once

#include "io/ini/ini.h"
#include "io/output/dataset_reader.h"

typedef struct {
    const Ini *scenario;
    DatasetReader *reader;
    const char *log; /* of the commands */
    const char *map; /* NULL for the wind */
} InputRequest;

/* The result has no fields and no agents; a map is its output's first variable. Its files are
   relative to `path`. Refuses if a command has changed a parameter that it reads. On failure too,
   the caller calls ini_free. */
bool input_scenario_make(Ini *out, const InputRequest *request, const char *path, Diag *diag);
