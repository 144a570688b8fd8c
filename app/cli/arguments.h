/* arguments.h: parses the command line, and prints the help. */
#pragma once

#include "io/util/diag.h"
#include "io/util/list.h"
#include "sim/waft.h"

#include <stdio.h>

typedef enum {
    COMMAND_NEW,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_BENCH,
    COMMAND_CONVERGE,
    COMMAND_SWEEP,
    COMMAND_VIEW,
    COMMAND_RENDER,
    COMMAND_EXPORT,
    COMMAND_DEVICES,
    COMMAND_HELP,
    COMMAND_VERSION
} Subcommand;

typedef struct {
    const char *name;  /* the long name: "--output" for -o too */
    const char *value; /* "yes" for a flag that takes none */
} GivenFlag;

/* The strings of an Arguments point into argv. */
typedef struct {
    Subcommand command;
    const char *operand;   /* or NULL */
    LIST(GivenFlag) flags; /* in the order given */
} Arguments;

/* Also sets the library's options on `waft`. The caller calls arguments_free, even on failure. */
bool arguments_parse(Arguments *out, Waft *waft, int count, char **words, Diag *diag);
void arguments_free(Arguments *arguments);

/* The flag's last value, or NULL if it was not given. */
const char *arguments_value(const Arguments *arguments, const char *flag);
static inline bool arguments_have(const Arguments *arguments, const char *flag) {
    return arguments_value(arguments, flag) != NULL;
}

/* Refuses any flag that is not in `list`, such as "--set --quiet". The message names `usage`. */
bool arguments_allow_only(const Arguments *arguments, const char *list, const char *usage,
                          Diag *diag);

void arguments_print_help(FILE *out);
