/* random_scenario.c: expands templates of random choices. A new key needs one more `emit`. */
#include "tests/support/random_scenario.h"

#include "tests/support/pooled.h"
#include "tests/support/random_expression.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint64_t seed;
    FILE *out;
    int axes, fields, order;
    int cells;
    bool solid, flux_form; /* whether there are solids, and may be conservative fields */
    bool spans_tiles;      /* left to chance, most grids would fit in one */
    bool is_small, has_feedback;
} ScenarioGenerator;

static int below(ScenarioGenerator *generator, int limit) {
    return test_below(&generator->seed, limit);
}

/* The next | or } that belongs to the current choice. */
static const char *skip_option(const char *text) {
    for (int depth = 0; depth || (*text != '|' && *text != '}'); text++)
        depth += (*text == '{') - (*text == '}');
    return text;
}

static void expand(ScenarioGenerator *generator, const char *text, const char *end);

/* `text` follows a {. Returns the matching }. */
static const char *expand_choice(ScenarioGenerator *generator, const char *text) {
    char *rest = NULL;
    double low = strtod(text, &rest);
    if (*rest == ':') {
        fprintf(generator->out, "%.3g",
                test_between(&generator->seed, low, strtod(rest + 1, NULL)));
        return skip_option(text);
    }
    int options = 1;
    const char *end = skip_option(text);
    for (; *end == '|'; options++) end = skip_option(end + 1);
    for (int skipped = below(generator, options); skipped--;) text = skip_option(text) + 1;
    expand(generator, text, skip_option(text));
    return end;
}

static void put_expression(ScenarioGenerator *generator) {
    Expression names[] = {{.text = "x"},  {.text = "y"},
                          {.text = "z"},  {.text = "t"},
                          {.text = "p"},  {.text = "ground"},
                          {.text = "f0"}, {.text = pooled_format("f%d", generator->fields - 1)},
                          {.text = "g"},  {.text = "level"}};
    Vocabulary vocabulary = {names, .name_count = COUNT_OF(names)};
    fprintf(generator->out, "tame(%s)", random_expression(&generator->seed, &vocabulary, 3).text);
}

/* A list with an item for each axis. */
static const char *for_each_axis(const ScenarioGenerator *generator, const char *item) {
    return pooled_format("%s%s", item,
                         pooled_repeat(pooled_format(", %s", item), generator->axes - 1));
}

/* Its operand is cheap, costly, random or nested. */
static void put_operator(ScenarioGenerator *generator) {
    const char *operand = "{$F * $F|$F + x|exp(tame($F))|$F + uniform()|$F^3 - laplacian($F)|"
                          "ground * dd$A($F)}";
    const char *text = pooled_format(
        "tame(0.1 * {laplacian(%s)|dd$A(%s)|at(%s, %s)|diffuse({tame($F)|ground}, %s)|"
        "convolve(%s, {1|exp(-distance)}, {1:4})})",
        operand, operand, operand, for_each_axis(generator, "{0|1|-2}"), operand, operand);
    expand(generator, text, text + strlen(text));
}

static void expand(ScenarioGenerator *generator, const char *text, const char *end) {
    for (; text < end; text++) {
        if (*text == '{') text = expand_choice(generator, text + 1);
        else if (*text != '$') fputc(*text, generator->out);
        else if (*++text == 'A') fputc('x' + below(generator, generator->axes), generator->out);
        else if (*text == 'F') fprintf(generator->out, "f%d", below(generator, generator->fields));
        else if (*text == 'O') put_operator(generator);
        else put_expression(generator);
    }
}

/* Writes a line, in which {a|b} is one of a and b, {1:2} a number from 1 to 2, $A an axis, $F a
   field, $E a random expression and $O an operator on one, both held between -1 and 1. */
static void emit(ScenarioGenerator *generator, const char *line) {
    expand(generator, line, line + strlen(line));
    fputc('\n', generator->out);
}

