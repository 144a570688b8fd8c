/* shapes.c: appends to the lists of features, rings and vertices. */
#include "io/geo/shapes.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROPERTIES = 40 };

bool shapes_add_feature(Shapes *shapes, double number, const char *text, const char *name) {
    if (!LIST_PUSH(shapes->features, (Feature){.number = number})) return false;
    Feature *feature = &shapes->features.at[shapes->features.count - 1];
    return (!text || (feature->text = strdup(text))) && (!name || (feature->name = strdup(name)));
}

bool shapes_add_ring(Shapes *shapes, RingKind kind) {
    return LIST_PUSH(shapes->rings,
                     (Ring){kind, shapes->features.count - 1, shapes->vertices.count, 0});
}

bool shapes_add_vertex(Shapes *shapes, Vertex vertex) {
    return LIST_PUSH(shapes->vertices, vertex) && ++shapes->rings.at[shapes->rings.count - 1].count;
}

bool shapes_note_property(Shapes *shapes, const char *name) {
    if (shapes->properties.count == MAX_PROPERTIES) return true;
    for (size_t i = 0; i < shapes->properties.count; i++)
        if (strcmp(shapes->properties.at[i], name) == 0) return true;
    return LIST_PUSH(shapes->properties, NULL) &&
           (shapes->properties.at[shapes->properties.count - 1] = strdup(name));
}

void shapes_free(Shapes *shapes) {
    for (size_t i = 0; i < shapes->features.count; i++) {
        free(shapes->features.at[i].text);
        free(shapes->features.at[i].name);
    }
    for (size_t i = 0; i < shapes->properties.count; i++) free(shapes->properties.at[i]);
    free(shapes->properties.at);
    free(shapes->features.at);
    free(shapes->rings.at);
    free(shapes->vertices.at);
    *shapes = (Shapes){0};
}
