/* operand.c: lowers an operand in the current cell and on its walls, and finds what it reads. */
#include "solvers/grid/operand.h"

#include "solvers/compiler/plan/cell_values.h"
#include "solvers/compiler/plan/ops.h"

/* The operands within one outermost operator. Each is lowered once, since every operator around it
   asks for it on every wall, which would take exponential time. */
struct OperandValues {
    Operand operand;
    Node on_walls[WALL_KINDS];
    OperandValues *outermost, *next;
};

static unsigned fixed_walls_of(const ModelBuilder *builder, const CellArray *array) {
    unsigned walls = 0;
    for (int k = 0; array->boundary && k < WALL_KINDS; k++) {
        Wall wall = wall_of_index(k);
        if (wall_exists(builder, wall) && wall_dirichlet_face(array->boundary, wall))
            walls |= wall_bit(wall);
    }
    return walls;
}

static bool is_key_of(const CellArray *array, const Formula *formula) {
    const IniEntry *entry = section_find(&array->section, formula->key);
    return entry && entry->place.line == formula->place.line &&
           entry->place.file == formula->place.file;
}

static void note_array(Operand *operand, CellArray *array) {
    const unsigned fixed = fixed_walls_of(builder_of(&operand->scope), array);
    operand->reads_fields |= array->is_state;
    operand->fixed_walls |= fixed;
    if (!array->field || !is_key_of(array, operand->scope.formula)) return;
    operand->owner = array;
    operand->closed_walls = ~fixed;
}

static bool classify(Operand *operand) {
    ModelBuilder *builder = builder_of(&operand->scope);
    Program program;
    if (!operand->value || !program_build(&program, builder->graph, &operand->value, 1))
        return false;
    operand->is_formula = true;
    for (size_t k = program.uniform_count; k < program.nodes.count; k++) {
        const Op *op = graph_node(builder->graph, program.nodes.at[k])->op;
        operand->is_formula &= !op->footprint && !op->is_draw;
        operand->has_draws |= op->is_draw;
    }
    for (size_t i = 0; !operand->is_formula && i < builder->cell_arrays.count; i++) {
        CellArray *array = builder->cell_arrays.at[i];
        if (array->array && program_has(&program, builder->graph, cell_array_address(array)))
            note_array(operand, array);
    }
    program_free(&program);
    return true;
}

static Node lower_counting_draws(const Operand *operand, EvalPoint point, int *draws) {
    Scope scope = operand->scope;
    point.operands = operand->known ? operand->known->outermost : NULL;
    scope.point = &point;
    scope.draws = draws;
    return scope_lower_uncached(&scope, operand->syntax);
}

Node operand_lower_at(const Operand *operand, EvalPoint point) {
    return lower_counting_draws(operand, point, &(int){operand->first_draw});
}

/* Only an operand with no draws and no define's arguments is the same wherever it is met. */
static const Operand *find_known(const OperandValues *known, const Operand *wanted) {
    for (; known && !wanted->scope.bindings; known = known->next)
        if (known->operand.syntax == wanted->syntax &&
            known->operand.scope.formula == wanted->scope.formula)
            return &known->operand;
    return NULL;
}

static bool lower_expression(Operand *operand, OperandValues *outermost) {
    const Operand *found = find_known(outermost, operand);
    if (found) {
        const Scope scope = operand->scope;
        *operand = *found;
        operand->scope = scope;
        return true;
    }
    OperandValues *known = POOL_NEW(builder_of(&operand->scope)->pool, OperandValues, 1);
    if (!(operand->known = known)) return false;
    known->outermost = outermost ? outermost : known;
    operand->value = lower_counting_draws(operand, (EvalPoint){0}, operand->scope.draws);
    if (!classify(operand)) return false;
    if (outermost && !operand->scope.bindings && *operand->scope.draws == operand->first_draw) {
        known->operand = *operand;
        known->next = outermost->next;
        outermost->next = known;
    }
    return true;
}

