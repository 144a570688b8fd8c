/* classes.h: a column whose cells are the names of classes. */
#pragma once

#include "io/csv/csv.h"

/* Gives each cell's index among the labels, which are compared as headings are. A cell may also be
   that index. */
bool classes_copy_column(const Csv *csv, int column, const char *const *labels, int count,
                         double *values, Diag *diag);
