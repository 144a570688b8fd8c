/* arguments.h: the command line. */
#pragma once

#include "io/diag.h"
#include "sim/cli/render.h"
#include "sim/cli/sweep.h"
#include "sim/waft.h"

#include <stdio.h>

typedef enum {
    COMMAND_NEW,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_BENCH,
    COMMAND_SWEEP,
    COMMAND_VIEW,
    COMMAND_RENDER,
    COMMAND_DEVICES,
    COMMAND_HELP,
    COMMAND_VERSION
} Subcommand;

/* What the program itself acts on. It borrows from argv. */
typedef struct {
    Subcommand command;
    const char *scenario, *csv;
    bool quiet, force, view;
    RenderFlags render;
    SweepFlags sweep;
} Arguments;

/* Hands the library's options to `waft`. */
bool arguments_parse(Arguments *out, Waft *waft, int count, char **words, Diag *diag);
void arguments_print_help(FILE *out);
