/* member.h: one run of a sweep. */
#pragma once

#include "sim/api/handle.h"
#include "sim/api/kept_backend.h"
#include "sim/sweep/results.h"
#include "sim/sweep/sweep_context.h"

/* Must not move after member_load. */
typedef struct {
    SweepContext *context;
    MemberPath output;
    Waft *waft;
    WaftStatus status; /* of the last operation; member_error explains any but WAFT_OK */
} SweepMember;

/* Returns true if the member's scenario is valid. Either way the caller ends with member_free. */
bool member_load(SweepMember *out, SweepContext *context, size_t index, bool is_silent);
void member_free(SweepMember *member);

/* Whether --resume would accept the member's output as complete, or continue it. Changes
   nothing. */
bool member_can_resume(SweepMember *member);

/* A one-entry cache: the input fingerprints last verified, and the stamp of those files. Most
   members have the same inputs, which then need not be read again. The owner frees `text`. */
typedef struct {
    char *text;
    uint64_t stamp;
} VerifiedInputs;

/* Whether the input files match the fingerprints in the member's output, if it has one. Takes no
   lock. */
bool member_has_same_inputs(SweepMember *member, VerifiedInputs *verified);

/* Builds the initial state on the worker's back end, which is in use until member_free. Returns
   true if the member is running; false if it failed or was already complete. */
bool member_start(SweepMember *member, KeptBackend *worker, int threads);
void member_finish(SweepMember *member);

const Diag *member_error(const SweepMember *member);
MemberStatus member_status(const SweepMember *member);

/* The member's outcome line (see results.h), which the caller frees. NULL if out of memory. */
char *member_outcome(const SweepMember *member);
