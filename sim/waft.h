/* waft.h: the public interface of libwaft.

       Waft *waft = waft_create();
       waft_set_key(waft, "field.scent.decay=0.1");
       if (waft_load(waft, "canopy.ini") != WAFT_OK || waft_run(waft) != WAFT_OK)
           fprintf(stderr, "%s\n", waft_error(waft));
       waft_destroy(waft);

   A handle holds one model, and is used by one thread at a time, except where a function says
   otherwise. A process may have many handles. The library never prints or exits. Strings that it
   returns belong to the handle. docs/library.md is the guide. */
#ifndef WAFT_H
#define WAFT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAFT_API __attribute__((visibility("default")))

typedef struct Waft Waft;

/* The first four are also the exit statuses of the waft program. */
typedef enum {
    WAFT_OK = 0,
    WAFT_FAILED = 1,    /* the run failed; the frames that it had written are kept */
    WAFT_BAD_INPUT = 2, /* nothing was changed or written */
    WAFT_STOPPED = 3,   /* stopped early, with a checkpoint if the run has an output */
    WAFT_BUSY = 4       /* the call would have had to wait */
} WaftStatus;

WAFT_API const char *waft_version(void);

/* waft_create returns NULL if out of memory. waft_destroy accepts NULL. */
WAFT_API Waft *waft_create(void);
WAFT_API void waft_destroy(Waft *waft);

/* The message of the last failed call: "FILE:LINE: what is wrong". */
WAFT_API const char *waft_error(const Waft *waft);

/* Before loading. */

/* The command line's options, without their dashes: "output", "steps", "force" and "resume" ("yes"
   or "no"), "max-wall" (seconds since waft_create), "control", "replay", "backend", "device",
   "mode", "watchdog", "threads", "simd" and "reach". */
WAFT_API WaftStatus waft_set_option(Waft *waft, const char *name, const char *value);

/* "SECTION.KEY=VALUE" sets or adds a key of the scenario. */
WAFT_API WaftStatus waft_set_key(Waft *waft, const char *assignment);

/* Gives [map.NAME] a copy of these values, one for each cell with x varying fastest, in place of
   its `value` or `file`. Before loading, the array is an input of the run. It may also be called
   between steps: the array is then state, which checkpoints hold, and must not change the
   solids. */
WAFT_API WaftStatus waft_set_map(Waft *waft, const char *name, const double *values, size_t count);

/* Keeps up to 512 MiB of what is read for maps and series, for the runs after waft_reset. Without
   this call, that begins with the first reset. */
WAFT_API WaftStatus waft_keep_inputs(Waft *waft);

typedef enum { WAFT_NOTE, WAFT_WARNING } WaftLevel;
typedef void WaftMessageFunction(void *data, WaftLevel level, const char *message);
WAFT_API void waft_on_message(Waft *waft, WaftMessageFunction *function, void *data);

/* Called about ten times a second while the model runs. */
typedef void WaftProgressFunction(void *data, int64_t steps_done, int64_t steps);
WAFT_API void waft_on_progress(Waft *waft, WaftProgressFunction *function, void *data);

/* Reads and checks a scenario. waft_load_text also takes a path, for messages and to resolve the
   scenario's input files. */
WAFT_API WaftStatus waft_load(Waft *waft, const char *path);
WAFT_API WaftStatus waft_load_text(Waft *waft, const char *path, const char *text);

/* The path of each output that the run writes; NULL if the index is out of range. */
WAFT_API const char *waft_output_path(const Waft *waft, size_t index);
/* Before starting: gives each output whose name is taken the first free one of a-2.nc, a-3.nc... */
WAFT_API WaftStatus waft_number_outputs(Waft *waft);
/* Before starting: refuses a name that is taken, or cannot be written. It changes no file. */
WAFT_API WaftStatus waft_check_outputs(Waft *waft);

/* After loading, call one of waft_run, waft_start, waft_check and waft_bench. */

/* Runs to the end, and writes the output. It may follow waft_start. */
WAFT_API WaftStatus waft_run(Waft *waft);

/* waft_run in separate calls. waft_step takes fewer steps if the run ends or is stopped, and blocks
   while the model is paused. waft_finish returns the status that waft_run would; waft_destroy calls
   it if the caller has not. After WAFT_FAILED, the run is finished. */
WAFT_API WaftStatus waft_start(Waft *waft);
WAFT_API WaftStatus waft_step(Waft *waft, int64_t steps);
WAFT_API int waft_is_running(const Waft *waft); /* whether waft_step has steps to take */
WAFT_API WaftStatus waft_finish(Waft *waft);

/* As waft_step, and subtracts the steps taken from *steps. Once `seconds` have passed, it returns
   WAFT_BUSY at the next break between batches of steps (about ten a second), and can be called
   again. */
