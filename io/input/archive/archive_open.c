/* archive_open.c: matches magic numbers, and says how to convert the formats that are not read. */
#include "io/input/archive/archive_open.h"

#include "io/input/archive/archive_formats.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMATS                                                                                    \
    "netCDF, HDF5, GRIB, TIFF, an ESRI ASCII grid, PNG, GeoJSON, a shapefile or a CSV profile"

enum { HEAD_BYTES = 16384 };

/* Its length is given, since a magic number may hold a NUL. */
#define MAGIC(text)                                                                                \
    { text, &(text)[sizeof(text) - 1] }

static bool begins_with(Span head, Span magic) {
    return span_length(head) >= span_length(magic) &&
           memcmp(head.begin, magic.begin, span_length(magic)) == 0;
}

/* HDF5's signature may follow a user block, as in MATLAB's files. */
static bool is_hdf5(int descriptor, off_t size) {
    char found[6];
    for (off_t offset = 0; offset < size; offset = offset ? 2 * offset : 512)
        if (pread(descriptor, found, sizeof found, offset) == sizeof found &&
            memcmp(found, "\x89HDF\r\n", sizeof found) == 0)
            return true;
    return false;
}

/* What a file is that waft does not read, and what to do about it; or NULL. */
static const char *explain_format(Span head) {
    static const struct {
        Span magic;
        const char *what;
    } OTHERS[] = {
        {MAGIC("\xff\xd8\xff"), "a JPEG; save it as PNG"},
        {MAGIC("\0\0\0\x0cjP"), "JPEG 2000; convert it with `gdal_translate -of GTiff`"},
        {MAGIC("EHFA_HEADER"), "an ERDAS image; convert it with `gdal_translate -of GTiff`"},
        {MAGIC("DSAA"), "a Surfer grid; convert it with `gdal_translate -of GTiff`"},
        {MAGIC("north:"), "a GRASS grid; convert it with `gdal_translate -of GTiff`"},
        {MAGIC("<VRT"),
         "a VRT, which points to other files; convert it with `gdal_translate -of GTiff`"},
        {MAGIC("SQLite format"), "a GeoPackage or another database; convert it with `ogr2ogr -f "
                                 "GeoJSON`, or a raster in it with `gdal_translate -of GTiff`"},
        {MAGIC("fgb\3"), "FlatGeobuf; convert it with `ogr2ogr -f GeoJSON`"},
        {MAGIC("BUFR"), "BUFR, which holds observations and no grid"},
        {MAGIC("\x0e\x03\x13\x01"), "HDF4; convert it with `h4toh5`"},
        {MAGIC("\x93NUMPY"), "a NumPy array; save it with h5py or xarray"},
        {MAGIC("PK\3\4"), "a zip archive; unpack it"},
        {MAGIC("\x1f\x8b"), "compressed with gzip; unpack it"},
        {MAGIC("BZh"), "compressed with bzip2; unpack it"},
        {MAGIC("<?xml"), "XML; convert KML, GML or OSM with `ogr2ogr -f GeoJSON`"},
        {MAGIC("<"), "a web page, perhaps from a download that failed"},
        {MAGIC("version https"), "a Git LFS pointer; fetch the data with `git lfs pull`"}};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (begins_with(head, OTHERS[i].magic)) return OTHERS[i].what;
    return NULL;
}

static const ArchiveFormat *detect_format(Span head, int descriptor, off_t size) {
    static const struct {
        Span magic;
        const ArchiveFormat *format;
    } KNOWN[] = {{MAGIC("CDF\1"), &ARCHIVE_NETCDF3},
                 {MAGIC("CDF\2"), &ARCHIVE_NETCDF3},
                 {MAGIC("CDF\5"), &ARCHIVE_NETCDF3},
                 {MAGIC("\x89PNG"), &ARCHIVE_PNG},
                 {MAGIC("II*\0"), &ARCHIVE_TIFF},
                 {MAGIC("II+\0"), &ARCHIVE_TIFF},
                 {MAGIC("MM\0*"), &ARCHIVE_TIFF},
                 {MAGIC("MM\0+"), &ARCHIVE_TIFF},
                 {MAGIC("\0\0\x27\x0a"), &ARCHIVE_SHAPEFILE}};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (begins_with(head, KNOWN[i].magic)) return KNOWN[i].format;
    if (is_hdf5(descriptor, size)) return &ARCHIVE_HDF5;
    if (ascii_grid_begins(head)) return &ARCHIVE_ASCII_GRID;
    if (geojson_begins(head)) return &ARCHIVE_GEOJSON;
    /* GRIB need not start the file, so it would also be found in a zip archive that stores it. */
    return grib_begins(head) && !explain_format(head) ? &ARCHIVE_GRIB : NULL;
}

static bool choose_format(Archive *archive, int descriptor, Diag *diag) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return archive_refuse(archive, diag,
                              "this is a folder or a pipe, not a file; `file` takes " FORMATS
                              ", but not Zarr");
    char bytes[HEAD_BYTES];
    ssize_t count = pread(descriptor, bytes, sizeof bytes, 0);
    if (count <= 0) return archive_refuse(archive, diag, "the file is empty");
    Span head = {bytes, bytes + count};
    const char *what = explain_format(head);
    archive->format = detect_format(head, descriptor, status.st_size);
    if (!archive->format && !what && table_is_named(archive->name))
        archive->format = &ARCHIVE_TABLE;
    return archive->format ||
           archive_refuse(archive, diag, "`file` takes " FORMATS ", and this is %s",
                          what ? what : "none of them");
}

bool archive_open(Archive *out, const char *path, const char *name, Place place,
                  const ArchiveRequest *request, Diag *diag) {
    *out = (Archive){.name = name, .place = place, .request = *request};
    /* Without O_NONBLOCK, a pipe would wait for its writer. */
    out->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (out->descriptor < 0) {
        int error = errno;
        return archive_refuse(out, diag, "cannot read the file: %s", strerror(error));
    }
    if (!choose_format(out, out->descriptor, diag)) {
        close(out->descriptor);
        return false;
    }
    return archive_load(out, path, diag);
}
