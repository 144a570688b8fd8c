/* archive.h: an input file, as named arrays with dimensions and attributes. Every format is
   presented as a netCDF file that follows the CF conventions. */
#pragma once

#include "io/geo/projection.h"
#include "io/util/diag.h"
#include "io/util/list.h"

enum { ARRAY_MAX_RANK = 8, ATTRIBUTE_MAX_NUMBERS = 8 };

typedef enum { ARRAY_NOT_NUMBERS, ARRAY_SIGNED, ARRAY_UNSIGNED, ARRAY_FLOAT } ArrayKind;

typedef struct {
    char *name;
    char *text; /* NULL for a numeric attribute */
    int count;
    double numbers[ATTRIBUTE_MAX_NUMBERS];
    bool is_float;
} ArchiveAttribute;

typedef struct {
    char *name; /* with its groups: a/b */
    ArrayKind kind;
    bool is_text; /* its last dimension runs along a string, and it is read as character codes */
    int item_bytes;
    size_t chunk_bytes;    /* of a compressed chunk, the smallest unit of a read; or 0 */
    size_t chunk_depth;    /* of any chunk, along the first dimension; or 0 */
    bool has_default_fill; /* unwritten values hold netCDF's default fill value for the type */
    bool is_placeholder;   /* a netCDF dimension without a variable */
    int rank;
    size_t shape[ARRAY_MAX_RANK];
    char *dimensions[ARRAY_MAX_RANK]; /* NULL where a dimension has no name */
    LIST(ArchiveAttribute) attributes;
    double *values; /* of a coordinate that the format has computed; else NULL */
} ArchiveArray;

/* What a map asks of a file. Rasters and polygons have no arrays of their own, and make them to
   suit. */
typedef struct {
    const char *variable; /* or NULL */
    bool selects_band;    /* `select.band` is given */
    bool has_missing;     /* `missing` is given */
    bool wants_mean;      /* `between = mean` */
    int axes, cells[2];   /* of the whole grid */
    double origin[2], spacing[2];
    const Projection *projection; /* of the grid; or NULL */
} ArchiveRequest;

typedef struct ArchiveFormat ArchiveFormat;

/* A zeroed Archive is closed. An Archive owns its arrays, and borrows its name and place. */
typedef struct {
    const char *name;       /* the path as shown to the user */
    Place place;            /* of the key that names the file */
    ArchiveRequest request; /* its pointers are valid only while the file is being opened */
    bool is_image, is_table;
    bool has_palette;  /* the variables red, green and blue give its pixels' colours */
    bool is_raster;    /* its points are the centres of cells, which reach half way beyond them */
    bool has_polygons; /* a gap lies outside every polygon, and is 0 unless `missing` is given */
    LIST(ArchiveArray) arrays;
    ArchiveArray globals; /* holds only the attributes of the file itself */
    const ArchiveFormat *format;
    int descriptor; /* open while `format` is set */
    void *state;    /* owned by the format */
} Archive;

struct ArchiveFormat {
    bool needs_library_lock; /* the functions are called under library_lock */
    /* Lists the arrays. If this fails, `close` is still called on any state that it has set. */
    bool (*open)(Archive *archive, const char *path, Diag *diag);
    bool (*read)(Archive *archive, const ArchiveArray *array, const size_t *start,
                 const size_t *count, double *values, Diag *diag);
    void (*close)(void *state); /* NULL if the format never sets a state */
};

/* Lists the arrays, once the format and the descriptor are set. A failure closes the archive. */
bool archive_load(Archive *archive, const char *path, Diag *diag);
void archive_close(Archive *archive);

/* Reads a hyperslab of stored values, not yet unpacked, with the last dimension fastest. */
bool archive_read(Archive *archive, const ArchiveArray *array, const size_t *start,
                  const size_t *count, double *values, Diag *diag);

const ArchiveArray *archive_find(const Archive *archive, const char *name); /* or NULL */

/* Starts a message with the file's place and name. Returns false. */
#define archive_refuse(archive, diag, ...)                                                         \
    (diag_refuse(diag, (archive)->place, "%s: ", (archive)->name), diag_append(diag, __VA_ARGS__))

/* These match the name in any letter case. If the attribute is absent, they give NULL and "". */
const ArchiveAttribute *archive_attribute(const ArchiveArray *array, const char *name);
const char *archive_attribute_text(const ArchiveArray *array, const char *attribute);

/* The array that a coordinate's `bounds` names, in its own group, if it has a pair for each value;
   else NULL. */
const ArchiveArray *archive_bounds(const Archive *archive, const ArchiveArray *coordinate);

/* Whether an attribute lists the other array's name. */
bool archive_mentions(const ArchiveArray *array, const char *attribute, const ArchiveArray *other);

static inline bool archive_holds_numbers(const ArchiveArray *array) {
    return array->kind && !array->is_placeholder;
}

/* What follows the last slash. */
const char *archive_base_name(const char *name);

/* For the formats */

/* Adds an empty array, which may move the others. NULL if out of memory. */
ArchiveArray *archive_add_array(Archive *archive, const char *name);

/* These copy the name and the text. False if out of memory. */
bool archive_add_text(ArchiveArray *array, const char *name, const char *text, size_t length);
bool archive_add_numbers(ArchiveArray *array, const char *name, ArchiveAttribute numbers);

/* For the formats that make their own arrays */

/* As archive_add_array, for an array of doubles with no dimensions yet. */
ArchiveArray *archive_add_doubles(Archive *archive, const char *name);

/* False if out of memory. A text that is NULL or empty adds nothing. */
bool archive_add_dimension(ArchiveArray *array, const char *name, size_t length);
bool archive_add_string(ArchiveArray *array, const char *name, const char *text);

/* A plane is the last two dimensions. These count the planes of a hyperslab, and give the number of
   its nth among all those of the array. */
size_t archive_count_planes(const ArchiveArray *array, const size_t *count);
size_t archive_find_plane(const ArchiveArray *array, const size_t *start, const size_t *count,
                          size_t nth);

/* Puts the file's place and name before a refusal that has none. Returns false. */
bool archive_name_file(const Archive *archive, Diag *diag);
