/* fingerprint.c: sums the hashes of each input's parts, file by file. */
#include "sim/simulation/fingerprint.h"

#include "io/files/path.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void free_fingerprint(Fingerprint *fingerprint) {
    free(fingerprint->section);
    free(fingerprint->file);
}

void fingerprints_free(Fingerprints *fingerprints) {
    for (size_t i = 0; i < fingerprints->list.count; i++)
        free_fingerprint(&fingerprints->list.at[i]);
    free(fingerprints->list.at);
    *fingerprints = (Fingerprints){0};
}

/* Takes ownership of the strings of `added`, which are NULL if their allocation failed. */
static bool insert(Fingerprints *fingerprints, size_t index, Fingerprint added, Diag *diag) {
    if (!added.section || !added.file || !LIST_PUSH(fingerprints->list, added)) {
        free_fingerprint(&added);
        return diag_no_memory(diag);
    }
    Fingerprint *at = fingerprints->list.at + index;
    memmove(at + 1, at, (fingerprints->list.count - 1 - index) * sizeof *at);
    *at = added;
    return true;
}

/* Inputs */

static bool belongs_to(const Fingerprint *fingerprint, const Input *input) {
    size_t length = strlen(input->kind);
    const char *section = fingerprint->section;
    return strncmp(section, input->kind, length) == 0 && section[length] == '.' &&
           strcmp(section + length + 1, input->name) == 0;
}

static size_t count_parts(const Input *input, double time) {
    return input->reader->count_parts ? input->reader->count_parts(input->data, time) : 1;
}

/* Gives this rank's term of the hash, and the file's path relative to the scenario's folder. */
static bool hash_part(const Model *model, const Input *input, size_t number, InputPart *out,
                      Diag *diag) {
    if (!input->reader->hash_part(input->data, number, out, diag)) return false;
    if (!input->reader->is_decomposed && ranks_this_rank(model_ranks(model))) out->hash = 0;
    size_t folder = span_length(path_folder_for(model->ini.path, ""));
    if (strncmp(out->file, model->ini.path, folder) == 0) out->file += folder;
    return true;
}

static bool extend_input(Fingerprints *fingerprints, const Model *model, const Input *input,
                         double time, Diag *diag) {
    size_t done = 0, end = fingerprints->list.count; /* of the input's fingerprints */
    for (size_t i = 0; i < fingerprints->list.count; i++) {
        if (!belongs_to(&fingerprints->list.at[i], input)) continue;
        done += fingerprints->list.at[i].parts;
        end = i + 1;
    }
    for (size_t needed = count_parts(input, time); done < needed; done++) {
        InputPart part;
        if (!hash_part(model, input, done, &part, diag)) return false;
        if (!done || strcmp(fingerprints->list.at[end - 1].file, part.file) != 0) {
            Fingerprint added = {.file = strdup(part.file)};
            if (asprintf(&added.section, "%s.%s", input->kind, input->name) < 0)
                added.section = NULL;
            if (!insert(fingerprints, end++, added, diag)) return false;
        }
        fingerprints->list.at[end - 1].parts++;
        fingerprints->list.at[end - 1].sum += part.hash;
    }
    return true;
}

bool fingerprints_extend(Fingerprints *fingerprints, const Model *model, double time, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < model->builder.inputs.count; i++)
        ok = extend_input(fingerprints, model, &model->builder.inputs.at[i], time, diag);
    return ok;
}

/* Verifying */

/* Subtracts the hashes of the input's parts from `differences`, which has an item for each
   fingerprint. */
static bool subtract_input(uint64_t *differences, const Fingerprints *fingerprints,
                           const Model *model, const Input *input, Diag *diag) {
    size_t next = 0, available = count_parts(input, INFINITY);
    for (size_t i = 0; i < fingerprints->list.count; i++) {
        const Fingerprint *fingerprint = &fingerprints->list.at[i];
        for (size_t k = 0;
             belongs_to(fingerprint, input) && k < fingerprint->parts && next < available; k++) {
            InputPart part;
            if (!hash_part(model, input, next++, &part, diag)) return false;
            differences[i] -= part.hash;
        }
    }
    return true;
}

