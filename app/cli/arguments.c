/* arguments.c: the tables of commands and flags, which drive both the parser and the help. The man
   page (cmake/man.cmake) and the completion (completion.bash) are derived from the help. */
#include "app/cli/arguments.h"

#include "io/output/dataset.h"
#include "io/text/suggest.h"
#include "io/text/word.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *operand, *help;
} COMMANDS[] = {
    {"new", "[NAME]", "list the scenarios that come with waft, or copy one to start from"},
    {"run", "S.ini", "run a scenario and write its output"},
    {"check", "S.ini", "look for errors; else show grid, memory and each field's numbers"},
    {"bench", "S.ini", "time the steps, after a warm-up, with no output"},
    {"converge", "S.ini", "estimate the error of each telemetry result, and say what to refine"},
    {"sweep", "S.ini", "run a scenario with many values for some keys, into the folder -o"},
    {"view", "FILE", "watch and steer a scenario in a window, or play an output there"},
    {"render", "OUTPUT", "draw a frame as PNG, SVG or PDF, or a film as MP4 or GIF"},
    {"export", "OUTPUT", "write -o FILE: a table (.csv), a map (.tif), or .vtkhdf for ParaView"},
    {"devices", "", "list the CPU and the GPUs"},
};

typedef enum {
    FLAG_OPTION, /* for waft_set_option */
    FLAG_KEY,    /* for waft_set_key */
    FLAG_PROGRAM /* read by the program itself */
} FlagKind;

typedef struct {
    const char *name, *short_name, *operand;
    FlagKind kind;
    const char *command; /* the command that this row is for, or NULL for any */
    const char *help;
} Flag;

static const Flag FLAGS[] = {
    {"--output", "-o", "FILE", FLAG_OPTION, NULL,
     ".nc, .h5, .zarr or none (default: the scenario's name); render: a picture; new: the copy"},
    {"--set", NULL, "SECTION.KEY=VALUE", FLAG_KEY, NULL,
     "set or add a key; may be given many times"},
    {"--steps", NULL, "N", FLAG_OPTION, NULL, "run this many steps"},
    {"--force", NULL, NULL, FLAG_OPTION, NULL, "replace an output that exists"},
    {"--resume", NULL, NULL, FLAG_OPTION, NULL, "continue from the checkpoint, if there is one"},
    {"--max-wall", NULL, "SECONDS", FLAG_OPTION, NULL, "stop with a checkpoint after this long"},
    {"--control", NULL, "FILE", FLAG_OPTION, NULL, "take commands from a file, a pipe or -"},
    {"--replay", NULL, "OUTPUT", FLAG_OPTION, NULL, "apply the commands that an output records"},
    {"--view", NULL, NULL, FLAG_PROGRAM, "run", "show the run in a window"},
    {"--quiet", "-q", NULL, FLAG_PROGRAM, NULL, "show only results, warnings and errors"},
    {"--backend", NULL, "auto|cuda|cpu", FLAG_OPTION, NULL, "where to run"},
    {"--device", NULL, "N", FLAG_OPTION, NULL, "which GPU"},
    {"--mode", NULL, "MODE", FLAG_OPTION, NULL, "on a GPU: auto, launches, graph or persistent"},
    {"--watchdog", NULL, "SECONDS", FLAG_OPTION, NULL,
     "fail if the GPU does not respond for this long (300)"},
    {"--threads", NULL, "N", FLAG_OPTION, NULL, "CPU threads"},
    {"--simd", NULL, "LEVEL", FLAG_OPTION, NULL, "auto, scalar, sse4.2, avx2, avx512 or neon"},
    {"--reach", NULL, "CELLS", FLAG_OPTION, NULL,
     "under mpirun: how far anything may move in a step (2)"},
    {"--csv", NULL, "FILE", FLAG_PROGRAM, "bench", "write each timing to a table"},
    {"--vary", NULL, "SECTION.KEY=A,B,C", FLAG_PROGRAM, "sweep",
     "a key's values; a range is FIRST:LAST[:STEP] or FIRST:LAST:xFACTOR"},
    {"--table", NULL, "FILE", FLAG_PROGRAM, "sweep",
     "a CSV with keys as headings, and a set in a row"},
    {"--seeds", NULL, "N", FLAG_PROGRAM, "sweep", "run each with this many seeds"},
    {"--task", NULL, "I", FLAG_PROGRAM, "sweep", "run only this member, from 0"},
    {"--jobs", NULL, "N", FLAG_PROGRAM, "sweep", "how many members run at a time"},
    {"--count", NULL, NULL, FLAG_PROGRAM, "sweep", "only print the number of members"},
    {"--field", NULL, "NAME", FLAG_PROGRAM, "render", "the field to draw"},
    {"--frame", NULL, "N|all", FLAG_PROGRAM, "render",
     "from 0; -1 is the last (default); all animates"},
    {"--size", NULL, "WIDTHxHEIGHT", FLAG_PROGRAM, "render", "in pixels (1280x800)"},
    {"--fps", NULL, "N", FLAG_PROGRAM, "render", "an animation's frames a second (8)"},
    {"--table", NULL, "NAME", FLAG_PROGRAM, "export",
     "telemetry (default), a set of receptors, a KIND, or KIND_fate"},
    {"--field", NULL, "NAME", FLAG_PROGRAM, "export", "the field or statistic for a .tif"},
    {"--frame", NULL, "N|all", FLAG_PROGRAM, "export", "by default all, or for a .tif the last"},
    {"--level", NULL, "Z", FLAG_PROGRAM, "export",
     "the height for a .tif; all gives a band for each layer"},
    {"--help", "-h", NULL, FLAG_PROGRAM, NULL, "show this"},
    {"--version", NULL, NULL, FLAG_PROGRAM, NULL, "show the version"},
};