WAFT_API WaftStatus waft_step_within(Waft *waft, int64_t *steps, double seconds);

/* Prepares another run on the same back end, with the kernels that it has compiled:

       waft_reset(waft);
       waft_set_key(waft, "parameters.D=0.5");
       waft_reload(waft);
       waft_run(waft);

   waft_reset finishes a run that is open, and frees its model. The handle is then as just before
   its first load, with the keys, maps and options that it had, but for "force" and "resume". Keys,
   maps and the options "output", "steps", "force", "resume" and "max-wall" that are set now hold
   for one run. waft_reload loads the scenario's text as it was last read. Unless one of "output",
   "force" and "resume" is set, the run numbers its outputs as waft_number_outputs does.

   Destroy the controllers first. No thread may call waft_health during waft_reset. */
WAFT_API WaftStatus waft_reset(Waft *waft);
WAFT_API WaftStatus waft_reload(Waft *waft);

/* Makes a new handle as `model` would be after waft_reset, and leaves `model` as it is. So changes
   can be tried with waft_reload before a run is ended for them. Destroy the trial before `model` is
   reset or destroyed. */
WAFT_API WaftStatus waft_prepare_trial(Waft *trial, const Waft *model);

/* Asks the run to stop soon. The string `cause`, such as "SIGTERM", must outlive the run. Any
   thread, or a signal handler, may call this at any time. */
WAFT_API void waft_interrupt(Waft *waft, const char *cause);

/* Builds the initial state, surveys the run's wind and D, and describes the model in lines of text.
 */
WAFT_API WaftStatus waft_check(Waft *waft, const char **report);

typedef struct {
    int64_t first_step, steps;
    double ms_per_step;
} WaftTiming;

/* Runs to the end with no output. After a warm-up it times the steps, by the device's own clock,
   one by one or, where they are very short, a few together. */
WAFT_API WaftStatus waft_bench(Waft *waft, const WaftTiming **timings, size_t *count);

/* Results. The telemetry and the digest are as of the run's end, or of the last waft_measure. */

WAFT_API WaftStatus waft_measure(Waft *waft);

WAFT_API const char *
waft_backend(const Waft *waft); /* "cpu", "cuda", or "none" if no step was left */
WAFT_API int64_t waft_steps_done(const Waft *waft);
WAFT_API double waft_time(const Waft *waft);
/* `key` is "units" or "calendar", as CF has them. Returns NULL if the run has no `start`. */
WAFT_API const char *waft_time_label(Waft *waft, const char *key);
WAFT_API uint64_t waft_digest(const Waft *waft); /* of the last step's fields and agents */

WAFT_API size_t waft_telemetry_count(const Waft *waft);
WAFT_API const char *waft_telemetry_name(const Waft *waft, size_t index);
WAFT_API double waft_telemetry_value(const Waft *waft, size_t index); /* latest */

/* After waft_start: records the rows of telemetry, receptors and fates in memory from now on. */
WAFT_API WaftStatus waft_keep_rows(Waft *waft);

/* Returns the rows recorded before the current step, and then one measured now. Each row is the
   time, and then every telemetry value. The table is valid until the next call. */
WAFT_API WaftStatus waft_read_rows(Waft *waft, const double **table, size_t *rows);

/* Draws the current state to a PNG file; or SVG or PDF, by the name's ending. An existing file is
   replaced, unless it is one of the model's inputs. `keys` is NULL, or a NULL-terminated list of
   changes to [view] for this picture, such as "view.scale=log". */
WAFT_API WaftStatus waft_draw(Waft *waft, const char *path, int width, int height,
                              const char *const *keys);

/* The model's contents, from loading on. A name is NULL if the index is out of range. */

WAFT_API const char *waft_parameter_name(const Waft *waft, size_t index);
WAFT_API double waft_parameter_value(const Waft *waft, size_t index); /* current */

WAFT_API const char *waft_field_name(const Waft *waft, size_t index); /* densities too */
/* `key` is "units" or "long_name". Returns NULL if the field has no such label. */
WAFT_API const char *waft_field_label(const Waft *waft, size_t index, const char *key);

WAFT_API const char *waft_map_name(const Waft *waft, size_t index); /* a vector has NAME.u ... */

WAFT_API const char *waft_kind_name(const Waft *waft, size_t index);
WAFT_API const char *waft_state_name(const Waft *waft, size_t kind, size_t index);
WAFT_API int waft_state_holds_ids(const Waft *waft, size_t kind, size_t index);
WAFT_API const char *waft_state_label(const Waft *waft, size_t kind, size_t index, size_t value);
WAFT_API int waft_kind_has_fates(const Waft *waft, size_t kind);

