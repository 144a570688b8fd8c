/* tiff_stack.h: what a TIFF's pages mean, by the description that ImageJ, OME or tifffile wrote. */
#pragma once

#include "io/input/archive/raster/tiff_pages.h"

enum { STACK_MAX_RANK = 4 };

typedef struct {
    double size;       /* of a pixel, between slices, or between frames; 0 if not stated */
    const char *units; /* static */
} StackStep;

typedef struct {
    const char *name; /* z, channel, time or dim_N; static */
    size_t length;
    StackStep step;
} StackDimension;

typedef struct {
    bool is_from_microscope;
    StackStep pixel[2];
    int rank;
    StackDimension dimensions[STACK_MAX_RANK]; /* each longer than 1; the last is the fastest */
} TiffStack;

/* Also puts the pages in the order of the dimensions. */
bool tiff_stack_read(TiffStack *out, TiffPages *pages, const Archive *archive, Diag *diag);
