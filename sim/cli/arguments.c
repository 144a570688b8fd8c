/* arguments.c: the table of commands and flags, from which the help is printed too. The man page
   (cmake/man.cmake) and the completion (completion.bash) are read from that help. */
#include "sim/cli/arguments.h"

#include "io/list.h"
#include "io/suggest.h"

#include <string.h>

static const struct {
    const char *name, *operand, *help;
} COMMANDS[] = {
    {"new", "[NAME]", "list the scenarios that come with waft, or copy one to start from"},
    {"run", "S.ini", "run a scenario and write its output"},
    {"check", "S.ini", "look for errors; else show grid, memory, Courant and diffusion numbers"},
    {"bench", "S.ini", "time the steps, after a warm-up, with no output"},
    {"sweep", "S.ini", "run it many times, with other values for some keys, into the folder -o"},
    {"view", "FILE", "watch and steer a scenario in a window, or play an output there"},
    {"render", "OUTPUT", "draw a frame as a PNG file, or all of them"},
    {"devices", "", "list the CPU and the GPUs"},
};

typedef enum {
    FLAG_SET,
    FLAG_FORCE,
    FLAG_RESUME,
    FLAG_QUIET,
    FLAG_VIEW,
    FLAG_CSV,
    FLAG_SWEEP,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_OPTION
} FlagKind;

typedef struct {
    const char *name, *twin, *operand;
    FlagKind kind;
    const char *help;
} Flag;

static const Flag FLAGS[] = {
    {"--output", "-o", "FILE", FLAG_OPTION,
     ".nc, .h5, .zarr or none (default: the scenario's name); render: .png; new: the copy"},
    {"--set", NULL, "SECTION.KEY=VALUE", FLAG_SET, "set or add a key; may be given many times"},
    {"--steps", NULL, "N", FLAG_OPTION, "run this many steps"},
    {"--force", NULL, NULL, FLAG_FORCE, "replace an output that exists"},
    {"--resume", NULL, NULL, FLAG_RESUME, "go on from the checkpoint, if there is one"},
    {"--max-wall", NULL, "SECONDS", FLAG_OPTION, "stop with a checkpoint after this long"},
    {"--control", NULL, "FILE", FLAG_OPTION, "take commands from a file, a pipe or -"},
    {"--replay", NULL, "OUTPUT", FLAG_OPTION, "apply the commands that an output records"},
    {"--view", NULL, NULL, FLAG_VIEW, "run: show it in a window"},
    {"--quiet", "-q", NULL, FLAG_QUIET, "show only results, warnings and errors"},
    {"--backend", NULL, "auto|cuda|cpu", FLAG_OPTION, "where to run"},
    {"--device", NULL, "N", FLAG_OPTION, "which GPU"},
    {"--mode", NULL, "MODE", FLAG_OPTION, "on a GPU: auto, launches, graph or persistent"},
    {"--watchdog", NULL, "SECONDS", FLAG_OPTION,
     "fail if the GPU shows no life for this long (300)"},
    {"--threads", NULL, "N", FLAG_OPTION, "CPU threads"},
    {"--simd", NULL, "LEVEL", FLAG_OPTION, "auto, scalar, sse4.2, avx2, avx512 or neon"},
    {"--reach", NULL, "CELLS", FLAG_OPTION, "under mpirun: how far things may go in a step (2)"},
    {"--csv", NULL, "FILE", FLAG_CSV, "bench: write each timing to a table"},
    {"--vary", NULL, "SECTION.KEY=A,B,C", FLAG_SWEEP,
     "sweep: its values; a range is FIRST:LAST[:STEP] or FIRST:LAST:xFACTOR"},
    {"--table", NULL, "FILE", FLAG_SWEEP, "sweep: a CSV with keys as headings, and a set in a row"},
    {"--seeds", NULL, "N", FLAG_SWEEP, "sweep: run each with this many seeds"},
    {"--task", NULL, "I", FLAG_SWEEP, "sweep: run only this member, from 0"},
    {"--jobs", NULL, "N", FLAG_SWEEP, "sweep: members at a time"},
    {"--count", NULL, NULL, FLAG_SWEEP, "sweep: only print the number of members"},
    {"--field", NULL, "NAME", FLAG_OPTION, "render: the field to draw"},
    {"--frame", NULL, "N|all", FLAG_OPTION,
     "render: from 0; -1 is the last (default); all animates"},
    {"--size", NULL, "WIDTHxHEIGHT", FLAG_OPTION, "render: in pixels (1280x800)"},
    {"--fps", NULL, "N", FLAG_OPTION, "render: an animation's frames a second (8)"},
    {"--help", "-h", NULL, FLAG_HELP, "show this"},
    {"--version", NULL, NULL, FLAG_VERSION, "show the version"},
};

void arguments_print_help(FILE *out) {
    char left[64];
    fputs("waft simulates fields that react, diffuse and ride the wind, and agents among them.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        snprintf(left, sizeof left, "%s %s", COMMANDS[i].name, COMMANDS[i].operand);
        fprintf(out, "  waft %-15s%s\n", left, COMMANDS[i].help);
    }
    fputs("\nOptions:\n", out);
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        snprintf(left, sizeof left, "%s%s%s %s", flag->twin ? flag->twin : "",
                 flag->twin ? ", " : "", flag->name, flag->operand ? flag->operand : "");
        fprintf(out, "  %-26s%s\n", left, flag->help);
    }
    fputs("\nExit status: 0 done; 1 the run failed; 2 bad command or input, with nothing written;\n"
          "3 stopped early, with a checkpoint.\n",
          out);
}