void arguments_print_help(FILE *out) {
    char left[64];
    fputs("waft simulates fields that react, diffuse and move with the wind, and agents among "
          "them.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        snprintf(left, sizeof left, "%s %s", COMMANDS[i].name, COMMANDS[i].operand);
        fprintf(out, "  waft %-16s%s\n", left, COMMANDS[i].help);
    }
    fputs("\nOptions:\n", out);
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        snprintf(left, sizeof left, "%s%s%s %s", flag->short_name ? flag->short_name : "",
                 flag->short_name ? ", " : "", flag->name, flag->operand ? flag->operand : "");
        fprintf(out, "  %-26s%s%s%s\n", left, flag->command ? flag->command : "",
                flag->command ? ": " : "", flag->help);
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
        if (strcmp(name, flag->name) == 0 ||
            (flag->short_name && strcmp(name, flag->short_name) == 0))
            return flag;
        suggest_add_candidate(&suggestion, flag->name);
    }
    diag_refuse(diag, NOWHERE, "unknown option '%s'", name);
    if (word_is_among(span_of(name), "--seed --dt --duration --precision"))
        diag_append(diag, "; write: --set run.%s=VALUE", name + 2);
    else suggest_append(&suggestion, diag);
    return NULL;
}

static bool apply(Arguments *out, Waft *waft, const Flag *flag, const char *value, Diag *diag) {
    WaftStatus status = flag->kind == FLAG_OPTION ? waft_set_option(waft, flag->name + 2, value)
                        : flag->kind == FLAG_KEY  ? waft_set_key(waft, value)
                                                  : WAFT_OK;
    if (status != WAFT_OK) return diag_refuse(diag, NOWHERE, "%s", waft_error(waft));
    return LIST_PUSH(out->flags, (GivenFlag){flag->name, value}) || diag_no_memory(diag);
}

/* Advances *index if the flag's value is the next word. */
static bool parse_flag(Arguments *out, Waft *waft, int count, char **words, int *index,
                       Diag *diag) {
    const Flag *flag = find_flag(words[*index], diag);
    if (!flag) return false;
    const char *sign = strchr(words[*index], '='), *value = sign ? sign + 1 : NULL;
    if (!flag->operand && value) return diag_refuse(diag, NOWHERE, "%s takes no value", flag->name);
    if (flag->operand && !value && *index + 1 < count) value = words[++*index];
    if (flag->operand && !value)
        return diag_refuse(diag, NOWHERE, "%s needs %s", flag->name, flag->operand);
    return apply(out, waft, flag, value ? value : "yes", diag);
}

static bool find_command(Subcommand *out, const char *word, Diag *diag) {
    Suggestion suggestion = {.wrong = word};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        *out = (Subcommand)i;
        if (strcmp(COMMANDS[i].name, word) == 0) return true;
        suggest_add_candidate(&suggestion, COMMANDS[i].name);
    }
    diag_refuse(diag, NOWHERE, "unknown command '%s'", word);
    if (strstr(word, ".ini")) return diag_append(diag, "; write: waft run %s", word);
    return suggest_append(&suggestion, diag);
}

