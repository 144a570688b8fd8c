/* view.c: tells a scenario from an output, and opens the window on it. */
#include "sim/cli/view.h"

#include "io/dataset.h"
#include "io/span.h"
#include "sim/cli/results.h"
#include "sim/cli/signals.h"
#include "sim/window/window.h"

#include <limits.h>
#include <string.h>

static bool assign(Playback *playback, const char *assignment, Diag *diag) {
    static const char SECTION[] = "view.";
    char origin[256], key[256];
    const char *sign = strchr(assignment, '=');
    Span left = span_trim((Span){assignment, sign ? sign : assignment});
    snprintf(origin, sizeof origin, "--set %s", assignment);
    snprintf(key, sizeof key, "%.*s", (int)span_length(left), left.begin);
    if (!sign || strncasecmp(key, SECTION, strlen(SECTION)) != 0)
        return diag_refuse(diag, (Place){origin, 0},
                           "an output takes only keys of [view]: write view.KEY=VALUE");
    return playback_set_key(playback, key + strlen(SECTION), sign + 1, origin, diag);
}

static bool check_flags(const RenderFlags *flags, Diag *diag) {
    const char *idle = flags->picture ? "-o" : flags->run_flag;
    if (idle) return diag_refuse(diag, NOWHERE, "%s has no use in viewing an output", idle);
    return flags->assignment_count <= RENDER_MAX_KEYS ||
           diag_refuse(diag, NOWHERE, "an output takes --set at most %d times", RENDER_MAX_KEYS);
}

static WaftStatus show_output(const char *path, const RenderFlags *flags) {
    Playback *playback = NULL;
    Look look;
    Diag diag;
    bool ok = check_flags(flags, &diag) && playback_open(&playback, path, &diag);
    for (int i = 0; ok && i < flags->assignment_count; i++)
        ok = assign(playback, flags->assignments[i], &diag);
    ok = ok && playback_read_look(playback, &look, &diag);
    if (!ok) fprintf(stderr, "%s\n", diag.message);
    WaftStatus status = ok                            ? window_show_output(playback, &look)
                        : diag.kind == DIAG_BAD_INPUT ? WAFT_BAD_INPUT
                                                      : WAFT_FAILED;
    playback_close(playback);
    return status;
}

WaftStatus view_show(Waft *waft, const Arguments *arguments) {
    bool as_run = arguments->command == COMMAND_RUN;
    char path[PATH_MAX];
    size_t length = strlen(arguments->scenario);
    while (length > 1 && arguments->scenario[length - 1] == '/') length--; /* a Zarr folder */
    snprintf(path, sizeof path, "%.*s", (int)length, arguments->scenario);
    if (!as_run && dataset_knows_ending(path)) return show_output(path, &arguments->render);
    signals_interrupt(waft);
    WaftStatus status =
        window_show_model(arguments->scenario, waft, as_run, arguments->quiet, results_print);
    signals_interrupt(NULL);
    return status;
}
