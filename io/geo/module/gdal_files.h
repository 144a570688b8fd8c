/* gdal_files.h: a virtual folder, through which GDAL reaches the files that waft has opened. GDAL
   is given no other path, so it finds or writes no overview, mask or index beside a file. */
#pragma once

#include "io/geo/decoders.h"

/* Each file is named by this stem and its ending. */
#define GDAL_FILES_STEM "/vsiwaft/file"

typedef struct {
    const char *ending;
    int descriptor;         /* or NO_FILE */
    const TiffImage *image; /* which the file is to show as its first; or NULL */
    int *write_error;       /* gets the errno of a failed write; NULL if the file is read-only */
} GdalFile;

void gdal_files_install(void);

/* Sets what the folder holds, within a session. What GDAL has opened stays open. */
void gdal_files_show(const GdalFile *files, size_t count);