/* A flag that several commands accept has a row for each. */
static bool check_flag(const char *name, const char *command, Diag *diag) {
    char others[64] = "";
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (strcmp(flag->name, name) != 0) continue;
        if (!flag->command || strcmp(flag->command, command) == 0) return true;
        size_t used = strlen(others);
        snprintf(others + used, sizeof others - used, "%s%s", used ? " or " : "", flag->command);
    }
    return diag_refuse(diag, NOWHERE, "%s goes with %s", name, others);
}

static bool check_flags(const Arguments *arguments, Diag *diag) {
    for (size_t i = 0; i < arguments->flags.count; i++)
        if (!check_flag(arguments->flags.at[i].name, COMMANDS[arguments->command].name, diag))
            return false;
    return true;
}

static bool refuse_extra_word(const Arguments *arguments, const char *word, Diag *diag) {
    diag_refuse(diag, NOWHERE, "'%s' is one word too many", word);
    if (*word != '=' && strchr(word, '='))
        return diag_append(diag, "; to change a key, write: --set SECTION.KEY=VALUE");
    if (arguments_have(arguments, "--set") || arguments_have(arguments, "--vary"))
        diag_append(diag, "; an assignment that has spaces needs quotes");
    return false;
}

/* `operands` follow the command's name, and NULL ends them. */
static bool check_operands(const Arguments *arguments, const char *const *operands, Diag *diag) {
    Subcommand command = arguments->command;
    const char *name = COMMANDS[command].name, *extra = operands[command != COMMAND_DEVICES];
    if (extra) return refuse_extra_word(arguments, extra, diag);
    switch (command) {
    case COMMAND_NEW:
    case COMMAND_DEVICES: return true;
    case COMMAND_RENDER:
    case COMMAND_EXPORT:
        return operands[0] ||
               diag_refuse(diag, NOWHERE, "%s needs an output: a .nc, .h5 or .zarr", name);
    case COMMAND_VIEW:
        return operands[0] || diag_refuse(diag, NOWHERE, "view needs a scenario file or an output");
    default:
        if (!operands[0]) return diag_refuse(diag, NOWHERE, "%s needs a scenario file", name);
        return !dataset_has_known_extension(operands[0]) ||
               diag_refuse(
                   diag, NOWHERE,
                   "%s needs a scenario file, and %s is an output; render and view show one", name,
                   operands[0]);
    }
}

bool arguments_parse(Arguments *out, Waft *waft, int count, char **words, Diag *diag) {
    const char *positional[3] = {0}; /* the command, its operand, and the first extra word */
    size_t positional_count = 0;
    bool flags_ended = false;
    *out = (Arguments){0};
    for (int i = 1; i < count; i++) {
        if (!flags_ended && strcmp(words[i], "--") == 0) flags_ended = true;
        else if (flags_ended || words[i][0] != '-') {
            if (positional_count < COUNT_OF(positional)) positional[positional_count++] = words[i];
        } else if (!parse_flag(out, waft, count, words, &i, diag)) return false;
    }
    bool wants_help =
        arguments_have(out, "--help") || (positional[0] && strcmp(positional[0], "help") == 0);
    if (wants_help || arguments_have(out, "--version")) {
        out->command = wants_help ? COMMAND_HELP : COMMAND_VERSION;
        return true;
    }
    if (!positional[0]) return diag_refuse(diag, NOWHERE, "a command is missing");
    out->operand = positional[1];
    return find_command(&out->command, positional[0], diag) && check_flags(out, diag) &&
           check_operands(out, positional + 1, diag);
}

void arguments_free(Arguments *arguments) {
    free(arguments->flags.at);
    *arguments = (Arguments){0};
}

const char *arguments_value(const Arguments *arguments, const char *flag) {
    for (size_t i = arguments->flags.count; i-- > 0;)
        if (strcmp(arguments->flags.at[i].name, flag) == 0) return arguments->flags.at[i].value;
    return NULL;
}

bool arguments_allow_only(const Arguments *arguments, const char *list, const char *usage,
                          Diag *diag) {
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const char *name = arguments->flags.at[i].name;
        if (!word_is_among(span_of(name), list))
            return diag_refuse(diag, NOWHERE, "%s has no use in %s", name, usage);
    }
    return true;
}
