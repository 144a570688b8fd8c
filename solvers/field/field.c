/* field.c: parses field sections, and reads and stores a field's values. */
#include "solvers/field/field.h"

#include "solvers/compiler/graph/compensated.h"
#include "solvers/grid/solid.h"

static const double MAX_SUBSTEPS = 1e6;

static const Key KEYS[] = {
    {"initial", "0", .help = "its initial value"},
    {"diffusion", "0", .help = "the diffusion coefficient, of place, time and fields"},
    {"diffusion.@", .help = "the same, along one axis"},
    {"diffusion.xy", "0", .help = "an entry of the symmetric diffusion tensor"},
    {"diffusion.xz", "0", .help = "an entry of the symmetric diffusion tensor"},
    {"diffusion.yz", "0", .help = "an entry of the symmetric diffusion tensor"},
    {"diffusion.@@",
     .refusal = "the tensor is symmetric: write its diagonal as diffusion.x, diffusion.y and "
                "diffusion.z, and the rest once, as diffusion.xy, diffusion.xz and diffusion.yz"},
    {"stencil", "cross", "cross, gaussian", .help = "the shape of diffusion's stencil"},
    {"decay", "0", .help = "a rate"},
    {"deposition", .help = "a velocity, at which it is lost to the ground and the tops of solids"},
    {"reaction", "0", .help = "added to its rate of change"},
    {"noise", "0", .help = "the strength of white noise in space and time"},
    {"steady", "no", "no, yes", .help = "in each step, it is the balance of all its terms"},
    {"substeps", "1", .help = "the least number of substeps that diffusion and reaction take"},
    {"advection", "conservative", "conservative, cubic, linear, none",
     .help = "the advection scheme"},
    {"velocity.@", "0", .help = "its own velocity, added to the wind"},
    {"update", .help = "its new value, last in the step"},
    {"budget", "no", "no, yes", .help = "adds telemetry of where its amount comes from"},
    BOUNDARY_KEYS(BOUNDARY_WORDS),
    CELL_ARRAY_LABEL_KEYS,
};
const SectionKind FIELD_SECTION = {"field", SECTION_NAMED, KEYS, COUNT_OF(KEYS)};
const SymbolType FIELD_SYMBOL = {"a field", ALLOW_FIELDS, .value = field_operators_value,
                                 .is_cell_array = true};

bool field_declare(ModelBuilder *builder, const Section *section) {
    Field *field = POOL_NEW(builder->pool, Field, 1);
    int budget = 0;
    if (!field || !cell_array_declare(builder, &field->cell_array, section, &FIELD_SYMBOL) ||
        !section_choose(section, "budget", &budget, builder->diag))
        return false;
    field->cell_array.field = field;
    field->cell_array.boundary = &field->boundary;
    field->budget.enabled = budget;
    return LIST_PUSH(builder->fields, field) || diag_no_memory(builder->diag);
}

/* The entry that couples the other two axes. */
static bool read_cross_diffusion(ModelBuilder *builder, Field *field, int axis) {
    static const char *const NAMES[] = {"diffusion.yz", "diffusion.xz", "diffusion.xy"};
    Formula *formula = &field->cross_diffusion[axis];
    int last = axis == 2 ? 1 : 2;
    if (!formula_read(formula, &builder->language, &field->cell_array.section, NAMES[axis]))
        return false;
    return !formula->given || last < builder->grid.axes ||
           diag_refuse(builder->diag, formula->place, "%s: the grid has no %c axis; %s",
                       formula->key, 'x' + last,
                       builder->grid.axes == 2
                           ? "in 2D the tensor is diffusion.x, diffusion.y and diffusion.xy"
                           : "in 1D write only diffusion");
}

