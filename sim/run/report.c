/* report.c: describes a model, from its initial state and a survey of its whole run. */
#include "sim/run/report.h"

#include "io/text/format.h"
#include "sim/run/survey_steps.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The largest values of a field's numbers (see field.h) in the run. */
typedef struct {
    double courant, peclet, numerical_diffusion, diffusion_number;
    double passes, substeps; /* of the step that takes the most passes */
    bool takes_super_steps;
} FieldMaxima;

static void survey_field(FieldMaxima *survey, Graph *graph, const Field *field) {
    survey->courant = fmax(survey->courant, graph_evaluate(graph, field->courant));
    survey->peclet = fmax(survey->peclet, graph_evaluate(graph, field->peclet));
    survey->numerical_diffusion =
        fmax(survey->numerical_diffusion, graph_evaluate(graph, field->numerical_diffusion));
    survey->diffusion_number =
        fmax(survey->diffusion_number, graph_evaluate(graph, field->diffusion_number));
    double passes = graph_evaluate(graph, field->passes);
    if (passes <= survey->passes) return;
    survey->passes = passes;
    survey->substeps = graph_evaluate(graph, field->planned_substeps);
    survey->takes_super_steps = graph_evaluate(graph, field->takes_super_steps) != 0;
}

static bool survey_run(FieldMaxima *surveys, Simulation *simulation, Diag *diag) {
    ModelBuilder *builder = &simulation->model->builder;
    StepList steps = {0};
    bool ok = survey_steps_choose(&steps, simulation->model, diag);
    for (size_t k = 0; ok && k < steps.count; k++) {
        ok = simulation_survey(simulation, steps.at[k], diag);
        for (size_t i = 0; ok && i < builder->fields.count; i++)
            survey_field(&surveys[i], builder->graph, builder->fields.at[i]);
    }
    free(steps.at);
    return ok;
}

static void report_numerical_diffusion(FILE *out, const Field *field, const FieldMaxima *survey) {
    if (survey->numerical_diffusion <= 1) return;
    if (field->advection == ADVECTION_LINEAR)
        fprintf(out,
                "  numerical diffusion, up to %.3g times D, sets how it spreads; use smaller "
                "cells, or advection = conservative\n",
                survey->numerical_diffusion);
    else
        fputs("  numerical diffusion can exceed D at peaks and fronts that are only a few cells "
              "wide; if those matter, use smaller cells\n",
              out);
}

static void report_field(FILE *out, const Field *field, const FieldMaxima *survey) {
    if (field->is_steady) {
        fprintf(out, "field %s: steady\n", field->cell_array.name);
        return;
    }
    fprintf(out, "field %s: Courant number %.3g, diffusion number %.3g, substeps %.0f",
            field->cell_array.name, survey->courant, survey->diffusion_number, survey->substeps);
    if (survey->substeps != survey->passes)
        fprintf(out, " (%s%.0f passes over the grid)",
                survey->takes_super_steps ? "super-steps, in " : "", survey->passes);
    bool only_moves = survey->courant > 0 && survey->peclet == 0;
    fprintf(out, ", cell Péclet number %.3g\n", only_moves ? INFINITY : survey->peclet);
    if (field->newton)
        fprintf(out, "  implicit substeps take the place of those wherever %s\n",
                field->exchange ? "agents exchange it fast" : "they cost less");
    report_numerical_diffusion(out, field, survey);
}

static void report_grid(FILE *out, const Grid *grid) {
    fputs("grid", out);
    for (int axis = 0; axis < grid->axes; axis++)
        fprintf(out, "%s %d", axis ? " x" : "", grid->cells[axis]);
    fputs(" cells, each", out);
    for (int axis = 0; axis < grid->axes; axis++)
        fprintf(out, "%s %g", axis ? " x" : "", grid->spacing[axis]);
    fputc('\n', out);
}

static double receptor_bytes(const Model *model) {
    double bytes = 0;
    for (size_t i = 0; i < model->receptors.count; i++) {
        const Receptors *receptors = model->receptors.at[i];
        bytes += periods_count(receptors->periods, (double)model->clock.steps) *
                 (double)((1 + receptors->count * receptors->column_count) * sizeof(double));
    }
    return bytes;
}

static void report_output(FILE *out, const Model *model, size_t index) {
    const OutputConfig *output = model_output(model, index);
    if (!output->path) {
        fputs("output none\n", out);
        return;
    }
    const Plan *plan = &model->builder.plan;
    double real_bytes = (double)plan_real_bytes(plan);
    double frame_bytes = 0;
    for (size_t i = 0; i < output->variable_count; i++) {
        const Statistic *statistic = output->variables[i].statistic;
        frame_bytes += real_bytes * (double)(statistic ? statistic_point_count(statistic)
                                                       : shape_global_cells(&plan->shape));
    }
    for (size_t i = 0; i < output->kind_count; i++)
        frame_bytes +=
            (double)output->kinds[i]->count *
            (8.0 * (2 + model->builder.grid.axes) + real_bytes * output->kinds[i]->state_count);
    double steps = (double)model->clock.steps;
    double frames =
        1 + (steps
                 ? fmin(steps, fmax(1, ceil(steps * model->clock.dt / output->every * (1 - 1e-13))))
                 : 0);
    fprintf(out, "output %s: %.0f frames, about %s\n", output->path, frames,
            format_bytes(frames * frame_bytes + (index ? 0 : receptor_bytes(model))).text);
}

/* The survey cannot know what such values will be. Sums over the grid hide what they read. */
static bool depends_on_feedback(const ModelBuilder *builder) {
    unsigned varies = 0;
    for (size_t i = 0; i < builder->fields.count; i++) {
        const Field *field = builder->fields.at[i];
        varies |= graph_varies(builder->graph, field->courant) |
                  graph_varies(builder->graph, field->diffusion_number);
    }
    return builder->fields.count &&
           (varies & VARIES_FEEDBACK || feedback_is_in(builder->graph, builder->survey, 0));
}

static void report_all(FILE *out, const Simulation *simulation, const FieldMaxima *surveys) {
    Model *model = simulation->model;
    ModelBuilder *builder = &model->builder;
    report_grid(out, &builder->grid);
    fprintf(out, "steps %" PRId64 " of %g, to t = %g\n", model->clock.steps, model->clock.dt,
            (double)model->clock.steps * model->clock.dt);
    fprintf(out, "memory %s\n", format_bytes(engine_bytes(simulation->engine)).text);
    const Decomposition *decomposition = &builder->plan.decomposition;
    if (decomposition->ranks)
        fprintf(out, "ranks %d along %c, with a halo of %d cells; the memory is the first one's\n",
                decomposition->ranks->count, 'x' + decomposition->axis, decomposition->halo);
    for (size_t i = 0; i < builder->fields.count; i++)
        report_field(out, builder->fields.at[i], &surveys[i]);
    if (depends_on_feedback(builder))
        fputs("  these numbers take globals and telemetry at their first values\n", out);
    for (size_t i = 0; i < model->kinds.count; i++)
        fprintf(out, "agents %s: %" PRId64 "\n", model->kinds.at[i]->name,
                model->kinds.at[i]->count);
    for (size_t i = 0; i < model_output_count(model); i++) report_output(out, model, i);
}

bool report_model(FILE *out, Simulation *simulation, Diag *diag) {
    FieldMaxima *surveys = calloc(simulation->model->builder.fields.count + 1, sizeof *surveys);
    if (!surveys) return diag_no_memory(diag);
    bool ok = survey_run(surveys, simulation, diag);
    if (ok) report_all(out, simulation, surveys);
    free(surveys);
    return ok;
}
