/* ascii_grid.c: reads ESRI's ASCII grids. GDAL is not used, since it takes any word for 0, and does
   not notice a wrong number of values. */
#include "io/input/archive/archive_formats.h"
#include "io/input/archive/raster/georeference.h"
#include "io/input/archive/sidecar.h"
#include "io/text/numeral.h"
#include "io/text/word.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WORD = 100, BUFFER_BYTES = 1 << 14 };

typedef struct {
    int descriptor;
    off_t start; /* of the buffer, in the file */
    size_t next, filled;
    char buffer[BUFFER_BYTES], word[MAX_WORD];
} WordReader;

typedef struct {
    Georeference georeference;
    double nodata;    /* or NaN */
    LIST(off_t) rows; /* where each begins */
    WordReader reader;
} AsciiGrid;

/* Words */

static off_t position_of(const WordReader *reader) { return reader->start + (off_t)reader->next; }

static void seek(WordReader *reader, off_t position) {
    if (position < reader->start || position > reader->start + (off_t)reader->filled) {
        reader->start = position;
        reader->filled = 0;
    }
    reader->next = (size_t)(position - reader->start);
}

static bool refill(WordReader *reader) {
    reader->start += (off_t)reader->filled;
    ssize_t count = pread(reader->descriptor, reader->buffer, BUFFER_BYTES, reader->start);
    reader->next = 0;
    reader->filled = count > 0 ? (size_t)count : 0;
    return count > 0;
}

/* Empty at the end of the file. Any control character, such as DOS's end mark, is a blank. */
static Span next_word(WordReader *reader) {
    size_t length = 0;
    while (reader->next < reader->filled || refill(reader)) {
        char c = reader->buffer[reader->next++];
        if ((unsigned char)c > ' ' && length < MAX_WORD) reader->word[length++] = c;
        else if ((unsigned char)c <= ' ' && length > 0) break;
    }
    return (Span){reader->word, reader->word + length};
}

/* These files never group thousands, so a comma is a decimal mark. */
static bool parse_number(Span word, double *number) {
    int mark = memchr(word.begin, ',', span_length(word)) ? NUMERAL_COMMA : NUMERAL_POINT;
    if (numeral_parse(word, mark, number)) return true;
    *number = NAN;
    return word_is_among(word,
                         "nan -nan na null inf -inf * 1.#qnan -1.#qnan -1.#ind 1.#inf -1.#inf");
}

/* The header */

enum { NCOLS, NROWS, X_CORNER, Y_CORNER, X_CENTRE, Y_CENTRE, CELLSIZE, DX, DY, NODATA, KEYS };

static const char *const NAMES[KEYS] = {"ncols",
                                        "nrows",
                                        "xllcorner",
                                        "yllcorner",
                                        "xllcenter xllcentre",
                                        "yllcenter yllcentre",
                                        "cellsize",
                                        "dx",
                                        "dy",
                                        "nodata_value nodata"};

static int find_key(Span word) {
    if (span_starts_with(word, "\xef\xbb\xbf")) word.begin += 3;
    int key = 0;
    while (key < KEYS && !word_is_among(word, NAMES[key])) key++;
    return key;
}

bool ascii_grid_begins(Span head) {
    Span word = {head.begin, head.begin};
    while (word.begin < head.end && (unsigned char)*word.begin <= ' ') word.end = ++word.begin;
    while (word.end < head.end && (unsigned char)*word.end > ' ') word.end++;
    return find_key(word) < DX;
}

static bool read_keys(double header[KEYS], const Archive *archive, WordReader *reader, Diag *diag) {
    for (int key = 0; key < KEYS; key++) header[key] = NAN;
    for (;;) {
        off_t position = position_of(reader);
        int key = find_key(next_word(reader));
        if (key == KEYS) {
            seek(reader, position);
            return true;
        }
        Span word = next_word(reader);
        if (!parse_number(word, &header[key]))
            return archive_refuse(archive, diag, "its header has '%.*s' where a number belongs",
                                  (int)span_length(word), word.begin);
    }
}

static bool is_count(double number) {
    return number >= 1 && number <= INT_MAX && number == floor(number);
}

