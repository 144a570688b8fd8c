/* options.h: the run options (back end, output path, --set and so on), as opposed to the scenario's
   keys. */
#pragma once

#include "io/util/byte_cache.h"
#include "io/util/diag.h"
#include "io/util/list.h"
#include "io/util/wall_clock.h"
#include "sim/waft.h"
#include "solvers/runtime/parallel/ranks.h"

typedef enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU } BackendChoice;
typedef enum {
    MODE_CHOICE_AUTO,
    MODE_CHOICE_LAUNCHES,
    MODE_CHOICE_GRAPH,
    MODE_CHOICE_PERSISTENT
} ModeChoice;

/* A value that a command has given to a parameter, in place of its definition. */
typedef struct {
    const char *name;
    double number;
} ParameterOverride;

typedef LIST(ParameterOverride) ParameterOverrides;

/* SECTION.KEY=VALUE, and the origin that error messages give for it. */
typedef struct {
    char *text, *origin;
} Assignment;

/* Owns its strings. A zeroed Options has the defaults. */
typedef struct Options {
    char *output, *steps, *simd, *control, *replay; /* NULL: not given */
    LIST(Assignment) assignments;
    const ParameterOverride *overrides; /* borrowed */
    size_t override_count;
    struct GivenMaps *given_maps; /* borrowed, or NULL, as is the cache; see program_inputs.h */
    ByteCache *input_cache;
    bool force, resume;
    bool is_member;    /* of a sweep, which names all its outputs */
    bool splits_cells; /* the grid is a convergence study's, with each given cell split in two */
    double max_wall, started_at; /* a limit in seconds, or 0; and its start, by wall_seconds */
    _Atomic(const char *) interrupted_by;
    const struct Options *parent; /* borrowed, or NULL: stopping the parent stops this run too */
    BackendChoice backend;
    ModeChoice mode;
    double watchdog; /* seconds, or 0 */
    bool backend_given, device_given;
    int device, threads;
    Ranks *ranks; /* borrowed, or NULL: the processes over which the grid is decomposed */
    int reach;    /* the halo reach, as in Decomposition; 0 for the default */

    WaftMessageFunction *on_message;
    WaftProgressFunction *on_progress;
    WaftReplyFunction *on_reply;
    void *message_data, *progress_data, *reply_data;
} Options;

bool options_set(Options *options, const char *name, const char *value, Diag *diag);
bool options_assign(Options *options, const char *assignment, Diag *diag); /* as --set does */
bool options_assign_from(Options *options, const char *assignment, const char *origin, Diag *diag);
void options_free(Options *options);

/* On failure too, the caller calls options_free. */
bool options_copy(Options *out, const Options *from, Diag *diag);

/* Validates the user's settings, and uses their back end unless an option implies another. */
bool options_apply_settings(Options *options, Diag *diag);

void options_log(const Options *options, WaftLevel level, const char *format, ...) PRINTF_LIKE(3);
void options_show_progress(const Options *options, int64_t steps_done, int64_t steps);

/* The path of --replay or --control, or NULL. */
const char *options_command_file(const Options *options);

/* What has asked the run to stop, such as a signal or --max-wall; or NULL. */
const char *options_stop_reason(const Options *options);