/* A line for each axis, with # for its letter. */
static void emit_for_axes(ScenarioGenerator *generator, const char *line) {
    for (int axis = 0; axis < generator->axes; axis++) {
        char *copy = POOLED_NEW(char, strlen(line) + 1);
        for (size_t i = 0; line[i]; i++) copy[i] = (char)(line[i] == '#' ? 'x' + axis : line[i]);
        emit(generator, copy);
    }
}

/* An axis length: too short for a stencil, or within 1 of a vector or tile size, or anything up to
 * 150. */
static int draw_length(ScenarioGenerator *generator) {
    switch (below(generator, 5)) {
    case 0: return 1 + below(generator, 4);
    case 1:
    case 2: {
        int edge = 16 << below(generator, 4);
        return edge - 1 + below(generator, 3);
    }
    default: return 1 + below(generator, 150);
    }
}

#define FACE                                                                                       \
    "{open|noflux|fixed({2|1 + sin(x + y + z + t)|uniform()|tame($F)})|flux({p|-0.1 * tame($F)})}"

static void draw_grid(ScenarioGenerator *generator) {
    enum { MAX_CELLS = 40000 }; /* enough for several CPU blocks */
    int cells[3] = {1, 1, 1};
    do {
        for (int axis = 0; axis < generator->axes; axis++) cells[axis] = draw_length(generator);
    } while (
        cells[0] * cells[1] * cells[2] > MAX_CELLS ||
        (generator->spans_tiles && (cells[0] <= 64 || (generator->axes > 1 && cells[1] <= 16))));
    generator->cells = cells[0] * cells[1] * cells[2];
    const char *counts = "", *sizes = "";
    for (int axis = 0; axis < generator->axes; axis++) {
        /* The last axis stays long enough to be divided among ranks. */
        const int limit = axis + 1 == generator->axes ? 40 : generator->axes == 2 ? 12 : 5;
        if (generator->is_small && cells[axis] > limit) cells[axis] = limit;
        counts = pooled_format("%s%s%d", counts, axis ? ", " : "", cells[axis]);
        sizes = pooled_format("%s%s%d * {1|1|2|{1:3}}", sizes, axis ? ", " : "", cells[axis]);
    }
    emit(generator, pooled_format("[grid]\ncells = %s\nsize = %s", counts, sizes));
    emit(generator, "origin = {0|-{0:1}}"); /* so 0 is always on the grid */
    emit_for_axes(generator, "{boundary.# = periodic|boundary.# = {periodic|open|noflux}|"
                             "boundary.#_min = " FACE "\nboundary.#_max = " FACE "}");
    /* Sources stand at 0, which stays open. */
    if (generator->solid)
        emit(generator,
             "solid = max(x, y, z) > 4 and {chance(0.1)|ground > 0.7|floor(x + y) % 9 == 0}\n"
             "boundary.solid = {noflux|fixed({2|ground + t})|flux(0.1 * tame($F))}");
}

/* In a strong, rough wind the flux form takes hundreds of substeps: too slow for the emulator. */
static void draw_wind(ScenarioGenerator *generator) {
    const char *strong_wind = generator->flux_form ? "{1:3}" : "{20:900}";
    emit(generator, "[map.ground]\nvalue = {uniform(-1, 1)|sin(0.3 * x) * cos(0.2 * y + z)}");
    emit(generator, "[wind]");
    for (int axis = 0; axis < generator->axes; axis++)
        emit(generator,
             pooled_format(
                 "%c = {0|{-2:2}|3 * g|level * ground|p * {-40:40}|{-3:3} * sin({0:0.3} * $A + t)|"
                 "{-2:2} * log(2 + $A)|{0:3} * ground|%s * ground}",
                 'u' + axis, strong_wind));
}

/* Cells are at least 1 wide and dt is at most 1, so diffusion up to 1/6 takes one plain step.
   Super-steps take a hundred passes or more, so only a small grid has them. */
