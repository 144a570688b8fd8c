/* labels.c: declares labels as constants among the kinds' names. */
#include "agents/section/labels.h"

#include "io/csv/heading.h"
#include "io/csv/scan.h"

#include <string.h>

enum { MAX_LABELS = 1000 };

static Node value_label(Scope *scope, Symbol *symbol) {
    return graph_constant(&scope->language->graph, symbol->index);
}

static const SymbolType LABEL_SYMBOL = {"a label", .value = value_label};

static bool declare(ModelBuilder *builder, Kind *kind, Symbol label) {
    const Symbol *other = symbol_table_find(&kind->locals, label.name);
    if (other && other->type == &LABEL_SYMBOL)
        return other->index == label.index ||
               diag_refuse(builder->diag, label.place,
                           "the label '%s' stands for %d here, but for %d on line %d; give it the "
                           "same place in both lists, or rename one",
                           label.name, label.index, other->index, other->place.line);
    /* Telemetry is named after what it counts: sick = count(person, health == sick). */
    const Symbol *global = symbol_table_find(&builder->language.names, label.name);
    if (!other && global && global->type->needs & ALLOW_REDUCTIONS)
        return symbol_table_add(&kind->locals, builder->pool, label) != NULL;
    return language_declare(&builder->language, &kind->locals, label) != NULL;
}

static bool add_label(ModelBuilder *builder, const Kinds *kinds, AgentState *state, Span text,
                      Place place) {
    char *name = pool_allocate(builder->pool, span_length(text) + 1, 1);
    if (!name) return false;
    memcpy(name, text.begin, span_length(text));
    for (char *blank = name; (blank = strchr(blank, ' '));) *blank = '_';
    for (int i = 0; i < state->label_count; i++)
        if (heading_is_same(span_of(state->labels[i]), text))
            return diag_refuse(
                builder->diag, place,
                "'%s' is listed twice; in a table, letter case does not tell labels apart", name);
    Symbol label = {name, &LABEL_SYMBOL, .index = state->label_count, .place = place, .used = true};
    state->labels[state->label_count++] = name;
    for (size_t i = 0; i < kinds->count; i++)
        if (!declare(builder, kinds->at[i], label)) return false;
    return true;
}

static bool read_labels(ModelBuilder *builder, const Kinds *kinds, AgentState *state,
                        const IniEntry *entry) {
    if (!(state->labels = POOL_NEW(builder->pool, const char *, MAX_LABELS))) return false;
    CsvScan scan = {.at = entry->value, .separator = ','};
    for (Span text; csv_scan_cell(&scan, &text);) {
        if (state->label_count == MAX_LABELS)
            return diag_refuse(builder->diag, entry->place, "a state has at most %d labels",
                               MAX_LABELS);
        if (!add_label(builder, kinds, state, text, entry->place)) return false;
    }
    return true;
}

bool labels_read_all(ModelBuilder *builder, const Kinds *kinds) {
    for (size_t i = 0; i < kinds->count; i++) {
        Kind *kind = kinds->at[i];
        for (size_t k = 0; k < kind->section.count; k++) {
            const IniEntry *entry = &kind->section.entries[k];
            const char *name = key_after(entry->key, "labels");
            if (!name) continue;
            int state = kind_find_state(builder, kind, name, entry->place);
            if (state < 0 || !read_labels(builder, kinds, &kind->states[state], entry))
                return false;
        }
    }
    return true;
}
