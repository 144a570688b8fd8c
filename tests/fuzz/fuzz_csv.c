/* fuzz_csv.c: reads a table as columns of numbers, as a series, and as a sweep's sets. */
#include "io/csv/csv.h"
#include "io/input/series_table.h"
#include "sim/sweep/variation.h"
#include "tests/fuzz/harness.h"

#include <math.h>
#include <stdlib.h>

static const char PATH[] = "t.csv";

static void read_columns(void) {
    Csv *csv = NULL;
    Diag diag = {0};
    if (!csv_read(&csv, PATH, NOWHERE, &diag)) return;
    double *values = calloc(csv_row_count(csv) + 1, sizeof *values);
    for (int column = 0; values && column < csv_column_count(csv); column++)
        if (csv_copy_column(csv, column, values, &diag))
            for (size_t row = 0; row < csv_row_count(csv); row++)
                harness_require(isfinite(values[row]), "a value is not finite");
    free(values);
    csv_free(csv);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    harness_write(PATH, bytes, size);
    read_columns();

    Diag diag = {0};
    Series series = {0};
    const SeriesRequest request = {{PATH},
                                   {"smoke"},
                                   .missing.text = "M",
                                   .has_start = true,
                                   .start.date = {2020, 1, 1},
                                   .is_in_seconds = true};
    series_table_load(&series, &(SeriesNotes){0}, &request, &diag);
    series_free(&series);

    Pool pool = {.diag = &diag};
    Variation variation = {0};
    if (variation_read_table(&variation, PATH, &pool))
        harness_require(variation.values.count % variation.keys.count == 0, "a row is not whole");
    variation_free(&variation);
    pool_free(&pool);
    return 0;
}
