/* operand.h: the argument of an operator such as ddx(): the name of a cell array, or any expression
   of cells. */
#pragma once

#include "solvers/grid/cell_array.h"

typedef struct OperandValues OperandValues;

typedef struct {
    Scope scope; /* the operator's, less an agent's own names */
    const Syntax *syntax;
    CellArray *array; /* if it is a bare name; else NULL */
    Node value;       /* otherwise, in the current cell */
    bool reads_fields, has_draws;
    /* Each read at an absolute point lowers it in that cell, so that no stage need store it in all.
     */
    bool is_lowered_per_read;
    bool is_formula;       /* it reads no array and draws nothing, so it has a value at any point */
    unsigned fixed_walls;  /* wall_bit of each wall at which it reads a fixed(E) field */
    unsigned closed_walls; /* those through which it must not move any amount */
    CellArray *owner;      /* the field whose key this is, if it reads that field; else NULL */

    int first_draw;
    OperandValues *known; /* NULL for a name, or a value that has no syntax */
} Operand;

/* False, with a Diag, if the argument is not an expression of cells. */
bool operand_lower(Operand *out, const Scope *scope, const Syntax *argument);

Operand operand_of_array(const Scope *scope, CellArray *array);

/* An operand for a value of the current cell that is already lowered. It mirrors at all walls. */
Operand operand_of_value(const Operand *like, Node value);

/* The operand's expression at a point, with the same random draws. */
Node operand_lower_at(const Operand *operand, EvalPoint point);

/* For the current cell: the operand at its centre, and on one of its faces if that were a wall. On
   a wall, a field has the value that fixed(E) gives it, or else its cell's, and a continuous draw
   has its mean. */
Node operand_in_cell(const Operand *operand);
Node operand_on_wall(const Operand *operand, Wall wall);

/* The walls through which a gradient of the operand moves an amount, and whether the scope's point
   is on one. In a field's own keys, they are only those at which that field is fixed too. */
static inline unsigned operand_open_walls(const Operand *operand) {
    return operand->fixed_walls & ~operand->closed_walls;
}
bool operand_is_on_open_wall(const Operand *operand, const Scope *scope);

/* The address of an array of the operand's values, for an operation to read; see cell_values.h. */
Node operand_array(const Operand *operand);

/* The operand at whole-cell offsets from a scope's point, as point_read reads an array. */
Node operand_read(const Operand *operand, Scope *scope, const Node offsets[3]);

/* The scope in which its arrays are read: see EvalPoint.fields. */
Scope operand_scope(const Operand *operand, const Scope *scope);
