/* member.c: runs a member on a handle of its own, just as `waft run` would. */
#include "sim/sweep/member.h"

#include "io/text/format.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void forward_message(void *data, WaftLevel level, const char *message) {
    SweepMember *member = data;
    sweep_context_log(member->context, member->output.text, level, message);
}

static bool configure(SweepMember *member, size_t index) {
    SweepContext *context = member->context;
    Options *options = &member->waft->options;
    Diag *diag = &member->waft->diag;
    bool ok = options_copy(options, &context->options, diag);
    options->parent = &context->options;
    options->is_member = true;
    return ok && options_set(options, "output", member->output.text, diag) &&
           members_assign(&context->members, index, options, diag);
}

bool member_load(SweepMember *out, SweepContext *context, size_t index, bool is_silent) {
    *out =
        (SweepMember){context, folder_member(&context->folder, index), waft_create(), WAFT_FAILED};
    if (!out->waft || !configure(out, index)) return false;
    if (!is_silent) waft_on_message(out->waft, forward_message, out);
    out->status = waft_load_text(out->waft, context->scenario.path, context->scenario.text);
    return out->status == WAFT_OK;
}

void member_free(SweepMember *member) {
    waft_destroy(member->waft);
    member->waft = NULL;
}

bool member_can_resume(SweepMember *member) {
    Waft *waft = member->waft;
    ResumePoint resume_point;
    member->status =
        handle_status(waft, resume_find(&resume_point, &waft->model, &waft->options, &waft->diag));
    resume_free(&resume_point);
    return member->status == WAFT_OK;
}

static bool verify_inputs(const SweepMember *member, const char *text, VerifiedInputs *verified) {
    const Model *model = &member->waft->model;
    Diag *diag = &member->waft->diag;
    if (verified->text && verified->stamp == model->inputs.stamp &&
        strcmp(verified->text, text) == 0)
        return true;
    Fingerprints fingerprints = {0};
    bool ok = fingerprints_parse(&fingerprints, text, NULL, member->output.text, diag) &&
              fingerprints_verify(&fingerprints, model, member->output.text, diag);
    fingerprints_free(&fingerprints);
    free(verified->text);
    *verified = (VerifiedInputs){ok ? strdup(text) : NULL, model->inputs.stamp};
    return ok;
}

bool member_has_same_inputs(SweepMember *member, VerifiedInputs *verified) {
    DatasetReader *dataset = NULL;
    if (!dataset_reader_open(&dataset, member->output.text, &(Diag){0})) return true;
    const char *text = dataset_reader_text(dataset, NULL, OUTPUT_INPUTS);
    bool ok = !text || verify_inputs(member, text, verified) ||
              diag_append(&member->waft->diag, "; put the file back, or replace the whole sweep "
                                               "with --force, and neither --resume nor --task");
    dataset_reader_close(dataset);
    return ok;
}

/* An input that changed during the sweep would give its members different inputs. */
static bool check_unchanged(const SweepMember *member) {
    const char *changed =
        file_set_find_changed(&member->context->files, &member->waft->model.inputs);
    return !changed ||
           diag_fail(&member->waft->diag, "%s: it has changed since the sweep began", changed);
}

bool member_start(SweepMember *member, KeptBackend *worker, int threads) {
    Waft *waft = member->waft;
    const Options *common = &member->context->options;
    const Options device = {.backend = common->backend,
                            .device = common->device,
                            .simd = common->simd,
                            .watchdog = common->watchdog,
                            .threads = threads};
    member->status = WAFT_FAILED;
    if (!check_unchanged(member) ||
        !kept_backend_prepare(worker, &waft->model, &device, true, &waft->diag))
        return false;
    waft->backend = worker->backend;
    waft->kernel_table = &worker->kernel_table;
    member->status = waft_start(waft);
    return waft->state == HANDLE_RUNNING;
}

void member_finish(SweepMember *member) { member->status = waft_run(member->waft); }

const Diag *member_error(const SweepMember *member) {
    static const Diag NO_HANDLE = {DIAG_FAILED, "out of memory"};
    return member->waft ? &member->waft->diag : &NO_HANDLE;
}

MemberStatus member_status(const SweepMember *member) {
    return member->status == WAFT_OK        ? MEMBER_COMPLETE
           : member->status == WAFT_STOPPED ? MEMBER_STOPPED
                                            : MEMBER_FAILED;
}

static void write_telemetry(FILE *out, const Waft *waft, bool has_results) {
    for (size_t i = 0; i < waft_telemetry_count(waft); i++) {
        double value = waft_telemetry_value(waft, i);
        outcome_write_field(out, waft_telemetry_name(waft, i));
        /* A NaN's sign is meaningless, and a spreadsheet would read "-nan" as a formula. */
        outcome_write_field(out, !has_results   ? ""
                                 : isnan(value) ? "nan"
                                                : format_exact(value).text);
    }
}

char *member_outcome(const SweepMember *member) {
    const Waft *waft = member->waft;
    bool is_loaded = waft && waft->state != HANDLE_NEW;
    bool has_results = is_loaded && member_status(member) != MEMBER_FAILED;
    char *outcome = NULL, seed[24] = "", digest[17] = "";
    size_t size = 0;
    FILE *out = open_memstream(&outcome, &size);
    if (!out) return NULL;
    if (is_loaded) snprintf(seed, sizeof seed, "%" PRId64, waft->model.clock.seed);
    if (has_results) snprintf(digest, sizeof digest, "%016" PRIx64, waft_digest(waft));
    outcome_write_field(out, MEMBER_STATUS_NAMES[member_status(member)]);
    outcome_write_field(out, member->context->scenario_hash.hex);
    outcome_write_field(out, seed);
    outcome_write_field(out, digest);
    outcome_write_field(out, member->status == WAFT_OK ? "" : member_error(member)->message);
    if (is_loaded) write_telemetry(out, waft, has_results);
    if (fclose(out) == 0) return outcome;
    free(outcome);
    return NULL;
}