static bool read_axis(ModelBuilder *builder, Field *field, int axis) {
    Language *language = &builder->language;
    const Section *section = &field->cell_array.section;
    const Formula *velocity = &field->velocity[axis];
    if (!formula_read_axis(&field->velocity[axis], language, section, "velocity", axis) ||
        !formula_read_axis(&field->diffusion[axis], language, section, "diffusion", axis) ||
        !read_cross_diffusion(builder, field, axis))
        return false;
    if (velocity->given && field->advection == ADVECTION_NONE)
        return diag_refuse(builder->diag, velocity->place,
                           "a field with advection = none has no velocity");
    if (velocity->given && field->advection != ADVECTION_CONSERVATIVE)
        builder_warn(builder, velocity->place,
                     "%s moves '%s' by a scheme that does not keep the amount; "
                     "advection = conservative does",
                     velocity->key, field->cell_array.name);
    return field->diffusion[axis].given ||
           formula_read(&field->diffusion[axis], language, section, "diffusion");
}

/* A balance has no time in which to move, or for noise to act. */
static bool read_steady(ModelBuilder *builder, Field *field) {
    static const char *const UNSUITED[] = {"velocity.x",   "velocity.y",   "velocity.z",  "noise",
                                           "diffusion.xy", "diffusion.xz", "diffusion.yz"};
    const Section *section = &field->cell_array.section;
    int steady = 0;
    if (!section_choose(section, "steady", &steady, builder->diag)) return false;
    if (!(field->is_steady = steady)) return true;
    const IniEntry *entry =
        field->stencil == STENCIL_CROSS ? NULL : section_find(section, "stencil");
    if (!entry && field->advection != ADVECTION_NONE) entry = section_find(section, "advection");
    for (size_t i = 0; !entry && i < COUNT_OF(UNSUITED); i++)
        entry = section_find(section, UNSUITED[i]);
    field->advection = ADVECTION_NONE;
    return !entry ||
           diag_refuse(
               builder->diag, entry->place,
               "%s = %s cannot go with steady = yes: a steady field only diffuses along the "
               "axes, reacts and decays; remove one of the two keys",
               entry->key, entry->value);
}

static bool read_deposition(ModelBuilder *builder, Field *field) {
    const int axis = builder->grid.axes - 1;
    const Formula *velocity = &field->deposition;
    if (!formula_read(&field->deposition, &builder->language, &field->cell_array.section,
                      "deposition"))
        return false;
    if (!velocity->given) return true;
    if (grid_is_periodic(&builder->grid, axis) && !builder->solid)
        return diag_refuse(
            builder->diag, velocity->place,
            "deposition needs a ground, but %c is periodic; write boundary.%c = noflux in [grid]",
            'x' + axis, 'x' + axis);
    field->deposited_in_step = plan_cell_array(&builder->plan, VARIES_TIME);
    return field->deposited_in_step && (field->deposited_in_step->scratch = true);
}

static bool field_read(ModelBuilder *builder, Field *field) {
    Language *language = &builder->language;
    const Section *section = &field->cell_array.section;
    Formula substeps;
    int stencil = 0, advection = 0;
    if (!cell_array_read(builder, &field->cell_array, "initial", ALLOW_ALL_LOCAL, VARIES_TIME) ||
        !formula_read(&field->decay, language, section, "decay") ||
        !formula_read(&field->reaction, language, section, "reaction") ||
        !formula_read(&field->noise, language, section, "noise") ||
        !formula_read(&field->update, language, section, "update") ||
        !formula_read(&substeps, language, section, "substeps") ||
        !formula_integer(&substeps, language, 1, MAX_SUBSTEPS, &field->substeps) ||
        !section_choose(section, "stencil", &stencil, builder->diag) ||
        !section_choose(section, "advection", &advection, builder->diag) ||
        !solid_check_boundary_key(builder, section) ||
        !boundary_read(&field->boundary, language, section, builder->grid.axes,
                       &builder->grid.boundary))
        return false;
    field->noise.advice = "give only the standard deviation, since waft makes the draws";
    budget_init(builder, &field->budget, field->cell_array.array);
    field->stencil = (DiffusionStencil)stencil;
    field->advection = (AdvectionScheme)advection;
    if (field->stencil == STENCIL_GAUSSIAN && builder->order == 2)
        return diag_refuse(
            builder->diag, section_find(section, "stencil")->place,
            "stencil = gaussian is first order in dt, so it cannot go with order = 2");
    field->from_sources = field->from_agents = field->from_faces = builder_number(builder, 0);
    field->laid_fraction = field->is_solved_with_agents = builder_number(builder, 0);
    field->courant = field->peclet = field->numerical_diffusion = builder_number(builder, 0);
    return read_steady(builder, field) && read_deposition(builder, field) &&
           read_axis(builder, field, 0) && read_axis(builder, field, 1) &&
           read_axis(builder, field, 2);
}

