/* waft.h: the public interface of libwaft.

       Waft *waft = waft_create();
       waft_set_key(waft, "field.scent.decay=0.1");
       if (waft_load(waft, "canopy.ini") != WAFT_OK || waft_run(waft) != WAFT_OK)
           fprintf(stderr, "%s\n", waft_error(waft));
       waft_destroy(waft);

   A handle holds one model, and is used by one thread at a time, but where a function says
   otherwise. A process may have many. The library never prints or exits. Strings that it returns
   belong to the handle. docs/library.md is the guide. */
#ifndef WAFT_H
#define WAFT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAFT_API __attribute__((visibility("default")))

typedef struct Waft Waft;

/* The first four are the program's exit statuses. */
typedef enum {
    WAFT_OK = 0,
    WAFT_FAILED = 1,    /* the run failed; the frames that it had written are kept */
    WAFT_BAD_INPUT = 2, /* nothing was changed or written */
    WAFT_STOPPED = 3,   /* before its end, with a checkpoint if it has an output */
    WAFT_BUSY = 4       /* it would have had to wait */
} WaftStatus;

WAFT_API const char *waft_version(void);

/* NULL without memory. waft_destroy accepts NULL. */
WAFT_API Waft *waft_create(void);
WAFT_API void waft_destroy(Waft *waft);

/* Why the last call that failed did so: "FILE:LINE: what is wrong". */
WAFT_API const char *waft_error(const Waft *waft);

/* Before loading. */

/* The command line's options, without their dashes: "output", "steps", "force" and "resume" ("yes"
   or "no"), "max-wall" (seconds since waft_create), "control", "replay", "backend", "device",
   "mode", "watchdog", "threads" and "simd". */
WAFT_API WaftStatus waft_set_option(Waft *waft, const char *name, const char *value);

/* "SECTION.KEY=VALUE" sets or adds a key of the scenario. */
WAFT_API WaftStatus waft_set_key(Waft *waft, const char *assignment);

typedef enum { WAFT_NOTE, WAFT_WARNING } WaftLevel;
typedef void WaftMessageFunction(void *data, WaftLevel level, const char *message);
WAFT_API void waft_on_message(Waft *waft, WaftMessageFunction *function, void *data);

/* Called some ten times a second while the model runs. */
typedef void WaftProgressFunction(void *data, int64_t steps_done, int64_t steps);
WAFT_API void waft_on_progress(Waft *waft, WaftProgressFunction *function, void *data);

/* Reads and checks a scenario. A text has a path too, for messages and to find its input files
   by. */
WAFT_API WaftStatus waft_load(Waft *waft, const char *path);
WAFT_API WaftStatus waft_load_text(Waft *waft, const char *path, const char *text);

/* After loading, one of waft_run, waft_start, waft_check and waft_bench. */

/* Runs to the end, and writes the output. It may follow waft_start. */
WAFT_API WaftStatus waft_run(Waft *waft);

/* The same in parts. waft_step takes fewer steps at the run's end, or if it is told to stop; while
   the model is paused, it waits. waft_finish gives the status that waft_run would, and waft_destroy
   calls it if the program has not. After WAFT_FAILED, the run is finished. */
WAFT_API WaftStatus waft_start(Waft *waft);
WAFT_API WaftStatus waft_step(Waft *waft, int64_t steps);
WAFT_API int waft_is_running(const Waft *waft); /* whether waft_step has steps to take */
WAFT_API WaftStatus waft_finish(Waft *waft);

/* As waft_step, and counts *steps down. If that takes more than `seconds`, it gives WAFT_BUSY at
   the model's next rest, which comes some ten times a second, and can be called again. */
WAFT_API WaftStatus waft_step_within(Waft *waft, int64_t *steps, double seconds);

/* Has the run stop soon. `cause`, such as "SIGTERM", must outlast it. Any thread, or a
   signal handler, may call this at any time. */
WAFT_API void waft_interrupt(Waft *waft, const char *cause);

/* Makes the first state, and describes the model in lines of text. */
WAFT_API WaftStatus waft_check(Waft *waft, const char **report);

typedef struct {
    int64_t first_step, steps;
    double ms_per_step;
} WaftTiming;

