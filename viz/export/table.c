/* table.c: finds a table by its name, and its columns by their dimensions. */
#include "viz/export/table.h"

#include "io/text/word.h"
#include "io/util/minmax.h"

#include <string.h>

/* The words of a text, between blanks. `text` may be NULL. */
static const char **split_words(Pool *pool, const char *text, size_t *count) {
    char *rest = pool_format(pool, "%s", text ? text : "");
    const char **words = rest ? POOL_NEW(pool, const char *, strlen(rest) / 2 + 1) : NULL;
    *count = 0;
    for (char *word; words && (word = strsep(&rest, " "));)
        if (*word) words[(*count)++] = word;
    return words;
}

/* Columns */

static bool is_dimension(const DatasetVariable *variable, int index, const char *name) {
    return index < variable->rank && strcmp(variable->dimensions[index], name) == 0;
}

static bool add_column(ExportTable *table, Export *export, const DatasetVariable *variable,
                       const char *record) {
    bool by_record = is_dimension(variable, 0, record);
    bool by_receptor =
        table->type == TABLE_RECEPTORS && is_dimension(variable, by_record, table->name);
    bool is_text = variable->type == DATASET_CHAR;
    if (!(by_record || by_receptor) || (is_text && by_record) ||
        variable->rank != by_record + by_receptor + is_text)
        return true;
    size_t length = strlen(table->name);
    bool has_prefix = strncmp(variable->name, table->name, length) == 0 &&
                      variable->name[length] == '_' &&
                      (table->type != TABLE_TELEMETRY || strcmp(variable->name, record) == 0);
    ExportColumn *column = &table->columns[table->column_count++];
    *column = (ExportColumn){variable->name + (has_prefix ? length + 1 : 0), variable, by_record,
                             .by_receptor = by_receptor};
    /* While a run writes, or after a kill, some variables may be ahead of the others. */
    if (by_record) table->records.count = MIN_OF(table->records.count, variable->shape[0]);
    if (by_receptor) table->rows_per_record = variable->shape[by_record];
    column->labels =
        split_words(&export->pool, dataset_reader_text(export->reader, variable, "flag_meanings"),
                    &column->label_count);
    return column->labels != NULL;
}

/* Appends underscores until no other column has the heading: the user's names take precedence. */
static const char *unused_heading(const ExportTable *table, Pool *pool, const char *heading) {
    for (size_t i = 0; heading && i < table->column_count; i++)
        if (table->columns[i].heading && strcmp(table->columns[i].heading, heading) == 0)
            return unused_heading(table, pool, pool_format(pool, "%s_", heading));
    return heading;
}

/* The names come first. A spreadsheet that expects semicolons heeds a quote only at the start of
   a line, and would take what follows a semicolon in a name for a cell of its own. */
static bool find_columns(ExportTable *table, Export *export, bool with_dates) {
    const DatasetVariable *time = export_require(export, table->name, "_time"), *variable;
    size_t count = 0, date = 0;
    while (dataset_reader_variable(export->reader, count)) count++;
    if (!time || !(table->columns = POOL_NEW(&export->pool, ExportColumn, count + 1))) return false;
    const char *record = time->dimensions[0];
    table->records.count = time->shape[0];
    table->rows_per_record = 1;
    bool ok = true;
    for (size_t i = 0; ok && (variable = dataset_reader_variable(export->reader, i)); i++)
        ok = variable->type != DATASET_CHAR || add_column(table, export, variable, record);
    ok = ok && add_column(table, export, time, record);
    with_dates &= table->column_count && table->columns[table->column_count - 1].variable == time;
    if (with_dates) date = table->column_count++;
    for (size_t i = 0; ok && (variable = dataset_reader_variable(export->reader, i)); i++)
        ok = variable->type == DATASET_CHAR || variable == time ||
             add_column(table, export, variable, record);
    if (!ok || !with_dates) return ok;
    const char *heading = unused_heading(table, &export->pool, "date");
    table->columns[date] = (ExportColumn){heading, time, .by_record = true, .is_date = true};
    return heading != NULL;
}

bool table_of_kind(ExportTable *out, Export *export, const char *kind) {
    *out = (ExportTable){TABLE_AGENTS, .name = kind};
    return find_columns(out, export, false);
}

/* Names */

typedef struct {
    ExportTableType type;
    const char *name;
    const char *owner; /* the kind or the set */
} TableName;

typedef struct {
    TableName *at;
    size_t count;
} TableNames;

