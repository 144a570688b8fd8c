/* field_group.c: finds the connected components of the relation "reads", by union-find. */
#include "solvers/field/field_group.h"

#include "solvers/compiler/graph/program.h"
#include "solvers/field/mechanism.h"

static size_t find_root(const size_t *parents, size_t field) {
    while (parents[field] != field) field = parents[field];
    return field;
}

static bool join_dependencies(ModelBuilder *builder, size_t *parents, size_t index) {
    const Field *field = builder->fields.at[index];
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    const Formula *formulas[16] = {
        &field->decay,
        &field->boundary.solid.value, [11] = &field->noise, [15] = &field->deposition};
    for (int axis = 0; axis < 3; axis++) {
        formulas[2 + axis] = &field->diffusion[axis];
        formulas[12 + axis] = &field->cross_diffusion[axis];
        for (int high = 0; high < 2; high++)
            formulas[5 + 2 * axis + high] = &field->boundary.faces[axis][high].value;
    }
    Node roots[1 + COUNT_OF(formulas)] = {mechanism_rate(builder, field, scope.time)};
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        roots[1 + i] =
            formulas[i]->syntax ? formula_lower(formulas[i], &scope) : builder_number(builder, 0);
    Program program;
    if (!plan_ok(&builder->plan) ||
        !program_build(&program, builder->graph, roots, COUNT_OF(roots)))
        return false;
    for (size_t i = 0; i < builder->fields.count; i++) {
        const Field *other = builder->fields.at[i];
        const bool is_read = program_has(&program, builder->graph, other->cell_array.array->now);
        if (other->is_steady != field->is_steady || !(is_read || other == field->joined)) continue;
        size_t a = find_root(parents, i), b = find_root(parents, index);
        parents[a > b ? a : b] = a > b ? b : a;
    }
    program_free(&program);
    return true;
}

static bool collect_group(ModelBuilder *builder, const size_t *parents, size_t root,
                          FieldGroup *group) {
    group->name = builder->fields.at[root]->cell_array.name;
    for (size_t i = root; i < builder->fields.count; i++) {
        if (find_root(parents, i) != root) continue;
        group->fields[group->count++] = builder->fields.at[i];
        if (group->count == 2 || group->count == 3)
            group->name =
                pool_format(builder->pool, "%s, %s", group->name,
                            group->count == 2 ? builder->fields.at[i]->cell_array.name : "...");
        if (!group->name) return false;
    }
    return true;
}

bool field_groups_find(ModelBuilder *builder, FieldGroup **groups, size_t *count) {
    size_t fields = builder->fields.count;
    size_t *parents = POOL_NEW(builder->pool, size_t, fields);
    Field **members = POOL_NEW(builder->pool, Field *, fields);
    *groups = POOL_NEW(builder->pool, FieldGroup, fields);
    *count = 0;
    if (!parents || !members || !*groups) return false;
    for (size_t i = 0; i < fields; i++) parents[i] = i;
    for (size_t i = 0; i < fields; i++)
        if (!join_dependencies(builder, parents, i)) return false;
    for (size_t i = 0; i < fields; i++) {
        if (parents[i] != i) continue;
        FieldGroup *group = &(*groups)[(*count)++];
        group->fields = members;
        if (!collect_group(builder, parents, i, group)) return false;
        members += group->count;
    }
    return true;
}

void field_groups_join(Field *a, Field *b) {
    while (a->joined) a = a->joined;
    while (b->joined) b = b->joined;
    if (a != b) a->joined = b;
}

bool field_group_has(const FieldGroup *group, const Field *field) {
    for (size_t i = 0; i < group->count; i++)
        if (group->fields[i] == field) return true;
    return false;
}