/* Statistics, and deposits such as "dust_deposited". The labels are as for a field. */
WAFT_API const char *waft_statistic_name(const Waft *waft, size_t index);
WAFT_API const char *waft_statistic_label(const Waft *waft, size_t index, const char *key);
WAFT_API int waft_statistic_has_axis(const Waft *waft, size_t index, int axis);
/* The coordinate that `at.x`, `at.y` or `at.z` gives; else NaN. */
WAFT_API double waft_statistic_plane(const Waft *waft, size_t index, int axis);

WAFT_API const char *waft_receptor_set_name(const Waft *waft, size_t set);
WAFT_API const char *waft_receptor_name(const Waft *waft, size_t set, size_t index);
WAFT_API double waft_receptor_coordinate(const Waft *waft, size_t set, size_t index, int axis);
/* What the set samples, and its units or NULL. */
WAFT_API const char *waft_receptor_field(const Waft *waft, size_t set, size_t index);
WAFT_API const char *waft_receptor_units(const Waft *waft, size_t set, size_t index);

WAFT_API int waft_axes(const Waft *waft);
WAFT_API int waft_cells(const Waft *waft, int axis); /* 1 along an axis that the grid lacks */
WAFT_API double waft_origin(const Waft *waft, int axis);
WAFT_API double waft_spacing(const Waft *waft, int axis);

/* The grid's projection as WKT; NULL if it has neither `lonlat` nor `crs`. */
WAFT_API const char *waft_crs(const Waft *waft);
/* Turns x and y into longitudes and latitudes, in place, as the output has them. */
WAFT_API WaftStatus waft_to_lonlat(Waft *waft, double *x, double *y, size_t count);

/* The state, from waft_start on. It can be written until the run is finished. `count` must be the
   number of cells, or of the kind's agents. */

/* A field; a density can be read but not written. x varies fastest. */
WAFT_API WaftStatus waft_read_field(Waft *waft, const char *name, double *values, size_t count);
WAFT_API WaftStatus waft_write_field(Waft *waft, const char *name, const double *values,
                                     size_t count);

/* A map, at the present time. */
WAFT_API WaftStatus waft_read_map(Waft *waft, const char *name, double *values, size_t count);

/* Agents are in id order. `name` is, for example, "beetle.energy" or "beetle.x". */
WAFT_API WaftStatus waft_count_agents(Waft *waft, const char *kind, size_t *count);
/* Of a kind, or in a state that holds ids, such as "beetle.mother". */
WAFT_API WaftStatus waft_read_ids(Waft *waft, const char *name, int64_t *ids, size_t count);
WAFT_API WaftStatus waft_read_agents(Waft *waft, const char *name, double *values, size_t count);
WAFT_API WaftStatus waft_write_agents(Waft *waft, const char *name, const double *values,
                                      size_t count);

/* What is gathered over the run. `count` must be the number of values. */

/* A statistic as it stands: a value for each cell along the axes that it has, x varying fastest. */
WAFT_API WaftStatus waft_read_statistic(Waft *waft, const char *name, double *values, size_t count);

/* The periods of [receptors.SET] that have ended since waft_keep_rows. The column "time" has the
   end of each. A field has a value for each period and receptor, with the receptor varying fastest.
 */
WAFT_API WaftStatus waft_count_periods(Waft *waft, const char *set, size_t *count);
WAFT_API WaftStatus waft_read_receptors(Waft *waft, const char *set, const char *column,
                                        double *values, size_t count);

/* The agents of a kind that have gone since waft_keep_rows, in the order of the output's rows. The
   columns are "time", "cause", the axes and the states; "id", and a state that holds ids, are read
   as ids. */
typedef enum { WAFT_DIED, WAFT_CAUGHT, WAFT_LEFT } WaftCause;
WAFT_API WaftStatus waft_count_fates(Waft *waft, const char *kind, size_t *count);
WAFT_API WaftStatus waft_read_fates(Waft *waft, const char *kind, const char *column,
                                    double *values, size_t count);
WAFT_API WaftStatus waft_read_fate_ids(Waft *waft, const char *kind, const char *column,
                                       int64_t *ids, size_t count);

/* Zero-copy access to the model's own memory, on the host or the GPU. An array holds the state
   until the next step or command. It stays allocated until it is released, even after
   waft_destroy. */

typedef struct WaftArray WaftArray;
typedef enum { WAFT_READ_ONLY, WAFT_WRITABLE } WaftAccess;
typedef enum { WAFT_FLOAT32, WAFT_FLOAT64, WAFT_INT64 } WaftType;

/* Borrows a field, a density or a steady map, with x varying fastest; or an agent column, with an
   element for each slot of the kind: "beetle.energy"; "beetle.cell.x", the position in cells from
   the low corner; or "beetle.id", which is negative for a free slot. Densities, maps and ids are
   read-only.

   On a GPU, the model's work is complete when this returns. While any array is borrowed, each call
   waits for the work of all other streams before it starts its own. */
