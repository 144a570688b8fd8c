/* output_catalogue.h: builds a catalogue from an output's variables: its grid, fields, kinds,
   metrics and receptors. */
#pragma once

#include "io/ini/ini.h"
#include "io/output/dataset_reader.h"
#include "sim/scene/catalogue.h"
#include "solvers/compiler/graph/pool.h"

/* Everything that the catalogue points to is allocated in the pool, whose Diag reports a
   failure. */
bool output_catalogue_read(Catalogue *out, DatasetReader *reader, const char *path, Pool *pool);

/* Adds what only the scenario says: which axes are periodic, and the maps that its [view] names and
   that the output omits. Call it again after a change of [view]. */
bool output_catalogue_complete(Catalogue *catalogue, const Ini *scenario, Pool *pool);

/* Returns the command log, "" if the output has none, or NULL on failure. */
const char *output_catalogue_read_log(DatasetReader *reader, Pool *pool);

/* The value of one of the scenario's parameters. False if the command log may have changed it. */
bool output_catalogue_read_parameter(DatasetReader *reader, const char *log,
                                     const IniEntry *parameter, double *out);
