/* tiff_pages.h: lists the images in a TIFF or a BigTIFF, in one pass over its directories. */
#pragma once

#include "io/geo/decoders.h"
#include "io/input/archive/archive.h"

/* Zeroed TiffPages are safe to free. */
typedef struct {
    LIST(TiffImage) pages; /* at least one; without overviews, thumbnails and masks */
    bool has_mask;
    TiffImage mask; /* of the first page */
    /* The rest describes the first page. */
    char *description, *citations; /* or NULL */
    double resolution[2];          /* pixels in a unit of length; or 0 */
    bool has_sensor_model;         /* it is placed by rational polynomial coefficients */
    double value_count;            /* pixels times bands */
    uint64_t plain_bytes;          /* of its pixels, if they are not compressed; or 0 */
} TiffPages;

/* `descriptor` may be that of a sidecar. The caller calls tiff_pages_free, even after a failure. */
bool tiff_pages_read(TiffPages *out, int descriptor, const Archive *archive, Diag *diag);

/* Makes `count` pages of a stack whose pixels all follow those of its only directory, as ImageJ
   saves one of over 4 GB. Does nothing if the file is too short for that. */
bool tiff_pages_extend(TiffPages *pages, size_t count, Diag *diag);

void tiff_pages_free(TiffPages *pages);