/* The caller frees the result. NULL on failure. */
static uint64_t *list_sums(const Fingerprints *fingerprints, Diag *diag) {
    uint64_t *sums = calloc(fingerprints->list.count + 1, sizeof *sums);
    if (!sums) diag_no_memory(diag);
    for (size_t i = 0; sums && i < fingerprints->list.count; i++)
        sums[i] = fingerprints->list.at[i].sum;
    return sums;
}

static bool refuse_change(const Fingerprint *changed, const Model *model, const char *origin,
                          Diag *diag) {
    Span folder = path_folder_for(model->ini.path, changed->file);
    return diag_refuse(
        diag, NOWHERE, "%.*s%s: it has changed: [%s] reads other values from it than %s had",
        (int)span_length(folder), folder.begin, changed->file, changed->section, origin);
}

/* An array may have replaced the input during the run. */
static bool is_still_read(const Fingerprint *fingerprint, const Model *model) {
    for (size_t i = 0; i < model->builder.inputs.count; i++)
        if (belongs_to(fingerprint, &model->builder.inputs.at[i])) return true;
    return false;
}

static bool compare_values(const Fingerprints *fingerprints, const Model *model, const char *origin,
                           Diag *diag) {
    size_t count = fingerprints->list.count;
    uint64_t *differences = list_sums(fingerprints, diag);
    bool ok = differences != NULL;
    for (size_t i = 0; ok && i < model->builder.inputs.count; i++)
        ok = subtract_input(differences, fingerprints, model, &model->builder.inputs.at[i], diag);
    ok = ok && ranks_sum(model_ranks(model), (int64_t *)differences, count, diag);
    for (size_t i = 0; ok && i < count; i++)
        if (differences[i] && is_still_read(&fingerprints->list.at[i], model))
            ok = refuse_change(&fingerprints->list.at[i], model, origin, diag);
    free(differences);
    return ok;
}

bool fingerprints_verify(Fingerprints *fingerprints, const Model *model, const char *origin,
                         Diag *diag) {
    uint64_t stamp = fingerprints_stamp(model);
    int64_t may_differ = fingerprints->list.count && (!stamp || stamp != fingerprints->stamp);
    if (!ranks_max(model_ranks(model), &may_differ, 1, diag) ||
        (may_differ && !compare_values(fingerprints, model, origin, diag)))
        return false;
    fingerprints->stamp = stamp;
    return true;
}

/* Text */

bool fingerprints_format(char **out, const Fingerprints *fingerprints, Ranks *ranks, Diag *diag) {
    size_t count = fingerprints->list.count, size = 0;
    uint64_t *sums = list_sums(fingerprints, diag);
    bool ok = sums && (!count || ranks_sum(ranks, (int64_t *)sums, count, diag));
    FILE *text = ok ? open_memstream(out, &size) : NULL;
    for (size_t i = 0; text && i < count; i++) {
        const Fingerprint *fingerprint = &fingerprints->list.at[i];
        fprintf(text, "%s %zu %016" PRIx64 " %.*s\n", fingerprint->section, fingerprint->parts,
                sums[i], (int)strcspn(fingerprint->file, "\n"), fingerprint->file);
    }
    free(sums);
    return ok && ((text && fclose(text) == 0) || diag_no_memory(diag));
}

bool fingerprints_parse(Fingerprints *out, const char *text, const Ranks *ranks, const char *origin,
                        Diag *diag) {
    for (const char *line = text; *line;) {
        const char *space = line + strcspn(line, " \n"), *end = strchrnul(line, '\n');
        char *rest = NULL;
        size_t parts = strtoull(space, &rest, 10);
        uint64_t sum = strtoull(rest, &rest, 16);
        if (!parts || rest >= end || !*end)
            return diag_refuse(diag, (Place){origin, 0}, "its list of inputs is damaged");
        Fingerprint added = {span_copy((Span){line, space}), span_copy((Span){rest + 1, end}),
                             parts, ranks_this_rank(ranks) ? 0 : sum};
        if (!insert(out, out->list.count, added, diag)) return false;
        line = end + 1;
    }
    return true;
}