WAFT_API WaftStatus waft_borrow(Waft *waft, const char *name, WaftAccess access, WaftArray **array);

/* These may be called on any thread. Release an array once for each time that it was borrowed. */
WAFT_API void waft_array_release(WaftArray *array);
WAFT_API void *waft_array_data(const WaftArray *array);
WAFT_API size_t waft_array_count(const WaftArray *array);
WAFT_API WaftType waft_array_type(const WaftArray *array);
WAFT_API int waft_array_device(const WaftArray *array); /* CUDA ordinal, or -1 for the host */

/* A layer of a network. `weight` is outputs x inputs, row-major; `bias` has `outputs` elements. */
typedef struct {
    size_t outputs, inputs;
    const float *weight, *bias;
} WaftLayer;

/* Copies new weights into all the layers of [network.NAME], whose shapes cannot change. The weights
   apply from the next step on, and are saved in checkpoints. */
WAFT_API WaftStatus waft_set_weights(Waft *waft, const char *name, const WaftLayer *layers,
                                     size_t count);

/* Commands, from waft_start on: lines of text, as docs/steering.md describes. */

typedef enum {
    WAFT_APPLIED,
    WAFT_WAITING,    /* for a later step; an edit after the last one waits for a longer run */
    WAFT_SUPERSEDED, /* a later writer has set the same target at that step */
    WAFT_REFUSED
} WaftOutcome;

typedef struct {
    WaftOutcome outcome;
    int64_t step, time; /* the steps done, and the command's Lamport time */
    double value;       /* a probe's result; a field edit's total gain; or the agents affected */
    int64_t id;         /* of an agent that was added */
    char why[200];      /* the reason, if it was not applied */
} WaftReply;

/* Applies a line immediately, between calls of waft_step. Returns WAFT_BAD_INPUT if the line is
   malformed or refused. `reply`, which may be NULL, receives the reply to the line's last
   command. */
WAFT_API WaftStatus waft_do(Waft *waft, const char *line, WaftReply *reply);

/* Parts of waft_do's last reply, for languages in which a struct is awkward. */
WAFT_API WaftOutcome waft_reply_outcome(const Waft *waft);
WAFT_API double waft_reply_value(const Waft *waft);
WAFT_API int64_t waft_reply_id(const Waft *waft);

/* Called for every reply, on the thread that runs the model. `command` is empty when the reply
   reports that a command applied earlier has been superseded. */
typedef void WaftReplyFunction(void *data, int controller, const char *command,
                               const WaftReply *reply);
WAFT_API void waft_on_reply(Waft *waft, WaftReplyFunction *function, void *data);

/* A controller lets one other thread steer the model while it is in waft_run or waft_step. Any
   thread may create one. Creation returns NULL if the model has not been started, or if `id` is
   less than 1. Destroy the controller before the handle. */
typedef struct WaftController WaftController;
WAFT_API WaftController *waft_controller_create(Waft *waft, int id);
WAFT_API void waft_controller_destroy(WaftController *controller);
WAFT_API const char *waft_controller_error(const WaftController *controller);

typedef enum {
    WAFT_BACK_OFF, /* spin for some microseconds, then sleep */
    WAFT_SPIN,
    WAFT_SLEEP,
    WAFT_NO_WAIT /* return WAFT_BUSY */
} WaftWait;

/* waft_submit waits only for space in the command ring. `ticket`, which may be NULL, receives the
   ticket of the line's first command; the others' tickets are consecutive. The last 16,384 replies
   are kept. */
WAFT_API WaftStatus waft_submit(WaftController *controller, const char *line, WaftWait wait,
                                uint64_t *ticket);
WAFT_API WaftStatus waft_await(WaftController *controller, uint64_t ticket, WaftWait wait,
                               WaftReply *reply);

typedef enum {
    WAFT_HEALTH_STEPS_DONE,
    WAFT_HEALTH_STEPS_PER_SECOND, /* recent rate; 0 while paused */
    WAFT_HEALTH_RING_DEPTH,       /* commands that wait to be served */
    WAFT_HEALTH_LATENCY,          /* seconds from submit to await, for the last one measured */
    WAFT_HEALTH_HEARTBEAT,        /* changes while the model runs, or is paused in waft_step */
    WAFT_HEALTH_GPU_BYTES_USED,
    WAFT_HEALTH_GPU_BYTES,
    WAFT_HEALTH_GPU_LOAD /* from 0 to 1 */
} WaftHealth;

/* On any thread, from waft_start on. Returns NaN if the value is not available. */
WAFT_API double waft_health(const Waft *waft, WaftHealth which);

/* Reports a line for the CPU and for each GPU. Needs no scenario. */
WAFT_API WaftStatus waft_devices(Waft *waft, const char **report);

#ifdef __cplusplus
}
#endif

#endif
