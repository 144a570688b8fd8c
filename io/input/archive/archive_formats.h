/* archive_formats.h: the input formats, each of which is defined in a file of its own. */
#pragma once

#include "io/input/archive/archive.h"
#include "io/text/span.h"

extern const ArchiveFormat ARCHIVE_NETCDF3, ARCHIVE_HDF5, ARCHIVE_PNG, ARCHIVE_TIFF,
    ARCHIVE_ASCII_GRID, ARCHIVE_GRIB, ARCHIVE_GEOJSON, ARCHIVE_SHAPEFILE, ARCHIVE_TABLE;

/* Whether a file that begins with these bytes is of the format. */
bool ascii_grid_begins(Span head);
bool geojson_begins(Span head);
bool grib_begins(Span head);

/* A table has no magic number, and is known by its extension. */
bool table_is_named(const char *path);
