/* release.h: what is handed to the kernels that lay gains along the wind, and the state of
   one release while they trace it. */
#pragma once

#include "solvers/compiler/math/prelude.h"

/* The two points of Gauss-Legendre quadrature lie this far from the middle of a unit interval. */
#define GAUSS_OFFSET 0.28867513459481288225

/* An amount that enters one cell at a constant rate. Times are fractions of the step. */
typedef struct {
    i32 cell[3]; /* in the global grid */
    double begin, end;
    double mean_time; /* of all that its point releases in the step */
    double gain;      /* the amount, per volume of a cell and per dt */
} Release;

/* The centre of a box that has the size of a cell. */
typedef struct {
    int cell[3];      /* in the global grid */
    double offset[3]; /* from that cell's centre: within 1/2, except out through an open face */
} Parcel;

typedef enum {
    LEG_DOWNWIND, /* what is released before the time at which the gains are added */
    LEG_UPWIND,   /* at order 2, what is released after it */
    LEG_LATE,     /* the part of that for which there is no room upwind */
    LEG_NONE
} LegKind;

/* A walk from the release's cell, along which a gain is laid evenly between two ages. */
typedef struct {
    int kind;
    double from, to, gain;
    double age, laid;  /* how far it has come; and the fraction of the gain that is behind it */
    double obstructed; /* the cells of displacement that walls and solids have stopped */
    int travelled;     /* cells along the decomposed axis */
    Parcel parcel;
} Leg;

typedef struct {
    Release release;
    double youngest, oldest; /* its ages when the gains are added; negative if still to come */
    Leg leg;
    Parcel probe;    /* where the next velocity is wanted */
    double duration; /* of the substep whose midpoint the probe is; or 0 */
    int evaluations;
    int lowest, highest; /* of leg.travelled */
    double lost;         /* the gain that has left through open faces */
} Trace;
