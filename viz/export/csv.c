/* csv.c: prints a table as CSV (RFC 4180), a batch of records at a time. */
#include "io/text/format.h"
#include "io/text/word.h"
#include "io/util/minmax.h"
#include "viz/export/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

enum { SPREADSHEET_ROWS = 1 << 20 };

/* A column's values: those of a batch, or all of them if they do not change by record. */
typedef struct {
    void *values;
    /* The last number and its text. Printing takes most of the time, and times repeat. */
    uint64_t last_bits;
    char last_text[48];
} ColumnValues;

typedef struct {
    Export *export;
    ExportTable table;
    ColumnValues *columns;
    size_t batch;      /* records */
    int date_decimals; /* of a second */
    FILE *out;
} CsvWriter;

/* Cells */

/* A spreadsheet may trim blanks before it looks for a formula. */
static bool looks_like_formula(Span text) {
    Span trimmed = span_trim(text);
    return (!span_is_empty(text) && strchr("\t\r\n", *text.begin)) ||
           (!span_is_empty(trimmed) && strchr("=+-@", *trimmed.begin));
}

static bool is_plain_word(Span text) {
    for (const char *at = text.begin; at < text.end; at++)
        if (!word_is_letter(*at) && *at != '_' && (at == text.begin || !word_is_digit(*at)))
            return false;
    return true;
}

/* Quotes do not stop a spreadsheet from running a formula; an apostrophe before it does. */
static void print_text(FILE *out, Span text) {
    bool is_quoted = !is_plain_word(text);
    if (is_quoted) fputs(looks_like_formula(text) ? "\"'" : "\"", out);
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at == '"') fputc('"', out);
        fputc(*at, out);
    }
    if (is_quoted) fputc('"', out);
}

/* Uses the fewest digits that give the same float, also to a reader that goes by way of a double.
 */
static Formatted format_float(float number) {
    Formatted formatted;
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(formatted.text, sizeof formatted.text, "%.*g", digits, (double)number);
        if ((float)strtod(formatted.text, NULL) == number && strtof(formatted.text, NULL) == number)
            break;
    }
    char *comma = strchr(formatted.text, ',');
    if (comma) *comma = '.';
    return formatted;
}

static void print_real(CsvWriter *writer, const ExportColumn *column, ColumnValues *cache,
                       double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    if (isnan(number)) return;
    if (!*cache->last_text || bits != cache->last_bits) {
        cache->last_bits = bits;
        if (column->is_date)
            export_format_date(writer->export, number, writer->date_decimals, cache->last_text);
        else {
            Formatted formatted = column->variable->type == DATASET_FLOAT
                                      ? format_float((float)number)
                                      : format_portable(number);
            memcpy(cache->last_text, formatted.text, sizeof formatted.text);
        }
    }
    fputs(cache->last_text, writer->out);
}

static Span name_at(const ExportColumn *column, const ColumnValues *values, size_t index) {
    size_t width = column->variable->shape[1];
    const char *name = (const char *)values->values + index * width;
    return (Span){name, name + strnlen(name, width)};
}

static void print_cell(CsvWriter *writer, size_t column_index, size_t index) {
    const ExportColumn *column = &writer->table.columns[column_index];
    ColumnValues *values = &writer->columns[column_index];
    DatasetType type = column->variable->type;
    double number = export_number(type, values->values, index);
    if (type == DATASET_CHAR) print_text(writer->out, name_at(column, values, index));
    else if (number >= 0 && number < (double)column->label_count && number == floor(number))
        print_text(writer->out, span_of(column->labels[(size_t)number]));
    else if (type == DATASET_INT64)
        fprintf(writer->out, "%" PRId64, ((const int64_t *)values->values)[index]);
    else print_real(writer, column, values, number);
}

/* Rows */

static void print_row(CsvWriter *writer, size_t record, size_t receptor) {
    const ExportTable *table = &writer->table;
    for (size_t i = 0; i < table->column_count; i++) {
        const ExportColumn *column = &table->columns[i];
        size_t index = column->by_record ? record : 0;
        if (i) fputc(',', writer->out);
        print_cell(writer, i,
                   column->by_receptor ? index * table->rows_per_record + receptor : index);
    }
    fputc('\n', writer->out);
}

static bool read_batch(CsvWriter *writer, size_t column, size_t done, size_t count) {
    Export *export = writer->export;
    return dataset_reader_read(export->reader, writer->table.columns[column].variable,
                               writer->table.records.first + done, count,
                               writer->columns[column].values, &export->diag);
}

