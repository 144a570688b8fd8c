/* column.h: one component's values in the cells of a column of the grid, at one time. */
#pragma once

#include "io/input/gridded/component.h"

typedef struct {
    double mean;    /* of the points that have a value; 0 if none has */
    double filled;  /* their share of the cell's part in the file */
    double covered; /* that part's share of the cell */
    bool has_value; /* at the nearest point */
    bool is_inside; /* the centre lies in the file */
    uint64_t hash;  /* of the values that were read, and of the cell's place among them */
} CellEstimate;

/* It points into itself, so it must not move. A zeroed ColumnReader is safe to close. */
typedef struct {
    const Component *component;
    Sampler values, terms[MAX_TERMS];
    SourceFile views[MAX_TERMS];
    ColumnHeights heights;
    bool interpolates; /* no axis takes a mean, and the levels are heights: see interpolate.h */
    bool is_summed, has_heights; /* in the current column */
} ColumnReader;

/* Opens the slice's file. The caller calls column_reader_close, even after a failure. */
bool column_reader_open(ColumnReader *out, Component *component, size_t slice, Diag *diag);
void column_reader_close(ColumnReader *reader);

/* As sampler_select and sampler_load, for the values and their heights. */
size_t column_reader_select(ColumnReader *reader, ColumnBox columns);
bool column_reader_load(ColumnReader *reader, Diag *diag);

/* Whether every cell of the selected columns is sure to lie in no gap. */
bool column_reader_is_whole(const ColumnReader *reader);

void column_reader_move(ColumnReader *reader, int i, int j);

bool column_reader_estimate(CellEstimate *out, ColumnReader *reader, int k, Diag *diag);
