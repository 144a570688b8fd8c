/* pdf_writer_absent.c: takes the place of pdf_writer.c in a build without cairo's headers. */
#include "viz/formats/pdf_writer.h"

bool pdf_writer_open(VectorSink **out, FILE *file, const Canvas *canvas, Diag *diag) {
    (void)out, (void)file, (void)canvas;
    return diag_refuse(
        diag, NOWHERE,
        "this waft was built without cairo, and cannot write a PDF; write .svg instead");
}
