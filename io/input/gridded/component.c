/* component.c: the first file defines the grid and the units, which every other must match. */
#include "io/input/gridded/component.h"
#include "io/input/gridded/gap_meaning.h"

#include <stdlib.h>
#include <string.h>

/* NEMO and many archives keep each component in files of its own. If no file has the variable, they
   all stay, so that the first says what it holds instead. */
static bool keep_files_with_variable(Component *component, Diag *diag) {
    FileList *files = &component->files;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        FileEntry file = files->at[i];
        bool has_variable = false;
        if (!source_file_has_variable(&has_variable, file.path, file.name, &component->request,
                                      diag))
            return false;
        if (!has_variable) continue;
        files->at[i] = files->at[kept];
        files->at[kept++] = file;
    }
    for (; kept && files->count > kept; files->count--) {
        free(files->at[files->count - 1].name);
        free(files->at[files->count - 1].path);
    }
    return true;
}

static bool convert_values(Component *component, Diag *diag) {
    SourceFile *source = &component->source;
    const char *units = archive_attribute_text(source->variable.array, "units"),
               *wanted = component->request.units;
    if (!component->units && !(component->units = strdup(wanted ? wanted : units)))
        return diag_no_memory(diag);
    Diag cause;
    return !*units || !*component->units ||
           units_convert(&source->conversion, units, component->units, &cause) ||
           archive_refuse(&source->archive, diag, "'%s' is in '%s', but the map is in '%s': %s",
                          source->variable.array->name, units, component->units, cause.message);
}

/* Half way between 350 and 10 degrees is not 180. */
static bool check_not_direction(const Component *component, Diag *diag) {
    const ArchiveArray *array = component->source.variable.array;
    if (component->request.between || !strcasestr(archive_attribute_text(array, "units"), "deg") ||
        !(strstr(archive_attribute_text(array, "standard_name"), "_direction") ||
          strcasestr(archive_attribute_text(array, "long_name"), "direction")))
        return true;
    return archive_refuse(&component->source.archive, diag,
                          "'%s' is a direction, which cannot be interpolated through north; read "
                          "the vector's components with `variable = U, V`, or for one time set "
                          "`between = nearest`",
                          array->name);
}

static bool place(Component *component, MapPlacements *placements, Diag *diag) {
    SourceFile *source = &component->source;
    const GriddedRequest *request = &component->request;
    if (!(component->name = strdup(source->variable.array->name))) return diag_no_memory(diag);
    return check_not_direction(component, diag) &&
           placements_get(&component->placement, placements, source, request, diag) &&
           vertical_open(&component->vertical, source, component->placement, placements, request,
                         diag);
}

static bool find_gap_meaning(Component *component, Diag *diag) {
    const Between *between = component->placement->between;
    component->counts_gaps = component->source.archive.has_polygons;
    return component->counts_gaps || !component->request.missing.at ||
           (between[0] != BETWEEN_MEAN && between[1] != BETWEEN_MEAN) ||
           gap_meaning_is_empty(&component->counts_gaps, &component->source, component->units,
                                diag);
}

static bool check_same(Component *component, Diag *diag) {
    const char *first = component->files.at[0].name;
    return locator_check_same(&component->placement->locator, &component->source,
                              &component->request, first, diag) &&
           vertical_check_same(&component->vertical, &component->source, &component->request, first,
                               diag);
}

static bool open_file(Component *component, size_t number, Diag *diag) {
    SourceFile *source = &component->source;
    if (source->variable.array && component->open_file == number) return true;
    source_file_close(source);
    const FileEntry *file = &component->files.at[number];
    bool ok = source_file_open(source, file->path, file->name, &component->request, diag) &&
              convert_values(component, diag) && (!component->name || check_same(component, diag));
    if (component->is_reversed) source->conversion.scale *= -1;
    if (ok) component->open_file = number;
    else source_file_close(source);
    return ok;
}

bool component_open(Component *out, const GriddedRequest *request, bool is_shared,
                    MapPlacements *placements, Diag *diag) {
    *out = (Component){*request, .staggered_along = NOT_STAGGERED};
    FileList *files = &out->files;
    if (!file_list_glob(files, request->path, request->file_place, diag) ||
        (is_shared && files->count > 1 && !keep_files_with_variable(out, diag)) ||
        !open_file(out, 0, diag) ||
        !timeline_add(&out->timeline, &out->source, files, 0, &out->request, diag) ||
        !place(out, placements, diag) || !find_gap_meaning(out, diag))
        return false;
    for (size_t i = 1; i < files->count; i++)
        if (!open_file(out, i, diag) ||
            !timeline_add(&out->timeline, &out->source, files, i, &out->request, diag))
            return false;
    return timeline_finish(&out->timeline, files, &out->request, diag) && open_file(out, 0, diag);
}

void component_free(Component *component) {
    source_file_close(&component->source);
    vertical_free(&component->vertical);
    timeline_free(&component->timeline);
    file_list_free(&component->files);
    free(component->name);
    free(component->units);
}

void component_reverse(Component *component) {
    component->is_reversed = true;
    source_file_close(&component->source);
}

bool component_open_slice(Component *component, size_t slice, size_t *time_index, Diag *diag) {
    const TimeSlice *found = &component->timeline.slices.at[slice];
    *time_index = found->index;
    return open_file(component, found->file, diag);
}
