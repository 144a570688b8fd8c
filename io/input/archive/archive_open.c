/* archive_open.c: matches magic numbers, and says how to convert the formats that are not read. */
#include "io/input/archive/archive_open.h"

#include "io/input/archive/archive_formats.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_bytes(int descriptor, off_t offset, const char *bytes) {
    char found[16];
    size_t length = strlen(bytes);
    return pread(descriptor, found, length, offset) == (ssize_t)length &&
           memcmp(found, bytes, length) == 0;
}

static const ArchiveFormat *detect_format(int descriptor, off_t size) {
    if (has_bytes(descriptor, 0, "CDF\1") || has_bytes(descriptor, 0, "CDF\2") ||
        has_bytes(descriptor, 0, "CDF\5"))
        return &ARCHIVE_NETCDF3;
    if (has_bytes(descriptor, 0, "\x89PNG")) return &ARCHIVE_PNG;
    /* HDF5's signature may follow a user block, as in MATLAB's files. */
    for (off_t offset = 0; offset < size; offset = offset ? 2 * offset : 512)
        if (has_bytes(descriptor, offset, "\x89HDF\r\n")) return &ARCHIVE_HDF5;
    return NULL;
}

static bool refuse_format(const Archive *archive, int descriptor, Diag *diag) {
    static const struct {
        const char *bytes, *what;
    } others[] = {{"GRIB", "GRIB; convert it with `cdo -f nc copy` or `grib_to_netcdf`"},
                  {"II*", "a TIFF; convert it with `gdal_translate -of netCDF`"},
                  {"II+", "a TIFF; convert it with `gdal_translate -of netCDF`"},
                  {"MM", "a TIFF; convert it with `gdal_translate -of netCDF`"},
                  {"\xff\xd8\xff", "a JPEG; save it as PNG"},
                  {"\x0e\x03\x13\x01", "HDF4; convert it with `h4toh5`"},
                  {"\x93NUMPY", "a NumPy array; save it with h5py or xarray"},
                  {"PK\3\4", "a zip archive; unpack it"},
                  {"\x1f\x8b", "compressed with gzip; unpack it"},
                  {"<", "a web page, perhaps from a download that failed"},
                  {"version https", "a Git LFS pointer; fetch the data with `git lfs pull`"}};
    archive_refuse(archive, diag, "`file` takes netCDF, HDF5 or PNG, and this is ");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (has_bytes(descriptor, 0, others[i].bytes))
            return diag_append(diag, "%s", others[i].what);
    return diag_append(diag, "none of them");
}

static bool choose_format(Archive *archive, int descriptor, Diag *diag) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return archive_refuse(archive, diag,
                              "this is a folder or a pipe, not a file; `file` takes netCDF, HDF5 "
                              "or PNG, but not Zarr");
    if (status.st_size == 0) return archive_refuse(archive, diag, "the file is empty");
    archive->format = detect_format(descriptor, status.st_size);
    return archive->format || refuse_format(archive, descriptor, diag);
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