static bool list_tables(TableNames *out, Export *export) {
    Pool *pool = &export->pool;
    size_t kinds = (size_t) export->catalogue->kind_count, fate_count = 0, set_count = 0;
    const char **fates =
        split_words(pool, dataset_reader_text(export->reader, NULL, "fates"), &fate_count);
    const char **sets =
        split_words(pool, dataset_reader_text(export->reader, NULL, "receptors"), &set_count);
    *out = (TableNames){.at = POOL_NEW(pool, TableName, 1 + kinds + fate_count + set_count)};
    if (!fates || !sets || !out->at) return false;
    if (export->catalogue->metric_count)
        out->at[out->count++] = (TableName){TABLE_TELEMETRY, "telemetry", "telemetry"};
    for (size_t i = 0; i < set_count; i++)
        out->at[out->count++] = (TableName){TABLE_RECEPTORS, sets[i], sets[i]};
    for (size_t i = 0; i < kinds; i++) {
        const char *kind = export->catalogue->kinds[i].name;
        out->at[out->count++] = (TableName){TABLE_AGENTS, kind, kind};
    }
    for (size_t i = 0; i < fate_count; i++)
        out->at[out->count++] =
            (TableName){TABLE_FATES, pool_format(pool, "%s_fate", fates[i]), fates[i]};
    return export->diag.kind == DIAG_NONE;
}

/* Whether the text is the table's name in any letter case, the word for its type, or that word and
   its owner in either order, as in receptors.homes or moth_fates. */
static bool may_mean(const char *text, const TableName *table) {
    static const char *const WORDS[] = {[TABLE_TELEMETRY] = "telemetry",
                                        [TABLE_AGENTS] = "agents agent",
                                        [TABLE_FATES] = "fates fate",
                                        [TABLE_RECEPTORS] = "receptors receptor"};
    const char *words = WORDS[table->type];
    Span whole = span_of(text), owner = span_of(table->owner);
    for (const char *at = text; (at = strpbrk(at, "._- ")); at++) {
        Span before = {text, at}, after = {at + 1, whole.end};
        if ((word_equals(before, owner) && word_is_among(after, words)) ||
            (word_is_among(before, words) && word_equals(after, owner)))
            return true;
    }
    return word_equals(whole, span_of(table->name)) || word_is_among(whole, words);
}

static bool refuse_name(Export *export, TableNames tables, size_t matches) {
    const char *wanted = export->options.table;
    Diag *diag = &export->diag;
    Place place = {export->catalogue->path, 0};
    if (!tables.count)
        return diag_refuse(diag, place,
                           "it has no table: no telemetry, receptors, agents or fates. Fields go "
                           "into a .tif or a .vtkhdf");
    if (!wanted) diag_refuse(diag, place, "it has no telemetry");
    else if (matches) diag_refuse(diag, place, "'%s' could be several tables", wanted);
    else diag_refuse(diag, place, "it has no table '%s'", wanted);
    for (size_t i = 0; i < tables.count; i++)
        diag_append(diag, "%s%s", i ? ", " : "; --table takes ", tables.at[i].name);
    if (wanted && !matches && strcasestr(wanted, "fate"))
        diag_append(diag, ". A run records fates with `fates = KIND` in [output]");
    return false;
}

static const TableName *find_name(Export *export, TableNames tables) {
    const char *wanted = export->options.table ? export->options.table : "telemetry";
    const TableName *found = NULL;
    size_t matches = 0;
    if (!export->options.table && tables.count == 1) return tables.at;
    for (const TableName *table = tables.at; table < tables.at + tables.count; table++) {
        if (strcmp(table->name, wanted) == 0) return table;
        if (may_mean(wanted, table)) found = table, matches++;
    }
    if (matches == 1) return found;
    (void)refuse_name(export, tables, matches);
    return NULL;
}

static bool choose_records(ExportTable *table, Export *export) {
    if (table->type != TABLE_AGENTS)
        return !export->options.frame ||
               diag_refuse(&export->diag, (Place){"--frame", 0},
                           "only a table of agents has frames, and %s is none", table->name);
    Slices frames;
    const size_t *starts = export_choose_frames(export, "all", &frames)
                               ? export_find_rows(export, table->name, frames)
                               : NULL;
    if (starts) table->records = (Slices){starts[0], starts[frames.count] - starts[0]};
    return starts != NULL;
}

bool table_choose(ExportTable *out, Export *export) {
    TableNames tables;
    const TableName *found = list_tables(&tables, export) ? find_name(export, tables) : NULL;
    if (!found) return false;
    *out = (ExportTable){found->type, .name = found->name};
    return find_columns(out, export, export->catalogue->has_start) && choose_records(out, export);
}
