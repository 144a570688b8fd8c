/* export.c: chooses a format by the name's ending, and puts the file in place once it is whole. */
#include "app/cli/export.h"

#include "io/files/durable.h"
#include "io/output/destination.h"
#include "io/text/word.h"
#include "sim/status.h"
#include "viz/export/export.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define COMMON_FLAGS "--output --force --quiet "

typedef struct {
    const char *endings, *flags;
    bool (*write)(Export *export, int descriptor);
} ExportFormat;

static const ExportFormat FORMATS[] = {
    {".csv", COMMON_FLAGS "--table --frame", export_csv},
    {".vtkhdf", COMMON_FLAGS "--frame", export_vtkhdf},
    {".tif .tiff", COMMON_FLAGS "--field --frame --level", export_geotiff},
};
static const char CHOICES[] = ".csv for a table, .vtkhdf for ParaView, or .tif for a map";

static const ExportFormat *choose_format(const Arguments *arguments, const char *path, Diag *diag) {
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (const ExportFormat *format = FORMATS; ending && format < FORMATS + COUNT_OF(FORMATS);
         format++) {
        if (!word_is_among(span_of(ending), format->endings)) continue;
        char usage[64];
        snprintf(usage, sizeof usage, "an export to %s", ending);
        return arguments_allow_only(arguments, format->flags, usage, diag) ? format : NULL;
    }
    if (!path) diag_refuse(diag, NOWHERE, "export needs -o FILE, which ends in %s", CHOICES);
    else diag_refuse(diag, (Place){"-o", 0}, "cannot write '%s': end it in %s", path, CHOICES);
    return NULL;
}

static bool open_output(Export *export, const char *output) {
    if (span_ends_with(span_of(output), ".ini"))
        return diag_refuse(&export->diag, (Place){output, 0},
                           "this export needs an output, not a scenario; first: waft run %s",
                           output);
    FileSet inputs = {0};
    bool ok = export_open(export, output) &&
              playback_list_files(export->playback, &inputs, &export->diag) &&
              file_set_check_overwrite(&inputs, export->path, &export->diag);
    file_set_free(&inputs);
    return ok;
}

static char draft_path[2 * PATH_MAX];

static void remove_draft(int number) {
    unlink(draft_path);
    raise(number);
}

/* The draft is hidden and may be large, so a signal that ends the program removes it first. */
static void remove_on_signals(const char *path) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = remove_draft, .sa_flags = SA_RESETHAND};
    snprintf(draft_path, sizeof draft_path, "%s", path);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction old;
        if (sigaction(SIGNALS[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(SIGNALS[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails like any other */
}

static bool write_file(Export *export, const ExportFormat *format, bool force) {
    Diag *diag = &export->diag;
    Destination file;
    if (!force && lstat(export->path, &(struct stat){0}) == 0)
        return diag_refuse(diag, (Place){export->path, 0}, "it exists; give --force to replace it");
    if (!destination_open(&file, export->path, false, force ? DATASET_REPLACE : DATASET_NEW, diag))
        return false;
    remove_on_signals(file.temp_path);
    bool ok = format->write(export, file.descriptor) &&
              export_check_write(export, durable_sync_file(file.descriptor)) &&
              destination_publish(&file, NULL, diag) &&
              export_check_write(export, durable_sync_folder_entry(file.path));
    destination_close(&file);
    return ok;
}

WaftStatus export_execute(const Arguments *arguments) {
    Export export = {arguments_value(arguments, "--output"),
                     .options = {.table = arguments_value(arguments, "--table"),
                                 .field = arguments_value(arguments, "--field"),
                                 .frame = arguments_value(arguments, "--frame"),
                                 .level = arguments_value(arguments, "--level")}};
    const ExportFormat *format = choose_format(arguments, export.path, &export.diag);
    bool ok = format && open_output(&export, arguments->operand) &&
              write_file(&export, format, arguments_have(arguments, "--force"));
    if (!ok) fprintf(stderr, "%s\n", export.diag.message);
    if (ok && !arguments_have(arguments, "--quiet"))
        fprintf(stderr, "wrote %s to %s\n", export.summary, export.path);
    if (ok && export.warning) fprintf(stderr, "warning: %s\n", export.warning);
    export_close(&export);
    return status_of(ok, &export.diag);
}
