/* table.h: the tables that an output holds: its telemetry, and each kind's agents, each kind's
   fates and each set of receptors. */
#pragma once

#include "viz/export/export.h"

typedef enum { TABLE_TELEMETRY, TABLE_AGENTS, TABLE_FATES, TABLE_RECEPTORS } ExportTableType;

/* A table has a record for each time of telemetry or of receptors, and for each row of a kind. A
   record makes one row of the table, or one for each receptor. */
typedef struct {
    const char *heading;
    const DatasetVariable *variable;
    bool by_record, by_receptor; /* along which its values change */
    bool is_date;                /* it shows the times as dates */
    const char **labels;         /* the names of the values 0, 1 ... */
    size_t label_count;
} ExportColumn;

typedef struct {
    ExportTableType type;
    const char *name;
    ExportColumn *columns;
    size_t column_count;
    Slices records;
    size_t rows_per_record;
} ExportTable;

/* The table that --table names, or the telemetry. */
bool table_choose(ExportTable *out, Export *export);

/* The table of a kind's agents in all frames, without dates. */
bool table_of_kind(ExportTable *out, Export *export, const char *kind);
