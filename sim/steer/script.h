/* script.h: commands that are all known before the first step: a file's, or an output's record. */
#pragma once

#include "sim/steer/steward.h"

/* A zeroed one has none. The owner frees `text`. */
typedef struct {
    const char *name; /* borrowed */
    char *text;
    bool replays;
} CommandScript;

/* For --replay, or a --control that names a file; else it leaves *out empty. */
bool script_read(CommandScript *out, const Options *options, const Model *model, Diag *diag);

/* Fills the agenda, with what a checkpoint had left on it if `steering` is not NULL. Of a script
   that begins with the one that the checkpoint has had, only the rest is taken. */
bool script_schedule(const CommandScript *script, Steward *steward, const Steering *steering,
                     Diag *diag);
