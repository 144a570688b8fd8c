/* gdal_session.h: brackets every use of GDAL. Within a session GDAL is silent, and has waft's
   settings. Both hold only for the calling thread, since the process may use GDAL itself. */
#pragma once

#include "io/geo/decoders.h"

#include <gdal.h>

typedef struct {
    char **outer_options;
    char error[400]; /* GDAL's first, or empty */
} GdalSession;

/* One session is open at a time; another thread waits. */
void gdal_session_begin(GdalSession *session);
void gdal_session_end(GdalSession *session);

/* Refuses the file as damaged, with GDAL's error. Returns false. */
bool gdal_session_refuse(const GdalSession *session, Diag *diag);

/* Opens a file for reading, with this driver alone. NULL on failure. */
GDALDatasetH gdal_session_open(const char *path, const char *driver);

/* `system` may be NULL. */
bool gdal_session_export_crs(FileCrs *out, OGRSpatialReferenceH system, Diag *diag);