static void draw_diffusion(ScenarioGenerator *generator) {
    if (generator->order == 1 && below(generator, 4) == 0) {
        emit(generator, "stencil = gaussian\ndiffusion = {{0:0.16}|p / 7|{0.5:1}}");
        return;
    }
    if (generator->axes > 1 && below(generator, 5) == 0) {
        emit(
            generator,
            "diffusion = {0.15|0.4 + 0.1 * $E}\ndiffusion.xy = {{-0.1:0.1}|0.1 * ground|0.1 * $E}");
        return;
    }
    emit(generator, "diffusion = {0|{0:0.16}|p / 7|{0.2:1}|0.3 * abs($E)|0.2 * ground^2|0.2 * t}");
    if (generator->cells < 1500 && below(generator, 2) == 0)
        emit(generator, "diffusion.$A = {200:300} * {1|ground^2|abs(tame($F))}");
    else emit(generator, "{||diffusion.$A = {0.1|0.1 * abs($E)}}");
}

static void draw_motion(ScenarioGenerator *generator) {
    if (generator->flux_form && below(generator, 4))
        emit(generator, "{|velocity.$A = {{-2:2}|tame(dd$A($F))|$E|$O}}");
    else emit(generator, "advection = {linear|cubic|linear|cubic\nvelocity.$A = $E|none}");
}

static void draw_field(ScenarioGenerator *generator, int index) {
    emit(generator, pooled_format("[field.f%d]", index));
    emit(generator,
         "initial = {uniform()|normal(1, 0.3)|chance(0.3)|poisson({0.5|30})|1 + ground}");
    draw_motion(generator);
    draw_diffusion(generator);
    emit(generator, "budget = {no|no|yes}\nsubsteps = {1|1|1|2}");
    emit(generator, pooled_format("{||update = {min(f%d, 2)|$O|tame(at($F, %s))}}", index,
                                  for_each_axis(generator, "{0|1|-1|4|-3}")));
    emit(generator, "decay = {0|{0:0.5}|0.1 * abs($E)}");
    emit(generator, "reaction = {0|$E|tame($F * $F)|tame(dd$A($F))|normal()|"
                    "tame(laplacian($F))|$E * chance(0.5)|$O|$O|$O}");
    emit(generator, "{||||noise = {0.1|0.1 * tame($F)}}");
    if (below(generator, 4) == 0)
        emit(generator,
             pooled_format("[reaction.r%d]\nequation = {-> $F|$F -> 0.5 $F|2 $F -> $F|$F + $F ->}\n"
                           "rate = 0.01 * {p|ground^2|g^2} / (1 + f0^2 + f%d^2)",
                           index, generator->fields - 1));
    if (below(generator, 3) == 0)
        emit(generator,
             pooled_format(
                 "[source.s%d]\nfield = $F\nposition = %s\nrate = {0:9} * {t|g|level * t}\n"
                 "radius = {0|{1:9}}",
                 index, for_each_axis(generator, "0")));
}

static void draw_kind(ScenarioGenerator *generator, int index) {
    emit(generator, pooled_format("[agents.k%d]\ncount = {1|33|257|1025|3000}", index));
    emit_for_axes(generator, "{||position.# = 0}"); /* so that many agents contend for a cell */
    emit(generator, "state.s = {uniform()|id % 7|$F}\nlet.luck = {normal()|poisson(2)|$E|$O}");
    emit(generator, "take.f0 = {0.1|s|10^uniform(-12, 12)}");
    emit(generator, "emit.$F = {taken.f0 / dt|0.5|luck|10^uniform(-12, 3)}");
    emit(generator,
         pooled_format("next.s = s + taken.f0 + {luck|sample({$F|$F * $F|$O}, %s)|tame(next.x)}",
                       for_each_axis(generator, "x + {-9:9}")));
    emit_for_axes(generator, "{velocity.# = {wind.u|tame(dd#($F))|luck}|diffusion.# = {0:2}|"
                             "next.# = # + {1|300} * luck|}");
    if (below(generator, 2) == 0)
        emit(generator,
             pooled_format("send.k%d.to = {0|id|floor(uniform(-9, 99))}\nsend.k%d.m%d = "
                           "{s|10^uniform(-12, 12)}\nstate.mail = 0\nnext.mail = received.m%d",
                           index, index, index, index));
    emit(generator, "die = {0|chance(0.1)|next.s < 0}");
    emit(generator,
         pooled_format("[telemetry]\nk%d_measure = count(k%d) + {total|mean|lowest}(k%d, s)", index,
                       index, index));
}

