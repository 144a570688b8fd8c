/* live_run.c: steps the model at the rate limit that the user has chosen. */
#include "sim/api/live_run.h"

#include "io/util/nice_number.h"
#include "io/util/thread.h"
#include "sim/api/handle.h"
#include "sim/live/observer.h"
#include "sim/steer/command_loop.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/statistics/statistic_section.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { WINDOW_CONTROLLER = 1 };
static const int64_t ENDLESS = 1000000000000;
static const double BATCHES_PER_SECOND = 120, MIN_DEFAULT_RATE = 10;

/* `shared` is the first member, so that a LiveRun pointer converts to a LiveRunImpl pointer. */
typedef struct {
    LiveRun shared;
    const Waft *prototype;
    LiveRunConfig config;
    char *text;
    Observer *observer;
    double last_cost;
    pthread_t thread;
    bool has_thread;
} LiveRunImpl;

static bool find_tunables(LiveRun *live_run, Diag *diag) {
    Language *language = &live_run->waft->simulation.model->builder.language;
    const SymbolTable *stable_names = &live_run->waft->model.builder.language.names;
    for (size_t i = 0; i < stable_names->symbols.count; i++) {
        const Symbol *symbol = language->names.symbols.at[i];
        if (symbol->type != &PARAMETER_SYMBOL) continue;
        double number = parameter_number(language, symbol);
        TunableParameter tunable = {stable_names->symbols.at[i]->name, (int)i, number, number};
        Dependence dependence = DEPENDENCE_NONE;
        if (!parameter_preview_change(language, symbol, 2 * fabs(tunable.initial) + 1, &dependence,
                                      diag))
            return false;
        if (dependence != DEPENDENCE_SIZE && isfinite(tunable.initial) &&
            !LIST_PUSH(live_run->tunables, tunable))
            return diag_no_memory(diag);
    }
    return true;
}

static bool find_editable(LiveRun *live_run) {
    ModelBuilder *builder = &live_run->waft->model.builder;
    live_run->editable = POOL_NEW(builder->pool, bool, live_run->catalogue->field_count);
    for (int i = 0; live_run->editable && i < live_run->catalogue->field_count; i++)
        live_run->editable[i] =
            symbol_table_find(&builder->language.names, live_run->catalogue->fields[i].name)
                ->type == &FIELD_SYMBOL;
    return live_run->editable != NULL;
}

static bool reads_times_from_files(const Model *model) {
    for (size_t i = 0; i < model->ini.sections.count; i++)
        if (strcmp(model->ini.sections.at[i].kind, "series") == 0) return true;
    return model->builder.plan.host_variables.count > 0;
}

/* A run without output pauses at the scenario's end, and can be continued. The "steps" option is
   set too, so that a model rebuilt for a parameter change is also endless. */
static bool make_endless(Waft *waft) {
    Model *model = &waft->model;
    char line[64];
    if (model->output.path || waft->options.steps || reads_times_from_files(model) ||
        statistic_section_needs_length(&model->builder))
        return true;
    snprintf(line, sizeof line, "%" PRId64, ENDLESS);
    if (!options_set(&waft->options, "steps", line, &waft->diag)) return false;
    snprintf(line, sizeof line, "at %" PRId64 " pause", model->clock.steps);
    model->clock.steps = waft->simulation.model->clock.steps = ENDLESS;
    return waft_do(waft, line, NULL) == WAFT_OK;
}

static bool attach(LiveRunImpl *impl) {
    LiveRun *live_run = &impl->shared;
    Waft *waft = live_run->waft;
    const Model *model = &waft->model;
    live_run->catalogue = &model->view_config.catalogue;
    live_run->view = &model->view_config.view;
    live_run->text = model->ini.text;
    live_run->output = model->output.path;
    live_run->steps = model->clock.steps;
    live_run->on_gpu = !waft->backend->host_memory;
    if (impl->config.min_seconds)
        live_run->rate_limit =
            fmax(nice_number_above((double)live_run->steps / impl->config.min_seconds),
                 MIN_DEFAULT_RATE);
    live_run->controller = waft_controller_create(waft, WINDOW_CONTROLLER);
    return (live_run->controller || diag_no_memory(&waft->diag)) &&
           find_tunables(live_run, &waft->diag) && find_editable(live_run) &&
           observer_open(&impl->observer, &waft->run, &waft->diag) &&
           (impl->config.writes_output || make_endless(waft)) &&
           (!impl->config.paused || waft_do(waft, "pause", NULL) == WAFT_OK);
}

static WaftStatus begin(LiveRunImpl *impl) {
    Waft *waft = impl->shared.waft;
    WaftStatus status = waft_load_text(waft, impl->config.path, impl->text);
    if (status == WAFT_OK && impl->config.is_rerun) status = waft_number_outputs(waft);
    if (status == WAFT_OK) status = waft_start(waft);
    return waft->state == HANDLE_RUNNING ? handle_end_call(waft, attach(impl)) : status;
}

