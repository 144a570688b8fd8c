/* vtk_image.c: writes variables as the cell data of an ImageData. */
#include "io/util/minmax.h"
#include "sim/model/output_layout.h"
#include "viz/export/vtk_block.h"

#include <stdlib.h>
#include <string.h>

/* Up to VTK 9.6, only an image's last axes can be flat. Across any other, a plane is one cell of
   this share of the grid's spacing. */
static const double THICKNESS = 1e-3;

typedef struct {
    VtkWriter *writer;
    const char *cell_data; /* the group */
    int rank;
    size_t cells[3], cell_count;
} VtkImage;

/* `place` is NULL for the whole grid. */
static void write_geometry(VtkImage *image, const char *group, const GridVariable *place) {
    const Catalogue *catalogue = image->writer->export->catalogue;
    VtkFile *file = &image->writer->file;
    int extent[6] = {0};
    double origin[3] = {0}, spacing[3] = {0};
    for (size_t axis = 3; axis-- > 0;) {
        bool has_axis = place ? place->has_axis[axis] : (int)axis < catalogue->axes;
        if (!image->rank && (has_axis || axis == 0)) image->rank = (int)axis + 1;
        bool is_thin = !has_axis && image->rank;
        extent[2 * axis + 1] = has_axis ? catalogue->cells[axis] : is_thin;
        spacing[axis] = catalogue->spacing[axis] * (is_thin ? THICKNESS : 1);
        origin[axis] = has_axis || !place ? catalogue->origin[axis]
                                          : place->at[axis] - is_thin * spacing[axis] / 2;
        image->cells[axis] = (size_t)MAX_OF(extent[2 * axis + 1], 1);
        image->cell_count *= image->cells[axis];
    }
    vtk_file_set_text(file, group, ".", "Type", "ImageData");
    vtk_file_set_integers(file, group, ".", "WholeExtent", 6, extent);
    vtk_file_set_numbers(file, group, "Origin", 3, origin);
    vtk_file_set_numbers(file, group, "Spacing", 3, spacing);
    vtk_file_set_numbers(file, group, "Direction", 9, (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
}

static VtkShape shape_of(const VtkImage *image, DatasetType type, size_t frames,
                         size_t components) {
    VtkShape shape = {.type = type};
    if (vtk_block_has_steps(image->writer)) shape.lengths[shape.rank++] = frames;
    for (int axis = image->rank; axis-- > 0;) shape.lengths[shape.rank++] = image->cells[axis];
    if (components > 1) shape.lengths[shape.rank++] = components;
    return shape;
}

/* Reads frames of a scalar, or of a vector, whose components it interleaves. `parts` has NULL for a
   component that stays 0, and `scratch` has room for one component. */
static bool read_frames(const VtkImage *image, const DatasetVariable *const *parts,
                        size_t components, Slices frames, char *values, char *scratch) {
    Export *export = image->writer->export;
    size_t size = dataset_item_bytes(parts[0]->type);
    for (size_t part = 0; part < components && parts[part]; part++) {
        if (!dataset_reader_read(export->reader, parts[part], frames.first, frames.count,
                                 components > 1 ? scratch : values, &export->diag))
            return false;
        for (size_t i = 0; components > 1 && i < frames.count * image->cell_count; i++)
            memcpy(values + (i * components + part) * size, scratch + i * size, size);
    }
    return true;
}

static bool write_array(const VtkImage *image, const char *name,
                        const DatasetVariable *const *parts, size_t components) {
    VtkWriter *writer = image->writer;
    Slices frames = writer->frames;
    VtkShape shape = shape_of(image, parts[0]->type, frames.count, components);
    size_t bytes = image->cell_count * dataset_item_bytes(shape.type),
           batch = MIN_OF(frames.count, EXPORT_BATCH_BYTES / (bytes * components) + 1);
    char *values = calloc(batch * (components + (components > 1)), bytes);
    bool ok = values || diag_no_memory(&writer->export->diag);
    vtk_file_add_array(&writer->file, image->cell_data, name, shape, NULL);
    for (size_t done = 0; ok && done < frames.count; done += batch) {
        Slices part = {frames.first + done, MIN_OF(batch, frames.count - done)};
        ok = read_frames(image, parts, components, part, values,
                         values + batch * components * bytes);
        if (ok)
            vtk_file_write(&writer->file, image->cell_data, name, done,
                           vtk_block_has_steps(writer) ? part.count : shape.lengths[0], values);
        ok = ok && vtk_block_check(writer);
    }
    free(values);
    return ok;
}

/* Glyphs and streamlines need the wind as one array. */
static bool write_wind(const VtkImage *image, GridVariables variables) {
    Export *export = image->writer->export;
    const char *names = dataset_reader_text(export->reader, NULL, OUTPUT_WIND_ATTRIBUTE);
    const DatasetVariable *parts[3] = {0};
    if (!names || grid_variables_find(variables, span_of("wind"))) return true;
    for (int axis = 0; axis < 3 && axis < export->catalogue->axes; axis++) {
        Span name = {names, strchrnul(names, ' ')};
        const GridVariable *found = grid_variables_find(variables, name);
        if (!found || (axis && found->variable->type != parts[0]->type)) return true;
        parts[axis] = found->variable;
        names = name.end + (*name.end == ' ');
    }
    if (!parts[0] || !write_array(image, "wind", parts, 3)) return !parts[0];
    vtk_file_set_text(&image->writer->file, image->cell_data, "wind", "Attribute", "Vectors");
    return true;
}

/* The solids are stored once, and every step points to them. */
static bool write_solids(const VtkImage *image, const char *group, const int8_t *solids) {
    VtkWriter *writer = image->writer;
    vtk_file_add_array(&writer->file, image->cell_data, "solid",
                       shape_of(image, DATASET_INT8, 1, 1), solids);
    if (!vtk_block_has_steps(writer)) return true;
    const char *offsets = vtk_block_add_group(writer, group, "Steps/CellDataOffsets");
    if (offsets) vtk_block_add_series(writer, offsets, "solid", 1, writer->zeros);
    return offsets != NULL;
}

bool vtk_image_write(VtkWriter *writer, const char *group, GridVariables variables,
                     const int8_t *solids) {
    VtkImage image = {writer, vtk_block_add_group(writer, group, "CellData"), .cell_count = 1};
    if (!image.cell_data) return false;
    write_geometry(&image, group, variables.count ? variables.at : NULL);
    for (size_t i = 0; i < variables.count; i++) {
        const DatasetVariable *variable = variables.at[i].variable;
        if (!write_array(&image, variable->name, &variable, 1)) return false;
        vtk_block_describe(writer, image.cell_data, variable->name, variable);
        if (i == 0) /* what ParaView colours by, at first */
            vtk_file_set_text(&writer->file, image.cell_data, variable->name, "Attribute",
                              "Scalars");
    }
    return write_wind(&image, variables) && (!solids || write_solids(&image, group, solids));
}