/* Without feedback the same names are parameters. `level` reads no agents, so that their first
   states may read it. */
static void draw_feedback(ScenarioGenerator *generator) {
    if (!generator->has_feedback) {
        emit(generator, "[parameters]\ng = {-1:1}\nlevel = {0:1}");
        return;
    }
    emit(generator, "[telemetry]\nlevel = tame({mean($F)|highest($F)|total($F - mean($F))})");
    emit(generator, "[global]\nstate.g = {0.5|p|uniform()|level}\nnext.g = tame({g + level|"
                    "g / 2 + normal()|poisson(3) * mean($F)|g + chance(0.5) + t})");
}

static void draw_reports(ScenarioGenerator *generator, int kinds, bool has_ground) {
    emit(generator,
         "[statistic.gathered]\nof = {$F|$F|$E|$O}\n{|average = 2 * dt|window = 2 * dt}");
    emit(generator, "method = {mean|integral|variance|max|above\nlevel = 0.5|"
                    "percentile\nlevel = {1:100}}\n{|at.$A = 0}");
    emit(generator, "[telemetry]\nreport = total(tame(gathered) * x)");
    if (has_ground)
        emit(generator,
             "lying = mean(f0_deposited)\n[field.f0]\ndeposition = {0.01|0.1 * ground^2}");
    if (kinds) emit(generator, "[telemetry]\nmiddle = median(k0, s, id % 3)\n[output]\nfates = k0");
}

static const char *draw_scenario(uint64_t seed, bool is_small) {
    char *text = NULL;
    size_t size = 0;
    /* Seeds in a row take each number of axes in turn. */
    ScenarioGenerator generator = {seed, open_memstream(&text, &size),
                                   .axes = (int[]){2, 3, 1, 3}[seed % 4], .is_small = is_small};
    assert_non_null(generator.out);
    generator.order = below(&generator, 3) ? 1 : 2;
    generator.fields = 1 + below(&generator, 4 - generator.order); /* order 2 doubles the kernels */
    generator.solid = below(&generator, 3) == 0;
    generator.flux_form = below(&generator, 3) != 0;
    generator.spans_tiles = seed % 3 != 2;
    generator.has_feedback = seed % 5 % 2 == 0;
    if (generator.axes == 3 && generator.spans_tiles) { /* each pass is slow on the emulator */
        generator.order = 1;
        generator.solid &= !generator.flux_form;
        if (generator.flux_form) generator.fields = 1;
    }
    emit(&generator, pooled_format("[run]\nseed = %d\nsteps = {2|3}\ndt = {1|{0.1:1}}", (int)seed));
    emit(&generator,
         pooled_format("order = %d\nprecision = {single|single|double}", generator.order));
    emit(&generator, "[parameters]\np = {0:1}");
    emit(&generator, "[define]\ntame(v) = if(abs(v) < 1e30, v / (1 + abs(v)), 0.25)");
    draw_feedback(&generator);
    draw_grid(&generator);
    draw_wind(&generator);
    for (int i = 0; i < generator.fields; i++) draw_field(&generator, i);
    const int kinds = below(&generator, 3);
    for (int i = 0; i < kinds; i++) draw_kind(&generator, i);
    emit(&generator,
         "[telemetry]\nmeasure = {total|mean|lowest|highest}({$F|$E|$O|$F - mean($F)})");
    assert_int_equal(fflush(generator.out), 0);
    if (below(&generator, 3) == 0)
        draw_reports(&generator, kinds,
                     !strstr(text, pooled_format("%c = periodic", 'w' + generator.axes)));
    assert_int_equal(fclose(generator.out), 0);
    const char *result = pooled_format("%s", text);
    free(text);
    return result;
}

const char *random_scenario(uint64_t seed) { return draw_scenario(seed, false); }
const char *random_small_scenario(uint64_t seed) { return draw_scenario(seed, true); }