/* Serves commands until the next steps are due. The limit may change meanwhile. */
static bool throttle(LiveRun *live_run, double since, int64_t steps) {
    Waft *waft = live_run->waft;
    CommandServer *server = &waft->run.server;
    while (!server->paused && !server->step_pending && !server->stopped_by &&
           !options_stop_reason(&waft->options)) {
        double left = since + (double)steps / live_run->rate_limit - wall_seconds();
        if (left <= 0) break;
        if (!command_loop_serve(server, false, &waft->diag)) return false;
        nanosleep(&(struct timespec){0, (long)(1e9 * fmin(left, 2e-3))}, NULL);
    }
    return true;
}

static void step_loop(LiveRun *live_run) {
    Waft *waft = live_run->waft;
    for (double since = wall_seconds(); waft_is_running(waft);) {
        double rate_limit = live_run->rate_limit;
        int64_t steps =
            (int64_t)fmin(ceil(rate_limit / BATCHES_PER_SECOND), (double)waft->run.batch_steps);
        if (handle_end_call(waft, throttle(live_run, since, steps)) != WAFT_OK) return;
        /* Catches up after a slight oversleep, but not after a pause. */
        since = fmax(since + (double)steps / live_run->rate_limit,
                     wall_seconds() - 2 / BATCHES_PER_SECOND);
        since = fmin(since, wall_seconds());
        waft_step(waft, steps);
    }
}

static void *live_run_main(void *data) {
    LiveRun *live_run = data;
    live_run->status = begin(data);
    if (live_run->status != WAFT_OK || live_run->waft->state != HANDLE_RUNNING) {
        live_run->state = LIVE_RUN_NOT_STARTED;
        return NULL;
    }
    live_run->state = LIVE_RUN_RUNNING;
    step_loop(live_run);
    live_run->status = waft_finish(live_run->waft);
    live_run->state = LIVE_RUN_FINISHED;
    return NULL;
}

static bool is_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool copy_options(Options *options, const Options *prototype, const LiveRunConfig *config,
                         Diag *diag) {
    bool ok =
        options_copy(options, prototype, diag) &&
        (config->writes_output || options->output || options_set(options, "output", "none", diag));
    for (size_t i = 0; ok && i < config->key_count; i++)
        ok = options_assign(options, config->keys[i], diag);
    if (!ok || !config->is_rerun) return ok;
    options->force = options->resume = false;
    if (options->control && !is_file(options->control)) { /* the first run still reads it */
        free(options->control);
        options->control = NULL;
    }
    return true;
}

LiveRun *waft_live_run_start(const Waft *prototype, const LiveRunConfig *config, Diag *diag) {
    LiveRunImpl *impl = malloc(sizeof *impl);
    if (!impl) return diag_no_memory(diag), NULL;
    *impl = (LiveRunImpl){{LIVE_RUN_STARTING, config->rate_limit, .waft = waft_create()},
                          prototype,
                          *config,
                          .text = config->text ? strdup(config->text) : NULL};
    LiveRun *live_run = &impl->shared;
    impl->has_thread =
        ((live_run->waft && (impl->text || !config->text)) || diag_no_memory(diag)) &&
        copy_options(&live_run->waft->options, &prototype->options, config, diag) &&
        thread_start(&impl->thread, live_run_main, impl, diag);
    if (impl->has_thread) return live_run;
    waft_live_run_free(live_run);
    return NULL;
}

void waft_live_run_stop(LiveRun *live_run, const char *cause) {
    LiveRunImpl *impl = (LiveRunImpl *)live_run;
    if (!impl->has_thread) return;
    waft_interrupt(live_run->waft, cause);
    pthread_join(impl->thread, NULL);
    impl->has_thread = false;
}

void waft_live_run_free(LiveRun *live_run) {
    LiveRunImpl *impl = (LiveRunImpl *)live_run;
    if (!live_run) return;
    waft_live_run_stop(live_run, "the window");
    if (live_run->waft && live_run->waft->state == HANDLE_RUNNING) waft_finish(live_run->waft);
    observer_close(impl->observer);
    waft_controller_destroy(live_run->controller);
    waft_destroy(live_run->waft);
    free(live_run->tunables.at);
    free(impl->text);
    free(impl);
}

void waft_live_run_poll(LiveRun *live_run) {
    live_run->interrupted_by = options_stop_reason(&((LiveRunImpl *)live_run)->prototype->options);
    live_run->paused = live_run->state == LIVE_RUN_RUNNING && live_run->waft->run.server.paused;
}

WaftStatus waft_live_run_fill(LiveRun *live_run, Scene *scene, Diag *diag) {
    LiveRunImpl *impl = (LiveRunImpl *)live_run;
    ObserverMode mode = live_run->state != LIVE_RUN_FINISHED ? OBSERVER_RUNNING
                        : live_run->status == WAFT_FAILED    ? OBSERVER_FAILED
                                                             : OBSERVER_IDLE;
    SnapshotInfo snapshot;
    WaftStatus status = observer_fill(impl->observer, mode, scene, &snapshot, diag);
    if (status != WAFT_OK) return status;
    live_run->step = snapshot.step;
    live_run->cost = fmin(snapshot.cost, impl->last_cost); /* ignores a one-off compilation */
    impl->last_cost = snapshot.cost;
    for (TunableParameter *tunable = live_run->tunables.at;
         tunable && tunable < live_run->tunables.at + live_run->tunables.count; tunable++)
        tunable->number = snapshot.numbers[tunable->symbol];
    return WAFT_OK;
}