static const Flag *find_flag(const char *word, Diag *diag) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    Suggestion suggestion = {.wrong = name};
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (strcmp(name, flag->name) == 0 || (flag->twin && strcmp(name, flag->twin) == 0))
            return flag;
        suggest_offer(&suggestion, flag->name);
    }
    diag_refuse(diag, NOWHERE, "unknown option '%s'", name);
    suggest_append(&suggestion, diag);
    return NULL;
}

static bool apply(Arguments *out, Waft *waft, const Flag *flag, const char *value, Diag *diag) {
    WaftStatus status = WAFT_OK;
    if (render_take_flag(&out->render, flag->name, value)) return true;
    if (!sweep_take_flag(&out->sweep, flag->name, value, flag->kind == FLAG_SWEEP, diag))
        return false;
    switch (flag->kind) {
    case FLAG_SWEEP: break;
    case FLAG_QUIET: out->quiet = true; break;
    case FLAG_VIEW: out->view = true; break;
    case FLAG_CSV: out->csv = value; break;
    case FLAG_HELP: out->command = COMMAND_HELP; break;
    case FLAG_VERSION: out->command = COMMAND_VERSION; break;
    case FLAG_SET: status = waft_set_key(waft, value); break;
    case FLAG_RESUME: status = waft_set_option(waft, "resume", "yes"); break;
    case FLAG_FORCE:
        out->force = true;
        status = waft_set_option(waft, "force", "yes");
        break;
    default: status = waft_set_option(waft, flag->name + 2, value);
    }
    return status == WAFT_OK || diag_refuse(diag, NOWHERE, "%s", waft_error(waft));
}

/* Moves *index past a value that stands in the next word. */
static bool parse_flag(Arguments *out, Waft *waft, int count, char **words, int *index,
                       Diag *diag) {
    const Flag *flag = find_flag(words[*index], diag);
    if (!flag) return false;
    const char *sign = strchr(words[*index], '='), *value = sign ? sign + 1 : NULL;
    if (!flag->operand && value) return diag_refuse(diag, NOWHERE, "%s takes no value", flag->name);
    if (flag->operand && !value && *index + 1 < count) value = words[++*index];
    if (flag->operand && !value)
        return diag_refuse(diag, NOWHERE, "%s needs %s", flag->name, flag->operand);
    return apply(out, waft, flag, value, diag);
}

static bool parse_command(Arguments *out, const char *const *operands, int count, Diag *diag) {
    if (!count) return diag_refuse(diag, NOWHERE, "a command is missing");
    Suggestion suggestion = {.wrong = operands[0]};
    size_t i = 0;
    for (; i < COUNT_OF(COMMANDS) && strcmp(COMMANDS[i].name, operands[0]) != 0; i++)
        suggest_offer(&suggestion, COMMANDS[i].name);
    if (i == COUNT_OF(COMMANDS)) {
        diag_refuse(diag, NOWHERE, "unknown command '%s'", operands[0]);
        if (strstr(operands[0], ".ini"))
            return diag_append(diag, "; write: waft run %s", operands[0]);
        return suggest_append(&suggestion, diag);
    }
    out->command = (Subcommand)i;
    out->scenario = operands[1];
    int wanted = COMMANDS[i].operand[0] ? 2 : 1;
    if (out->command == COMMAND_NEW && count == 1) wanted = 1;
    if (count < wanted && out->command == COMMAND_RENDER)
        return diag_refuse(diag, NOWHERE, "render needs an output: a .nc, .h5 or .zarr");
    if (count < wanted && out->command == COMMAND_VIEW)
        return diag_refuse(diag, NOWHERE, "view needs a scenario file or an output");
    if (out->view && out->command != COMMAND_RUN)
        return diag_refuse(diag, NOWHERE, "--view goes with run");
    if (out->render.own_flag && out->command != COMMAND_RENDER)
        return diag_refuse(diag, NOWHERE, "%s goes with render", out->render.own_flag);
    if (count < wanted) return diag_refuse(diag, NOWHERE, "%s needs a scenario file", operands[0]);
    if (count > wanted)
        return diag_refuse(diag, NOWHERE, "'%s' is one word too many", operands[wanted]);
    if (!sweep_check_flags(&out->sweep, out->command == COMMAND_SWEEP, diag)) return false;
    return !out->csv || out->command == COMMAND_BENCH ||
           diag_refuse(diag, NOWHERE, "--csv goes with bench");
}

bool arguments_parse(Arguments *out, Waft *waft, int count, char **words, Diag *diag) {
    const char *operands[3] = {0};
    int operand_count = 0;
    bool flags_ended = false;
    *out = (Arguments){0};
    for (int i = 1; i < count; i++) {
        if (!flags_ended && strcmp(words[i], "--") == 0) flags_ended = true;
        else if (flags_ended || words[i][0] != '-') {
            if (operand_count < (int)COUNT_OF(operands)) operands[operand_count++] = words[i];
        } else if (!parse_flag(out, waft, count, words, &i, diag)) return false;
    }
    if (operand_count && strcmp(operands[0], "help") == 0) out->command = COMMAND_HELP;
    return out->command >= COMMAND_HELP || parse_command(out, operands, operand_count, diag);
}
