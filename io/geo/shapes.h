/* shapes.h: the features of a vector file, with their outlines and one property. */
#pragma once

#include "io/util/list.h"

typedef struct {
    double x, y;
} Vertex;

typedef enum {
    RING_SHELL,  /* begins a polygon */
    RING_HOLE,   /* in the last shell */
    RING_NO_AREA /* a point or a line */
} RingKind;

typedef struct {
    RingKind kind;
    size_t feature;
    size_t first, count; /* of the vertices; the last is joined to the first */
} Ring;

/* A feature that lacks the property has neither a number nor a text. */
typedef struct {
    double number; /* or NaN */
    char *text;    /* or NULL */
    char *name;    /* or NULL */
} Feature;

/* Zeroed Shapes are empty. They own all their lists and strings. */
typedef struct {
    LIST(Vertex) vertices;
    LIST(Ring) rings;
    LIST(Feature) features;
    LIST(char *) properties; /* the first few names, for messages */
    bool has_property;       /* some feature has the one that was asked for */
} Shapes;

/* Each ring belongs to the last feature, and each vertex to the last ring. These copy the strings,
   and return false if out of memory. */
bool shapes_add_feature(Shapes *shapes, double number, const char *text, const char *name);
bool shapes_add_ring(Shapes *shapes, RingKind kind);
bool shapes_add_vertex(Shapes *shapes, Vertex vertex);
bool shapes_note_property(Shapes *shapes, const char *name);

void shapes_free(Shapes *shapes);