/* Runs to the end with no output. After a warm-up it times the steps, by the device's own clock,
   one by one or, where they are very short, a few together. */
WAFT_API WaftStatus waft_bench(Waft *waft, const WaftTiming **timings, size_t *count);

/* Results. Telemetry and the digest are those of the end, or of the last waft_measure. */

WAFT_API WaftStatus waft_measure(Waft *waft);

WAFT_API const char *
waft_backend(const Waft *waft); /* "cpu", "cuda", or "none" if no step was left */
WAFT_API int64_t waft_steps_done(const Waft *waft);
WAFT_API double waft_time(const Waft *waft);
WAFT_API uint64_t waft_digest(const Waft *waft); /* of the last step's fields and agents */

WAFT_API size_t waft_telemetry_count(const Waft *waft);
WAFT_API const char *waft_telemetry_name(const Waft *waft, size_t index);
WAFT_API double waft_telemetry_value(const Waft *waft, size_t index); /* its last */

/* After waft_start, has the rows of telemetry kept in memory from then on. */
WAFT_API WaftStatus waft_keep_rows(Waft *waft);

/* The rows that were kept before this step, and then one that is measured now. Each is the time,
   and then every value. The table lasts until the next call. */
WAFT_API WaftStatus waft_read_rows(Waft *waft, const double **table, size_t *rows);

/* Draws the present state in a PNG file, which it replaces, unless the model reads it. `keys` is
   NULL, or a list that ends with NULL, of changes to [view] for this picture, such as
   "view.scale=log". */
WAFT_API WaftStatus waft_draw(Waft *waft, const char *path, int width, int height,
                              const char *const *keys);

/* What the model holds, from loading on. A name is NULL past the last. */

WAFT_API const char *waft_parameter_name(const Waft *waft, size_t index);
WAFT_API double waft_parameter_value(const Waft *waft, size_t index); /* its present one */

WAFT_API const char *waft_field_name(const Waft *waft, size_t index); /* densities too */
/* Its "units" or "long_name"; NULL if it has none. */
WAFT_API const char *waft_field_label(const Waft *waft, size_t index, const char *key);

WAFT_API const char *waft_kind_name(const Waft *waft, size_t index);
WAFT_API const char *waft_state_name(const Waft *waft, size_t kind, size_t index);

WAFT_API int waft_axes(const Waft *waft);
WAFT_API int waft_cells(const Waft *waft, int axis); /* 1 along an axis that the grid lacks */
WAFT_API double waft_origin(const Waft *waft, int axis);
WAFT_API double waft_spacing(const Waft *waft, int axis);

/* The state, from waft_start on. It can be written until the run is finished. `count` must be the
   number of cells, or of the kind's agents. */

/* A field, or to read, a density. x varies fastest. */
WAFT_API WaftStatus waft_read_field(Waft *waft, const char *name, double *values, size_t count);
WAFT_API WaftStatus waft_write_field(Waft *waft, const char *name, const double *values,
                                     size_t count);

/* In the order of their ids. A name is such as "beetle.energy" or "beetle.x". */
WAFT_API WaftStatus waft_count_agents(Waft *waft, const char *kind, size_t *count);
WAFT_API WaftStatus waft_read_ids(Waft *waft, const char *kind, int64_t *ids, size_t count);
WAFT_API WaftStatus waft_read_agents(Waft *waft, const char *name, double *values, size_t count);
WAFT_API WaftStatus waft_write_agents(Waft *waft, const char *name, const double *values,
                                      size_t count);

/* The same without a copy: the model's own memory, on the host or the GPU. It holds the state until
   the next step or command. It stays allocated until it is released, also past waft_destroy. */

typedef struct WaftArray WaftArray;
typedef enum { WAFT_READ_ONLY, WAFT_WRITABLE } WaftAccess;
typedef enum { WAFT_FLOAT32, WAFT_FLOAT64, WAFT_INT64 } WaftType;

/* A field or a density, with x varying fastest. Or a column, with an item for each slot of the
   kind: "beetle.energy"; "beetle.cell.x", the place in cells from the low corner; or "beetle.id",
   which is negative where a slot is free. Densities and ids are read-only.

   On a GPU, the model's work is done when this returns; and while an array is out, each call waits
   for the work of all other streams before it starts its own. */
