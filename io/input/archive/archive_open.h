/* archive_open.h: opens an input file, whose format is detected from its magic number. */
#pragma once

#include "io/input/archive/archive.h"

/* `name` is the path as shown to the user. A failure leaves *out closed. */
bool archive_open(Archive *out, const char *path, const char *name, Place place,
                  const ArchiveRequest *request, Diag *diag);
