/* vtk_block.h: the datasets of a VTKHDF file: images for the grid and its planes, and points for
   the agents. */
#pragma once

#include "viz/export/grid_variable.h"
#include "viz/export/vtk_file.h"

typedef struct {
    Export *export;
    VtkFile file;
    Slices frames;
    const double *times;
    const int64_t *zeros; /* four for each frame */
} VtkWriter;

/* Each fills an empty group. With several frames, the group already has Steps and their times. */

/* The variables lie in one place. `solids` may be NULL. */
bool vtk_image_write(VtkWriter *writer, const char *group, GridVariables variables,
                     const int8_t *solids);
bool vtk_points_write(VtkWriter *writer, const char *group, const char *kind);

/* VTK reads a file of one frame as one without time, whose arrays lack that dimension. */
static inline bool vtk_block_has_steps(const VtkWriter *writer) { return writer->frames.count > 1; }

/* Makes a group within another, and returns its path; NULL if out of memory. */
static inline const char *vtk_block_add_group(VtkWriter *writer, const char *group,
                                              const char *name) {
    vtk_file_add_group(&writer->file, group, name);
    return pool_format(&writer->export->pool, "%s/%s", group, name);
}

/* Adds an array of integers, with `width` of them for each frame. */
static inline void vtk_block_add_series(VtkWriter *writer, const char *group, const char *name,
                                        size_t width, const int64_t *values) {
    vtk_file_add_array(&writer->file, group, name,
                       (VtkShape){DATASET_INT64, 1 + (width > 1), {writer->frames.count, width}},
                       values);
}

/* Copies a variable's attributes, for readers other than VTK. */
static inline void vtk_block_describe(VtkWriter *writer, const char *group, const char *name,
                                      const DatasetVariable *variable) {
    static const char *const NAMES[] = {"units", "long_name", "flag_meanings"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        vtk_file_set_text(&writer->file, group, name, NAMES[i],
                          dataset_reader_text(writer->export->reader, variable, NAMES[i]));
}

static inline bool vtk_block_check(VtkWriter *writer) {
    return export_check_write(writer->export, writer->file.ordered.error);
}
