/* point_table.c: parses a column only when something reads it, so the others may hold text. */
#include "solvers/source/point_table.h"

#include "io/csv/gaps.h"
#include "io/csv/heading.h"
#include "io/text/word.h"
#include "io/util/hash.h"
#include "solvers/compiler/expr/token.h"
#include "solvers/forcing/file_units.h"
#include "solvers/grid/position_columns.h"

void point_table_free(PointTable *table) {
    csv_free(table->csv);
    symbol_table_free(&table->names);
    *table = (PointTable){0};
}

size_t point_table_rows(const PointTable *table) {
    return table->csv ? csv_row_count(table->csv) : 1;
}

static Node load_column(PointTable *table, ModelBuilder *builder, int index) {
    TableColumn *column = &table->columns[index];
    if (column->variable) return column->variable;
    column->number = table->columns_read++;
    column->values = POOL_NEW(builder->pool, double, point_table_rows(table));
    bool is_length = word_is_among(heading_name(span_of(csv_heading(table->csv, index))), "x y z");
    if (!column->values ||
        !(is_length
              ? file_units_copy_lengths(builder, table->csv, index, column->values, builder->diag)
              : gaps_copy_measured(table->csv, index, column->values, builder->diag)))
        return 0;
    return column->variable = graph_variable(builder->graph, VARIES_PARAMETER, 0);
}

/* What else the name could mean in a source's formula, or NULL. A field does not count. */
static const Symbol *find_rival(const Language *language, const char *name) {
    const Symbol *other = symbol_table_find(&language->names, name);
    return other && other->type->value && !(other->type->needs & ~(unsigned)ALLOW_TIME) ? other
                                                                                        : NULL;
}

static Node column_value(Scope *scope, Symbol *symbol) {
    PointTable *table = symbol->data;
    const Symbol *other = find_rival(scope->language, symbol->name);
    if (other)
        return scope_refuse(scope, "'%s' is both %s and a column of %s; rename one of them",
                            symbol->name, other->type->noun, table->path);
    int index = CSV_NO_COLUMN;
    if (!csv_find_column(table->csv, symbol->name, scope->place, scope->formula->key, &index,
                         scope->language->diag))
        return 0;
    return load_column(table, builder_of(scope), index);
}

static bool add_name(PointTable *table, Pool *pool, const char *name) {
    static const SymbolType COLUMN = {"a column of the table", .value = column_value};
    return symbol_table_find(&table->names, name) ||
           symbol_table_add(&table->names, pool, (Symbol){name, &COLUMN, .data = table});
}

/* "Peak Q (g/s)" gives the name Peak_Q, and peak_q too unless that means something else. */
static bool name_column(PointTable *table, Language *language, const char *heading) {
    if (token_read(heading).kind != TOKEN_NAME) return true;
    int length = (int)span_length(heading_name(span_of(heading)));
    char *name = pool_format(&language->pool, "%.*s", length, heading),
         *lower = pool_format(&language->pool, "%.*s", length, heading);
    if (!name || !lower) return false;
    for (int i = 0; i < length; i++) {
        if (name[i] == ' ' || name[i] == '-') name[i] = '_';
        lower[i] = word_fold(name[i]);
    }
    return add_name(table, &language->pool, name) &&
           (find_rival(language, lower) || add_name(table, &language->pool, lower));
}

/* The columns' order in the file, and the spelling of their headings, do not count. */
static bool hash_table(void *data, size_t part, InputPart *out, Diag *diag) {
    (void)part, (void)diag;
    const PointTable *table = data;
    *out = (InputPart){table->path, 0};
    for (int i = 0; i < table->column_count; i++) {
        if (!table->columns[i].variable) continue;
        uint64_t hash = hash_word(0, (uint64_t)table->columns[i].number);
        for (size_t row = 0; row < point_table_rows(table); row++)
            hash = hash_number(hash, table->columns[i].values[row]);
        out->hash += hash;
    }
    return true;
}

bool point_table_read(PointTable *out, ModelBuilder *builder, const Section *section,
                      const IniEntry *file) {
    static const InputReader READER = {.hash_part = hash_table};
    *out = (PointTable){.path = builder_input_path(builder, file->value)};
    if (!out->path || !csv_read(&out->csv, out->path, file->place, builder->diag)) return false;
    out->column_count = csv_column_count(out->csv);
    out->columns = POOL_NEW(builder->pool, TableColumn, out->column_count);
    bool ok = out->columns != NULL;
    for (int i = 0; ok && i < out->column_count; i++)
        ok = name_column(out, &builder->language, csv_heading(out->csv, i));
    return ok && builder_add_input(builder, section, &READER, out);
}

bool point_table_degrees(PointTable *table, ModelBuilder *builder, int axis, Node *out) {
    int index = CSV_NO_COLUMN;
    *out = 0;
    return position_columns_find(&builder->grid, table->csv, axis, &index, builder->diag) &&
           (index == CSV_NO_COLUMN || (*out = load_column(table, builder, index)));
}

Node point_table_coordinate(PointTable *table, ModelBuilder *builder, int axis) {
    const char name[] = {(char)('x' + axis), '\0'};
    int index = CSV_NO_COLUMN;
    if (!csv_match_column(table->csv, name, &index, builder->diag)) return 0;
    if (index != CSV_NO_COLUMN) return load_column(table, builder, index);
    diag_refuse(builder->diag, csv_heading_place(table->csv),
                "a table of sources needs the column '%s', but this has only ", name);
    csv_append_headings(table->csv, builder->diag);
    return position_columns_append_advice(&builder->grid, table->csv, axis, builder->diag);
}

bool point_table_check(const PointTable *table, Diag *diag) {
    return !table->csv || table->columns[0].variable || csv_ignore_first_column(table->csv, diag);
}

bool point_table_is_read_by(const PointTable *table, const Graph *graph, const Program *program) {
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].variable && program_has(program, graph, table->columns[i].variable))
            return true;
    return false;
}

void point_table_select_row(const PointTable *table, Graph *graph, size_t row) {
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].variable)
            graph_set(graph, table->columns[i].variable,
                      (Value){.number = table->columns[i].values[row]});
}

Place point_table_place(const PointTable *table, size_t row, Place otherwise) {
    return table->csv ? csv_row_place(table->csv, row) : otherwise;
}
