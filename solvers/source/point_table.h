/* point_table.h: a source's `file`: a table with a row for each point. A column is a variable of
   the graph, which holds the value in one row at a time. */
#pragma once

#include "io/csv/csv.h"
#include "solvers/grid/model_builder.h"

typedef struct {
    Node variable;  /* 0 until something reads the column */
    double *values; /* in the pool */
    int number;     /* among the columns that are read, in the order of their first use */
} TableColumn;

/* A zeroed table stands for a source without a file: it has one row, and no columns. */
typedef struct {
    Csv *csv;
    const char *path;
    TableColumn *columns;
    int column_count, columns_read;
    SymbolTable names; /* of the columns, for a Scope's locals */
} PointTable;

/* Reads the file, and lists it among the inputs. The table must not move afterwards. The caller
   calls point_table_free, even on failure. */
bool point_table_read(PointTable *out, ModelBuilder *builder, const Section *section,
                      const IniEntry *file);
void point_table_free(PointTable *table);

size_t point_table_rows(const PointTable *table);

/* The variable of the longitude or latitude that stands for an axis, or else the null node. */
bool point_table_degrees(PointTable *table, ModelBuilder *builder, int axis, Node *out);

/* The variable of the column x, y or z, which must be there. */
Node point_table_coordinate(PointTable *table, ModelBuilder *builder, int axis);

/* Call it once all formulas have been lowered. */
bool point_table_check(const PointTable *table, Diag *diag);

bool point_table_is_read_by(const PointTable *table, const Graph *graph, const Program *program);
void point_table_select_row(const PointTable *table, Graph *graph, size_t row);

/* The row's line in the file or, without a file, `otherwise`. */
Place point_table_place(const PointTable *table, size_t row, Place otherwise);