WAFT_API WaftStatus waft_borrow(Waft *waft, const char *name, WaftAccess access, WaftArray **array);

/* These may be called on any thread. Release an array once for each time that it was borrowed. */
WAFT_API void waft_array_release(WaftArray *array);
WAFT_API void *waft_array_data(const WaftArray *array);
WAFT_API size_t waft_array_count(const WaftArray *array);
WAFT_API WaftType waft_array_type(const WaftArray *array);
WAFT_API int waft_array_device(const WaftArray *array); /* CUDA's number, or -1 for the host */

/* A layer of a network: `weight` holds outputs x inputs, row after row, and `bias` the outputs. */
typedef struct {
    size_t outputs, inputs;
    const float *weight, *bias;
} WaftLayer;

/* Copies new weights into all the layers of [network.NAME], which keep their shapes. They act from
   the next step on, and checkpoints hold them. */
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
    double value;       /* of a probe; what an edit's cells gained; or how many agents it touched */
    int64_t id;         /* of an agent that was added */
    char why[200];      /* it was not applied */
} WaftReply;

/* Applies a line at once, between calls of waft_step. A line that is malformed or refused gives
   WAFT_BAD_INPUT. `reply`, which may be NULL, gets that to its last command. */
WAFT_API WaftStatus waft_do(Waft *waft, const char *line, WaftReply *reply);

/* Parts of waft_do's last reply, for languages in which a struct is awkward. */
WAFT_API WaftOutcome waft_reply_outcome(const Waft *waft);
WAFT_API double waft_reply_value(const Waft *waft);
WAFT_API int64_t waft_reply_id(const Waft *waft);

/* Is told every reply, on the thread that runs the model. `command` is empty for one that had been
   applied, and is now superseded. */
typedef void WaftReplyFunction(void *data, int controller, const char *command,
                               const WaftReply *reply);
WAFT_API void waft_on_reply(Waft *waft, WaftReplyFunction *function, void *data);

/* A controller lets one other thread steer the model, while it is in waft_run or waft_step. Any
   thread may make one; NULL if the model has not been started, or the id is not 1 or more. Destroy
   it before the handle. */
typedef struct WaftController WaftController;
WAFT_API WaftController *waft_controller_create(Waft *waft, int id);
WAFT_API void waft_controller_destroy(WaftController *controller);
WAFT_API const char *waft_controller_error(const WaftController *controller);

typedef enum {
    WAFT_BACK_OFF, /* spin for some microseconds, then sleep */
    WAFT_SPIN,
    WAFT_SLEEP,
    WAFT_NO_WAIT /* give WAFT_BUSY */
} WaftWait;

/* Waits only for room in the ring. `ticket`, which may be NULL, gets that of the line's first
   command; those of the others follow it. The last 16,384 replies are kept. */
WAFT_API WaftStatus waft_submit(WaftController *controller, const char *line, WaftWait wait,
                                uint64_t *ticket);
WAFT_API WaftStatus waft_await(WaftController *controller, uint64_t ticket, WaftWait wait,
                               WaftReply *reply);

typedef enum {
    WAFT_HEALTH_STEPS_DONE,
    WAFT_HEALTH_STEPS_PER_SECOND, /* of late; 0 while it is paused */
    WAFT_HEALTH_RING_DEPTH,       /* commands that wait to be served */
    WAFT_HEALTH_LATENCY,          /* seconds from submit to await, of the last command so timed */
    WAFT_HEALTH_HEARTBEAT,        /* changes while the model runs, or is paused in waft_step */
    WAFT_HEALTH_GPU_BYTES_USED,
    WAFT_HEALTH_GPU_BYTES,
    WAFT_HEALTH_GPU_LOAD /* from 0 to 1 */
} WaftHealth;

/* On any thread, from waft_start on. NaN for what is not to be had. */
WAFT_API double waft_health(const Waft *waft, WaftHealth which);

/* A line for the CPU and for each GPU. Needs no scenario. */
WAFT_API WaftStatus waft_devices(Waft *waft, const char **report);

#ifdef __cplusplus
}
#endif

#endif
