/* vtkhdf.c: sorts an output into the blocks of a VTKHDF file: one for the grid, one for each plane
   or line that variables lie on, and one for each kind of agent. */

#include "viz/export/vtk_block.h"

#include <stdio.h>
#include <string.h>

static const char ROOT[] = "/VTKHDF";
static const int VERSION[] = {2, 6};

typedef struct {
    const char *name;
    bool is_kind;
    GridVariables variables;
    const int8_t *solids;
} VtkBlock;

typedef struct {
    VtkBlock *at;
    size_t count;
} VtkBlocks;

static bool is_kind(const Catalogue *catalogue, const char *name) {
    for (int i = 0; i < catalogue->kind_count; i++)
        if (strcmp(catalogue->kinds[i].name, name) == 0) return true;
    return false;
}

/* As in "y = 3, z = 1.5", or "" for the whole grid. */
static const char *name_place(Export *export, const GridVariable *variable) {
    const char *name = "";
    for (int axis = 0; name && axis < 3 && axis < export->catalogue->axes; axis++)
        if (!variable->has_axis[axis])
            name = pool_format(&export->pool, "%s%s%c = %.12g", name, *name ? ", " : "", 'x' + axis,
                               variable->at[axis]);
    return name;
}

static bool add_variable(VtkBlocks *blocks, Export *export, const GridVariable *variable,
                         size_t capacity) {
    const char *name = name_place(export, variable);
    if (!name) return false;
    VtkBlock *block = blocks->at;
    while (block < blocks->at + blocks->count && strcmp(block->name, name) != 0) block++;
    if (block == blocks->at + blocks->count) blocks->at[blocks->count++].name = name;
    GridVariables *list = &block->variables;
    if (!list->at && !(list->at = POOL_NEW(&export->pool, GridVariable, capacity))) return false;
    list->at[list->count++] = *variable;
    return true;
}

static bool list_blocks(VtkBlocks *out, Export *export) {
    const Catalogue *catalogue = export->catalogue;
    GridVariables variables;
    if (!grid_variables_list(&variables, export)) return false;
    VtkBlock *grid = POOL_NEW(&export->pool, VtkBlock, 1 + variables.count + catalogue->kind_count);
    if (!grid || !grid_variables_read_solids(export, &grid->solids)) return false;
    *out = (VtkBlocks){grid, 1};
    grid->name = "";
    for (size_t i = 0; i < variables.count; i++)
        if (!add_variable(out, export, &variables.at[i], variables.count)) return false;
    for (int i = 0; i < catalogue->kind_count; i++)
        out->at[out->count++] = (VtkBlock){catalogue->kinds[i].name, .is_kind = true};
    grid->name = is_kind(catalogue, "grid") ? "the grid" : "grid";
    if (!grid->variables.count && !grid->solids) out->at++, out->count--;
    return out->count || diag_refuse(&export->diag, (Place){catalogue->path, 0},
                                     "it has no fields and no agents; its tables go into a .csv");
}

static bool write_steps(VtkWriter *writer, const char *group) {
    if (!vtk_block_has_steps(writer)) return true;
    const char *steps = vtk_block_add_group(writer, group, "Steps");
    if (!steps) return false;
    size_t count = writer->frames.count;
    vtk_file_set_integers(&writer->file, steps, ".", "NSteps", 0, &(int){(int)count});
    vtk_file_add_array(&writer->file, steps, "Values", (VtkShape){DATASET_DOUBLE, 1, {count}},
                       writer->times);
    return true;
}

/* The format has steps only in the blocks. But VTK 9.6 forgets those after UpdateInformation,
   unless the root has them too; and VTK 9.4 wants a type on each of the root's groups. */
static bool write_root_steps(VtkWriter *writer) {
    if (!vtk_block_has_steps(writer)) return true;
    if (!write_steps(writer, ROOT)) return false;
    vtk_file_set_integers(&writer->file, ROOT, "Steps", "Version", 2, VERSION);
    vtk_file_set_text(&writer->file, ROOT, "Steps", "Type", "ImageData");
    return true;
}

static bool write_block(VtkWriter *writer, const char *group, const VtkBlock *block) {
    vtk_file_set_integers(&writer->file, group, ".", "Version", 2, VERSION);
    if (!write_steps(writer, group)) return false;
    return block->is_kind ? vtk_points_write(writer, group, block->name)
                          : vtk_image_write(writer, group, block->variables, block->solids);
}

/* A single block is the file's dataset, which more filters and older readers accept. */
static bool write_blocks(VtkWriter *writer, VtkBlocks blocks) {
    VtkFile *file = &writer->file;
    vtk_file_add_group(file, "/", ROOT);
    if (blocks.count == 1) return write_block(writer, ROOT, blocks.at);
    vtk_file_set_integers(file, ROOT, ".", "Version", 2, VERSION);
    vtk_file_set_text(file, ROOT, ".", "Type", "MultiBlockDataSet");
    if (!write_root_steps(writer)) return false;
    const char *assembly = vtk_block_add_group(writer, ROOT, "Assembly");
    for (size_t i = 0; assembly && i < blocks.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Block%zu", i);
        const char *path = vtk_block_add_group(writer, ROOT, name);
        if (!path || !write_block(writer, path, &blocks.at[i])) return false;
        vtk_file_add_link(file, assembly, blocks.at[i].name, path);
    }
    return assembly != NULL;
}

bool export_vtkhdf(Export *export, int descriptor) {
    VtkWriter writer = {.export = export};
    VtkBlocks blocks;
    if (!export_choose_frames(export, "all", &writer.frames) || !list_blocks(&blocks, export))
        return false;
    size_t frames = writer.frames.count;
    if (!(writer.times = export_read_times(export, writer.frames)) ||
        !(writer.zeros = POOL_NEW(&export->pool, int64_t, 4 * frames)))
        return false;
    vtk_file_create(&writer.file, descriptor);
    bool ok = write_blocks(&writer, blocks);
    int error = vtk_file_close(&writer.file);
    if (!ok || !export_check_write(export, error)) return false;
    export->summary = pool_format(&export->pool, "%zu frame%s", frames, export_plural(frames));
    return export->summary != NULL;
}
