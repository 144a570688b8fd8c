/* typeface.c: finds a font, and keeps rasterised glyphs in a direct-mapped cache. */
#include "viz/raster/typeface.h"

#include "io/ini/settings.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include <stdlib.h>
#include <string.h>

enum { CACHE_ENTRIES = 1021 };

typedef struct {
    int size;
    uint32_t code;
    Glyph glyph;
} CachedGlyph;

struct Typeface {
    FT_Library library;
    FT_Face face;
    char *path;
    int index;
    uint32_t missing, unshaped; /* a character that was asked for, or 0 */
    CachedGlyph cache[CACHE_ENTRIES];
};

void typeface_close(Typeface *typeface) {
    if (!typeface) return;
    for (int i = 0; i < CACHE_ENTRIES; i++) free(typeface->cache[i].glyph.coverage);
    if (typeface->library) FT_Done_FreeType(typeface->library);
    free(typeface->path);
    free(typeface);
}

static bool load(Typeface *typeface, const char *path, int index) {
    typeface->path = strdup(path);
    typeface->index = index;
    return typeface->path && FT_New_Face(typeface->library, path, index, &typeface->face) == 0;
}

static bool load_installed(Typeface *typeface) {
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = FcNameParse((const FcChar8 *)"DejaVu Sans,sans-serif:scalable=true");
    FcPattern *found = NULL;
    if (config && wanted && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        found = FcFontMatch(config, wanted, &(FcResult){0});
    }
    FcChar8 *path = NULL;
    int index = 0;
    bool ok = found && FcPatternGetString(found, FC_FILE, 0, &path) == FcResultMatch &&
              FcPatternGetInteger(found, FC_INDEX, 0, &index) == FcResultMatch &&
              load(typeface, (const char *)path, index);
    if (found) FcPatternDestroy(found);
    if (wanted) FcPatternDestroy(wanted);
    if (config) FcConfigDestroy(config);
    return ok;
}

static bool find_font(Typeface *typeface, Diag *diag) {
    const char *chosen = settings_get(SETTINGS_FONT);
    if (chosen)
        return load(typeface, chosen, 0) ||
               diag_refuse(diag, NOWHERE,
                           "%s names '%s', which is no font, so pictures have no text",
                           settings_origin(SETTINGS_FONT), chosen);
    return load_installed(typeface) ||
           diag_fail(diag, "no font was found, so pictures have no text; install DejaVu Sans "
                           "(fonts-dejavu-core), or set WAFT_FONT to a .ttf file");
}

bool typeface_open(Typeface **out, Diag *diag) {
    Typeface *typeface = calloc(1, sizeof *typeface);
    bool ok = typeface && FT_Init_FreeType(&typeface->library) == 0 ? find_font(typeface, diag)
                                                                    : diag_no_memory(diag);
    if (!ok) typeface_close(typeface);
    *out = ok ? typeface : NULL;
    return ok;
}

TypefaceSource typeface_source(const Typeface *typeface) {
    return (TypefaceSource){typeface->path, typeface->face->family_name, typeface->index};
}

static Glyph rasterise(FT_Face face, int size, uint32_t code) {
    if (FT_Set_Pixel_Sizes(face, 0, (FT_UInt)size) ||
        FT_Load_Char(face, code, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP))
        return (Glyph){0};
    const FT_Bitmap *bitmap = &face->glyph->bitmap;
    size_t width = bitmap->width;
    uint8_t *coverage = malloc(width * bitmap->rows + 1);
    if (!coverage) return (Glyph){0};
    for (size_t row = 0; width && row < bitmap->rows; row++)
        memcpy(coverage + row * width, bitmap->buffer + (ptrdiff_t)row * bitmap->pitch, width);
    return (Glyph){(int)width,
                   (int)bitmap->rows,
                   face->glyph->bitmap_left,
                   face->glyph->bitmap_top,
                   (int)((face->glyph->advance.x + 32) / 64),
                   coverage};
}

/* Hebrew, Arabic and the scripts of India run from the right, or join their letters. */
static bool needs_shaping(uint32_t code) { return code >= 0x590 && code < 0xe00; }

bool typeface_check_text(const Typeface *typeface, Diag *diag) {
    if (typeface->missing)
        return diag_fail(diag,
                         "the font has no character U+%04X, so a box stands in its place; write an "
                         "SVG, or set WAFT_FONT to a font file that has it",
                         (unsigned)typeface->missing);
    return !typeface->unshaped ||
           diag_fail(diag,
                     "text with U+%04X is drawn from the left and not joined; write an SVG, "
                     "whose viewer sets it properly",
                     (unsigned)typeface->unshaped);
}

Glyph typeface_glyph(Typeface *typeface, int size, uint32_t code) {
    CachedGlyph *entry = &typeface->cache[(code + 131U * (uint32_t)size) % CACHE_ENTRIES];
    if (entry->size != size || entry->code != code) {
        free(entry->glyph.coverage);
        *entry = (CachedGlyph){size, code, rasterise(typeface->face, size, code)};
        if (!FT_Get_Char_Index(typeface->face, code)) typeface->missing = code;
        if (needs_shaping(code)) typeface->unshaped = code;
    }
    return entry->glyph;
}
