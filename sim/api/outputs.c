/* outputs.c: the public interface to the names of a model's outputs. */
#include "sim/api/outputs.h"

#include "io/files/path.h"
#include "io/output/dataset.h"
#include "io/util/hash.h"
#include "sim/api/handle.h"

#include <string.h>
#include <sys/stat.h>

const char *waft_output_path(const Waft *waft, size_t index) {
    return index < model_output_count(&waft->model) ? model_output(&waft->model, index)->path
                                                    : NULL;
}

uint64_t outputs_identify(const Waft *waft) {
    uint64_t hash = 0;
    for (size_t i = 0; waft_output_path(waft, i); i++) {
        struct stat status;
        if (stat(waft_output_path(waft, i), &status) != 0) return 0;
        hash = hash_word(hash_word(hash, status.st_dev), status.st_ino);
    }
    return hash;
}

static const char *find_unused(const char *wanted, Pool *pool, Diag *diag) {
    char path[PATH_MAX];
    return wanted && path_find_unused(path, wanted, '-', 2, diag) ? pool_format(pool, "%s", path)
                                                                  : NULL;
}

/* A further output that is named after the first one follows it, so that the run can be resumed by
   the first one's name. */
bool outputs_number(Waft *waft) {
    Model *model = &waft->model;
    Pool *pool = model->builder.pool;
    const char *wanted = model->output.path;
    if (!wanted) return true;
    const char *first = find_unused(wanted, pool, &waft->diag);
    if (!first) return false;
    for (size_t i = 0; i < model->further_outputs.count; i++) {
        OutputConfig *further = &model->further_outputs.at[i];
        const char *by_default = output_config_further_path(pool, wanted, further->name);
        const char *path = by_default && strcmp(by_default, further->path) == 0
                               ? output_config_further_path(pool, first, further->name)
                               : further->path;
        if (!(path = find_unused(path, pool, &waft->diag))) return false;
        further->path = path;
    }
    model->output.path = first;
    model->output.checkpoint_path = pool_format(pool, "%s.ckpt", first);
    return plan_ok(&model->builder.plan);
}

WaftStatus waft_number_outputs(Waft *waft) {
    return handle_status(waft, handle_begin_call(waft, HANDLE_LOADED) && outputs_number(waft));
}

WaftStatus waft_check_outputs(Waft *waft) {
    const Options *options = &waft->options;
    DatasetOpenMode mode = options->force || options->resume ? DATASET_REPLACE : DATASET_NEW;
    bool ok = handle_begin_call(waft, HANDLE_LOADED);
    for (size_t i = 0; ok && waft_output_path(waft, i); i++)
        ok = model_check_overwrite(&waft->model, waft_output_path(waft, i), &waft->diag) &&
             dataset_check_path(waft_output_path(waft, i), mode, &waft->diag);
    return handle_status(waft, ok);
}
