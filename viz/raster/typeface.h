/* typeface.h: rasterises glyphs from a font file with FreeType. Not thread-safe. */
#pragma once

#include "io/util/diag.h"

#include <stdint.h>

typedef struct Typeface Typeface;

typedef struct {
    int width, height, left, top, advance;
    uint8_t *coverage; /* rows from the top; the typeface owns it, until the next call */
} Glyph;

/* Opens the font that the settings name, or else fontconfig's best match for DejaVu Sans. A failure
   deserves only a warning: without a typeface, a canvas draws everything but text. The caller calls
   typeface_close. */
bool typeface_open(Typeface **out, Diag *diag);
void typeface_close(Typeface *typeface);

/* Returns an empty glyph if the character cannot be drawn. */
Glyph typeface_glyph(Typeface *typeface, int size, uint32_t code);

/* Fails if some text so far could not be drawn properly. That deserves only a warning. */
bool typeface_check_text(const Typeface *typeface, Diag *diag);

/* The typeface owns the strings. The family may be NULL. */
typedef struct {
    const char *path, *family;
    int index;
} TypefaceSource;

TypefaceSource typeface_source(const Typeface *typeface);
