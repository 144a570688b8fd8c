/* tiff_pixels.h: the true values in a TIFF's pages, with NaN where a mask or a mark says none. */
#pragma once

#include "io/input/archive/raster/tiff_pages.h"

/* In place of a band: what a colour table gives for the first band, or the grey level of a colour
   picture. All go from 0 to 1. */
enum { BAND_RED = -4, BAND_GREEN, BAND_BLUE, BAND_GREY };

/* Zeroed TiffPixels are safe to close. */
typedef struct {
    const TiffFunctions *functions;
    TiffPages pages;
    RasterInfo info;
    int alpha;    /* the band of opacity, or -1 */
    Raster *page; /* the one that is open, or NULL */
    size_t page_number;
    Raster *mask; /* or NULL */
    bool has_mask_file;
    int mask_file;
} TiffPixels;

/* The caller calls tiff_pixels_close, even after a failure. */
bool tiff_pixels_open(TiffPixels *out, const Archive *archive, const char *path, Diag *diag);
void tiff_pixels_close(TiffPixels *pixels);

/* The top row comes first. A message names no file. */
bool tiff_pixels_read(TiffPixels *pixels, size_t page, int band, RasterWindow window,
                      double *values, Diag *diag);
