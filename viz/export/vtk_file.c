/* vtk_file.c: calls HDF5, through the driver of outputs, which survives a full disk. */
#include "viz/export/vtk_file.h"

#include "io/output/hdf5/h5.h"
#include "io/output/hdf5/h5_header.h"
#include "io/util/library_lock.h"

#include <hdf5_hl.h>

/* Takes the lock and opens a group. Returns a negative id after an error, which HDF5's functions
   refuse in turn. */
static hid_t enter(VtkFile *file, const char *group) {
    library_lock();
    return file->ordered.error ? H5I_INVALID_HID : H5Gopen2(file->file, group, H5P_DEFAULT);
}

static void leave(VtkFile *file, hid_t group, bool ok) {
    if (!ok && !file->ordered.error) file->ordered.error = EIO;
    H5Gclose(group);
    library_unlock();
}

void vtk_file_create(VtkFile *file, int descriptor) {
    *file = (VtkFile){.ordered.descriptor = descriptor};
    library_lock();
    hid_t access = h5_create_access_list(&file->ordered);
    file->file = h5_create_file(access);
    H5Pclose(access);
    ordered_file_begin(&file->ordered);
    leave(file, H5I_INVALID_HID, file->file >= 0);
}

int vtk_file_close(VtkFile *file) {
    OrderedFile *ordered = &file->ordered;
    library_lock();
    leave(file, H5I_INVALID_HID, H5Fclose(file->file) >= 0);
    ordered->advertised_end = ordered->used;
    int error = ordered->error ? ordered->error : h5_header_write_end(ordered);
    if (!error) error = ordered_file_finish(ordered);
    ordered_file_rollback(ordered);
    return error;
}

/* VTK lists a group's members in the order of their creation. */
void vtk_file_add_group(VtkFile *file, const char *group, const char *name) {
    hid_t parent = enter(file, group), list = H5Pcreate(H5P_GROUP_CREATE);
    bool ok =
        H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED) >= 0 &&
        H5Pset_obj_track_times(list, false) >= 0 &&
        H5Gclose(H5Gcreate2(parent, name, H5P_DEFAULT, list, H5P_DEFAULT)) >= 0;
    H5Pclose(list);
    leave(file, parent, ok);
}

void vtk_file_add_link(VtkFile *file, const char *group, const char *name, const char *target) {
    hid_t parent = enter(file, group);
    leave(file, parent, H5Lcreate_soft(target, parent, name, H5P_DEFAULT, H5P_DEFAULT) >= 0);
}

/* VTK takes signed bytes for characters. */
static hid_t type_of(DatasetType type) {
    return type == DATASET_INT8 ? H5T_NATIVE_UINT8 : h5_type(type);
}

void vtk_file_add_array(VtkFile *file, const char *group, const char *name, VtkShape shape,
                        const void *values) {
    hsize_t lengths[VTK_MAX_RANK];
    for (int d = 0; d < VTK_MAX_RANK; d++) lengths[d] = shape.lengths[d];
    hid_t parent = enter(file, group), space = H5Screate_simple(shape.rank, lengths, NULL);
    hid_t list = H5Pcreate(H5P_DATASET_CREATE);
    bool ok = H5Pset_obj_track_times(list, false) >= 0 &&
              H5Dclose(H5Dcreate2(parent, name, type_of(shape.type), space, H5P_DEFAULT, list,
                                  H5P_DEFAULT)) >= 0;
    H5Pclose(list);
    H5Sclose(space);
    leave(file, parent, ok);
    if (values) vtk_file_write(file, group, name, 0, shape.lengths[0], values);
}

void vtk_file_write(VtkFile *file, const char *group, const char *name, size_t first, size_t count,
                    const void *values) {
    if (!count) return;
    hid_t parent = enter(file, group), array = H5Dopen2(parent, name, H5P_DEFAULT);
    hid_t file_space = H5Dget_space(array), type = H5Dget_type(array);
    hsize_t start[VTK_MAX_RANK] = {first}, extent[VTK_MAX_RANK] = {0};
    int rank = H5Sget_simple_extent_dims(file_space, extent, NULL);
    extent[0] = count;
    hid_t memory_space = H5Screate_simple(rank, extent, NULL);
    bool ok = h5_select(file_space, start, extent) &&
              H5Dwrite(array, type, memory_space, file_space, H5P_DEFAULT, values) >= 0;
    H5Sclose(memory_space);
    H5Sclose(file_space);
    H5Tclose(type);
    H5Dclose(array);
    leave(file, parent, ok);
}

void vtk_file_set_text(VtkFile *file, const char *group, const char *name, const char *attribute,
                       const char *text) {
    if (!text) return;
    SchemaAttribute entry = {(char *)attribute, {ATTRIBUTE_TEXT, .text = text}, .changed = true};
    hid_t parent = enter(file, group), object = H5Oopen(parent, name, H5P_DEFAULT);
    bool ok = h5_write_changed(object, &(AttributeList){&entry, .count = 1}, true);
    H5Oclose(object);
    leave(file, parent, ok);
}

void vtk_file_set_integers(VtkFile *file, const char *group, const char *name,
                           const char *attribute, int count, const int *values) {
    hid_t parent = enter(file, group), object = H5Oopen(parent, name, H5P_DEFAULT);
    bool ok = h5_write_ids(object, attribute, count, values);
    H5Oclose(object);
    leave(file, parent, ok);
}

void vtk_file_set_numbers(VtkFile *file, const char *group, const char *attribute, size_t count,
                          const double *values) {
    hid_t parent = enter(file, group);
    leave(file, parent, H5LTset_attribute_double(parent, ".", attribute, values, count) >= 0);
}