static bool read_header(AsciiGrid *grid, const Archive *archive, Diag *diag) {
    double header[KEYS];
    if (!read_keys(header, archive, &grid->reader, diag)) return false;
    double dx = isnan(header[DX]) ? header[CELLSIZE] : header[DX];
    double dy = isnan(header[DY]) ? header[CELLSIZE] : header[DY];
    double left = isnan(header[X_CORNER]) ? header[X_CENTRE] - dx / 2 : header[X_CORNER];
    double bottom = isnan(header[Y_CORNER]) ? header[Y_CENTRE] - dy / 2 : header[Y_CORNER];
    if (!is_count(header[NCOLS]) || !is_count(header[NROWS]))
        return archive_refuse(archive, diag, "its header needs ncols and nrows, of 1 or more");
    if (!(dx > 0 && dy > 0))
        return archive_refuse(archive, diag, "its header needs a cellsize above 0");
    if (isnan(left + bottom))
        return archive_refuse(
            archive, diag, "its header needs xllcorner and yllcorner, or xllcenter and yllcenter");
    grid->nodata = header[NODATA];
    grid->georeference =
        (Georeference){.width = (size_t)header[NCOLS],
                       .height = (size_t)header[NROWS],
                       .transform = {left, dx, 0, bottom + header[NROWS] * dy, 0, -dy}};
    return true;
}

/* The values */

/* A row may take several lines. */
static bool find_rows(AsciiGrid *grid, const Archive *archive, Diag *diag) {
    size_t width = grid->georeference.width, height = grid->georeference.height, count = 0;
    for (size_t column = 0;; count++, column = column + 1 < width ? column + 1 : 0) {
        if (column == 0 && grid->rows.count < height &&
            !LIST_PUSH(grid->rows, position_of(&grid->reader)))
            return diag_no_memory(diag);
        if (span_is_empty(next_word(&grid->reader))) break;
    }
    return count == width * height ||
           archive_refuse(archive, diag, "it has %zu values, but its header announces %zu x %zu%s",
                          count, width, height, count < width * height ? "; is it cut short?" : "");
}

static bool open_grid(Archive *archive, const char *path, Diag *diag) {
    AsciiGrid *grid = archive->state = calloc(1, sizeof *grid);
    if (!grid) return diag_no_memory(diag);
    grid->reader.descriptor = archive->descriptor;
    Georeference *georeference = &grid->georeference;
    if (!read_header(grid, archive, diag) || !find_rows(grid, archive, diag) ||
        !sidecar_read_prj(&georeference->crs, archive, path, diag))
        return false;
    ArchiveArray *array = archive_add_doubles(archive, "band_1");
    if (!array || !archive_add_dimension(array, "y", georeference->height) ||
        !archive_add_dimension(array, "x", georeference->width))
        return diag_no_memory(diag);
    return georeference_add(georeference, archive, diag);
}

/* A huge mark, such as -3.4028235e38, may have more digits in the header than in the rows. */
static bool is_nodata(double value, double nodata) {
    return value == nodata || (fabs(nodata) > 1e30 && fabs(value / nodata - 1) < 100 * FLT_EPSILON);
}

static bool read_grid(Archive *archive, const ArchiveArray *array, const size_t *start,
                      const size_t *count, double *values, Diag *diag) {
    AsciiGrid *grid = archive->state;
    if (georeference_owns(&grid->georeference, array))
        return georeference_read(&grid->georeference, array, start, count, values, diag);
    for (size_t row = start[0]; row < start[0] + count[0]; row++) {
        seek(&grid->reader, grid->rows.at[row]);
        for (size_t column = 0; column < start[1]; column++) next_word(&grid->reader);
        for (size_t column = start[1]; column < start[1] + count[1]; column++, values++) {
            Span word = next_word(&grid->reader);
            if (!parse_number(word, values))
                return archive_refuse(archive, diag,
                                      "row %zu has '%.*s' in column %zu, which is no number",
                                      row + 1, (int)span_length(word), word.begin, column + 1);
            if (is_nodata(*values, grid->nodata)) *values = NAN;
        }
    }
    return true;
}

static void close_grid(void *state) {
    AsciiGrid *grid = state;
    georeference_free(&grid->georeference);
    free(grid->rows.at);
    free(grid);
}

const ArchiveFormat ARCHIVE_ASCII_GRID = {false, open_grid, read_grid, close_grid};