bool fields_read(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->fields.count; i++)
        if (!field_read(builder, builder->fields.at[i])) return false;
    return true;
}

Field *field_find(ModelBuilder *builder, const char *name, Place place) {
    const Symbol *symbol = language_find(&builder->language, name, &FIELD_SYMBOL, place);
    return symbol ? ((CellArray *)symbol->data)->field : NULL;
}

Node field_value(ModelBuilder *builder, const Field *field) {
    return plan_read(&builder->plan, field->cell_array.array, 0, 0);
}

static void store_value(ModelBuilder *builder, Stage *stage, const Field *field, Node value,
                        Node is_trial, const char *advice) {
    Graph *graph = builder->graph;
    value = solid_mask(builder, value, 0);
    stage_check_with_advice(
        &builder->plan, stage, graph_or(graph, is_trial, GRAPH(graph, finite, value)),
        field->cell_array.section.place,
        pool_format(builder->pool, "field '%s' is no longer finite", field->cell_array.name),
        advice);
    stage_store(&builder->plan, stage, field->cell_array.array->next, value);
}

void field_store(ModelBuilder *builder, Stage *stage, const Field *field, Node value) {
    store_value(builder, stage, field, value, builder_number(builder, 0), NULL);
}

Node field_carry(ModelBuilder *builder, const Field *field) {
    if (!field->carry) return builder_number(builder, 0);
    return compensated_valid_carry(builder->graph, field_value(builder, field),
                                   plan_read(&builder->plan, field->carry, 0, 0));
}

void field_store_checked(ModelBuilder *builder, Stage *stage, const Field *field, Compensated value,
                         Node is_trial, const char *advice) {
    store_value(builder, stage, field, value.value, is_trial, advice);
    if (field->carry)
        stage_store(&builder->plan, stage, field->carry->next, solid_mask(builder, value.carry, 0));
}

void field_store_with_carry(ModelBuilder *builder, Stage *stage, const Field *field, Node value,
                            Node carry) {
    field_store_checked(builder, stage, field, (Compensated){value, carry},
                        builder_number(builder, 0), NULL);
}

void field_add(ModelBuilder *builder, Stage *stage, const Field *field, Node increment) {
    Compensated sum = {field_value(builder, field), field_carry(builder, field)};
    sum = compensated_add(builder->graph, sum, increment);
    field_store_with_carry(builder, stage, field, sum.value, sum.carry);
}

static bool is_stored(const Plan *plan, const Array *array) {
    for (size_t i = 0; i < plan->stages.count; i++) {
        const NodeList *effects = &plan->stages.at[i]->effects;
        for (size_t k = 0; k < effects->count; k++) {
            if (graph_node(plan->graph, effects->at[k])->op != &op_store) continue;
            Node pointer = graph_arguments(plan->graph, effects->at[k])[0];
            if (pointer == array->now || pointer == array->next) return true;
        }
    }
    return false;
}

void fields_drop_unused_carries(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->fields.count; i++) {
        Field *field = builder->fields.at[i];
        if (field->carry && !is_stored(&builder->plan, field->carry)) field->carry = NULL;
    }
}

bool field_is_read_by(ModelBuilder *builder, const Node *roots, size_t count, const Field *field) {
    Program program;
    bool reads = false;
    if (!plan_ok(&builder->plan) || !program_build(&program, builder->graph, roots, count))
        return false;
    for (size_t i = 0; !reads && i < builder->fields.count; i++) {
        const CellArray *cell_array = &builder->fields.at[i]->cell_array;
        reads = (!field || cell_array->field == field) &&
                program_has(&program, builder->graph, cell_array_address(cell_array));
    }
    program_free(&program);
    return reads;
}
