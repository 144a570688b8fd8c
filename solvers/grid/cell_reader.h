/* cell_reader.h: reads an operand around a point, with its boundary conditions. Beyond a wall, a
   ghost cell holds the value that interpolates to the operand's value on the wall. */
#pragma once

#include "solvers/grid/operand.h"

typedef struct {
    Scope *scope; /* has the point */
    ModelBuilder *builder;
    const Operand *operand;
    bool has_solids; /* solid cells act as walls */
    /* The walls at which the operand is not simply mirrored, by wall_bit. */
    unsigned extrapolated_walls;
    Node offsets[3];             /* of the cell being read, from the point's cell */
    const Node *sides, *weights; /* while it interpolates: towards which neighbour, and how far */
} CellReader;

CellReader cell_reader_start(Scope *scope, const Operand *operand);

/* For the divergence of a flux: only a fixed(E) wall then has a gradient across it. */
CellReader cell_reader_for_fluxes(Scope *scope, const Operand *operand);

/* The value in the cell being read. */
Node cell_reader_value(const CellReader *reader);

/* The value on a side (-1 or 1) of the point's cell, whose own value is `centre`. */
Node cell_reader_neighbour(CellReader *reader, int axis, int side, Node centre);

/* As at() reads it: 0 in a solid, and beyond a fixed(E) face the value on that face. */
Node cell_reader_value_or_boundary(const CellReader *reader);

/* Multilinear interpolation to the scope's point. */
Node cell_reader_interpolate(Scope *scope, const Operand *operand);
/* That, for an absolute point that is at a cell's centre along all but the axes of a bit mask. */
Node cell_reader_interpolate_along(Scope *scope, const Operand *operand, int axes);