static bool print_rows(CsvWriter *writer) {
    const ExportTable *table = &writer->table;
    for (size_t done = 0; done < table->records.count; done += writer->batch) {
        size_t count = MIN_OF(writer->batch, table->records.count - done);
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].by_record && !read_batch(writer, i, done, count)) return false;
        for (size_t row = 0; row < count * table->rows_per_record; row++) {
            print_row(writer, row / table->rows_per_record, row % table->rows_per_record);
            if (ferror(writer->out)) return export_check_write(writer->export, errno ? errno : EIO);
        }
    }
    return true;
}

static bool is_ascii(Span text) {
    for (const char *at = text.begin; at < text.end; at++)
        if (*at & 0x80) return false;
    return true;
}

static bool is_column_ascii(const ExportColumn *column, const ColumnValues *values) {
    bool ascii = is_ascii(span_of(column->heading));
    for (size_t i = 0; i < column->label_count; i++) ascii &= is_ascii(span_of(column->labels[i]));
    for (size_t i = 0; column->variable->type == DATASET_CHAR && i < column->variable->shape[0];
         i++)
        ascii &= is_ascii(name_at(column, values, i));
    return ascii;
}

/* Excel needs a byte order mark to read UTF-8. Other readers may take it for a part of the first
   heading, so plain ASCII gets none. */
static void print_headings(CsvWriter *writer) {
    const ExportTable *table = &writer->table;
    bool ascii = true;
    for (size_t i = 0; i < table->column_count; i++)
        ascii &= is_column_ascii(&table->columns[i], &writer->columns[i]);
    if (!ascii) fputs("\xEF\xBB\xBF", writer->out);
    for (size_t i = 0; i < table->column_count; i++) {
        if (i) fputc(',', writer->out);
        print_text(writer->out, span_of(table->columns[i].heading));
    }
    fputc('\n', writer->out);
}

/* Preparing */

/* All dates get the same decimals, since readers infer one format for a column. */
static bool choose_date_decimals(CsvWriter *writer, size_t column) {
    const ExportTable *table = &writer->table;
    double start = writer->export->catalogue->start_date;
    for (size_t done = 0; done < table->records.count; done += writer->batch) {
        size_t count = MIN_OF(writer->batch, table->records.count - done);
        if (!read_batch(writer, column, done, count)) return false;
        for (size_t i = 0; i < count; i++) {
            double time = export_number(table->columns[column].variable->type,
                                        writer->columns[column].values, i);
            double microseconds = round(1e6 * (start - floor(start) + (time - floor(time))));
            int decimals = fmod(microseconds, 1e3) != 0 ? 6 : fmod(microseconds, 1e6) != 0 ? 3 : 0;
            writer->date_decimals = MAX_OF(writer->date_decimals, decimals);
        }
    }
    return true;
}

static bool prepare_columns(CsvWriter *writer) {
    const ExportTable *table = &writer->table;
    Export *export = writer->export;
    size_t record_bytes = sizeof(double) * table->column_count * table->rows_per_record;
    writer->batch = MIN_OF(table->records.count, EXPORT_BATCH_BYTES / (record_bytes + 1)) + 1;
    if (!(writer->columns = POOL_NEW(&export->pool, ColumnValues, table->column_count)))
        return false;
    for (size_t i = 0; i < table->column_count; i++) {
        const ExportColumn *column = &table->columns[i];
        size_t count = writer->batch * (column->by_receptor ? table->rows_per_record : 1);
        writer->columns[i].values =
            column->by_record
                ? POOL_NEW(&export->pool, double, count)
                : export_read(export, column->variable, (Slices){0, table->rows_per_record});
        if (!writer->columns[i].values || (column->is_date && !choose_date_decimals(writer, i)))
            return false;
    }
    return true;
}

static bool summarise(Export *export, const ExportTable *table) {
    size_t rows = table->records.count * table->rows_per_record;
    if (rows >= SPREADSHEET_ROWS)
        export->warning =
            table->type == TABLE_AGENTS && !export->options.frame
                ? "a spreadsheet holds only 1,048,576 rows; --frame N exports one frame"
                : "a spreadsheet holds only 1,048,576 rows";
    export->summary =
        pool_format(&export->pool, "%zu row%s of %s", rows, export_plural(rows), table->name);
    return export->summary != NULL;
}

bool export_csv(Export *export, int descriptor) {
    CsvWriter writer = {.export = export};
    if (!table_choose(&writer.table, export) || !prepare_columns(&writer)) return false;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return export_check_write(export, errno);
    if (!(writer.out = fdopen(copy, "w"))) {
        close(copy);
        return diag_no_memory(&export->diag);
    }
    print_headings(&writer);
    bool ok = print_rows(&writer);
    int error = fclose(writer.out) == 0 ? 0 : errno;
    return ok && export_check_write(export, error) && summarise(export, &writer.table);
}