bool operand_lower(Operand *out, const Scope *scope, const Syntax *argument) {
    *out = (Operand){*scope, argument, .first_draw = *scope->draws};
    if (scope->locals) out->scope.hidden = scope->locals;
    out->scope.locals = out->scope.others = NULL;
    out->scope.allowed &= ~(unsigned)ALLOW_NEIGHBOURS;
    out->scope.salt = 0;
    const Symbol *symbol = scope_resolve_name(scope, argument);
    if (!(out->array = cell_array_of(symbol)))
        return lower_expression(out, scope->point ? scope->point->operands : NULL);
    note_array(out, out->array);
    return scope_allows(scope, symbol) && cell_array_note_use(scope, symbol);
}

Operand operand_of_array(const Scope *scope, CellArray *array) {
    return (Operand){*scope, .array = array, .reads_fields = array->is_state,
                     .fixed_walls = fixed_walls_of(builder_of(scope), array)};
}

Operand operand_of_value(const Operand *like, Node value) {
    return (Operand){like->scope, .value = value, .reads_fields = like->reads_fields};
}

Node operand_in_cell(const Operand *operand) {
    return operand->array ? operand_lower_at(operand, (EvalPoint){0}) : operand->value;
}

static Node replace_draw(void *graph, Node node, Node *arguments) {
    const Op *op = graph_node(graph, node)->op;
    if (op == &op_normal || op == &op_normal_in_cell) return graph_constant(graph, 0);
    if (op == &op_uniform || op == &op_uniform_in_cell) return graph_constant(graph, 0.5);
    return graph_remake(graph, node, arguments);
}

/* So a random flux, as in ddx(normal()), moves nothing through a wall. */
static Node with_draws_at_mean(const Operand *operand, Node value) {
    Graph *graph = builder_of(&operand->scope)->graph;
    if (!value || !operand->has_draws) return value;
    return graph_rewrite(graph, &(NodeList){&value, .count = 1}, replace_draw, graph) ? value : 0;
}

Node operand_on_wall(const Operand *operand, Wall wall) {
    if (!operand->syntax) return operand->value;
    Node unlisted = 0,
         *value = operand->known ? &operand->known->on_walls[wall_index(wall)] : &unlisted;
    EvalPoint point = {.wall = wall};
    point.offset[wall.axis] = 0.5 * wall.side;
    if (!*value) *value = with_draws_at_mean(operand, operand_lower_at(operand, point));
    return *value;
}

bool operand_is_on_open_wall(const Operand *operand, const Scope *scope) {
    return scope->point->wall.side && operand_open_walls(operand) & wall_bit(scope->point->wall);
}

Node operand_array(const Operand *operand) {
    return cell_values(builder_of(&operand->scope)->graph, operand_in_cell(operand));
}

static Node lower_in_cell(const Operand *operand, Scope *scope, const Node offsets[3]) {
    ModelBuilder *builder = builder_of(scope);
    Graph *graph = builder->graph;
    EvalPoint point = {.absolute = true};
    for (int axis = 0; axis < 3; axis++) {
        Node cell = graph_add(graph, point_cell(scope, axis), offsets[axis]);
        point.position[axis] = GRAPH(graph, fold_position, builder_number(builder, axis),
                                     graph_add(graph, cell, builder_number(builder, 0.5)));
    }
    return operand_lower_at(operand, point);
}

Node operand_read(const Operand *operand, Scope *scope, const Node offsets[3]) {
    if (operand->array) return cell_array_read_at(operand->array, scope, offsets);
    if (!operand->value || graph_is_uniform(builder_of(scope)->graph, operand->value))
        return operand->value;
    if (operand->is_lowered_per_read) return lower_in_cell(operand, scope, offsets);
    return point_read(scope, operand_array(operand), offsets);
}

Scope operand_scope(const Operand *operand, const Scope *scope) {
    Scope there = *scope;
    if (operand->reads_fields && scope->point->fields) there.point = scope->point->fields;
    return there;
}
