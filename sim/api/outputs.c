/* outputs.c: the public interface to the names of a model's outputs. */
#include "sim/api/outputs.h"

#include "io/files/path.h"
#include "sim/api/handle.h"

#include <stdio.h>
#include <stdlib.h>

const char *waft_output_path(const Waft *waft, size_t index) {
    return index == 0 ? waft->model.output.path : NULL;
}

char *outputs_join_paths(const Waft *waft) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    for (size_t i = 0; waft_output_path(waft, i); i++)
        fprintf(out, "%s\n", waft_output_path(waft, i));
    if (fclose(out) == 0) return text;
    free(text);
    return NULL;
}

bool outputs_number(Waft *waft) {
    OutputConfig *output = &waft->model.output;
    char path[PATH_MAX];
    if (!output->path) return true;
    if (!path_find_unused(path, output->path, '-', 2, &waft->diag)) return false;
    output->path = pool_format(waft->model.builder.pool, "%s", path);
    output->checkpoint_path = pool_format(waft->model.builder.pool, "%s.ckpt", path);
    return plan_ok(&waft->model.builder.plan);
}

WaftStatus waft_number_outputs(Waft *waft) {
    return handle_status(waft, handle_begin_call(waft, HANDLE_LOADED) && outputs_number(waft));
}
