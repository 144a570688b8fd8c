/* view.c: opens the window on a scenario or on an output, by the file's ending. */
#include "app/cli/view.h"

#include "app/cli/render.h"
#include "app/cli/results.h"
#include "app/cli/signals.h"
#include "io/output/dataset.h"
#include "sim/status.h"
#include "viz/window/window.h"

static WaftStatus show_output(const Arguments *arguments) {
    Playback *playback = NULL;
    ViewSettings view;
    Diag diag;
    bool ok =
        arguments_allow_only(arguments, "--set --force --quiet", "viewing an output", &diag) &&
        playback_open(&playback, arguments->operand, &diag) &&
        render_choose_look(&view, playback, arguments, &diag) &&
        playback_find_wind(playback, &diag);
    if (!ok) fprintf(stderr, "%s\n", diag.message);
    WaftStatus status = ok ? window_show_output(playback, &view) : status_of(false, &diag);
    playback_close(playback);
    return status;
}

WaftStatus view_execute(Waft *waft, const Arguments *arguments) {
    bool as_run = arguments->command == COMMAND_RUN;
    if (dataset_has_known_extension(arguments->operand)) return show_output(arguments);
    waft_on_progress(waft, NULL, NULL);
    signals_forward_to(waft);
    WaftStatus status = window_show_model(arguments->operand, waft, as_run,
                                          arguments_have(arguments, "--quiet"), results_print);
    signals_forward_to(NULL);
    return status;
}
