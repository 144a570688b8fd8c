/* gdal_grib.c: the names of GRIB's parameters, and its compressed packings. */
#include "io/geo/module/gdal_session.h"

#include <libaec.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_FILE "/vsimem/waft/message"

static GDALDatasetH open_bytes(Bytes bytes, const char *driver) {
    VSILFILE *file = VSIFileFromMemBuffer(MEMORY_FILE, (GByte *)bytes.at, bytes.size, false);
    if (file) VSIFCloseL(file);
    return gdal_session_open(MEMORY_FILE, driver);
}

static void close_bytes(GDALDatasetH dataset) {
    if (dataset) GDALClose(dataset);
    VSIUnlink(MEMORY_FILE);
}

/* GDAL gives "TMP", "Temperature [K]" and "[K]". */
static void copy_item(char *out, size_t size, GDALRasterBandH band, const char *key) {
    const char *text = GDALGetMetadataItem(band, key, NULL);
    if (!text) text = "";
    text += *text == '[';
    size_t length = strcspn(text, "[]");
    while (length > 0 && text[length - 1] == ' ') length--;
    snprintf(out, size, "%.*s", (int)length, text);
}

static bool look_up(GribParameter *out, Bytes message, Diag *diag) {
    GdalSession session;
    gdal_session_begin(&session);
    GDALDatasetH dataset = open_bytes(message, "GRIB");
    GDALRasterBandH band = dataset ? GDALGetRasterBand(dataset, 1) : NULL;
    if (band) {
        copy_item(out->name, sizeof out->name, band, "GRIB_ELEMENT");
        copy_item(out->description, sizeof out->description, band, "GRIB_COMMENT");
        copy_item(out->units, sizeof out->units, band, "GRIB_UNIT");
    }
    close_bytes(dataset);
    gdal_session_end(&session);
    return band || gdal_session_refuse(&session, diag);
}

/* A PNG keeps numbers of 24 or 32 bits as the bytes of a colour. */
static bool read_bands(double *values, double *scratch, size_t count, GDALDatasetH dataset) {
    int width = GDALGetRasterXSize(dataset), height = GDALGetRasterYSize(dataset);
    bool ok = (size_t)width * (size_t)height == count && GDALGetRasterCount(dataset) > 0;
    for (int band = 1; ok && band <= GDALGetRasterCount(dataset); band++) {
        ok =
            GDALRasterIO(GDALGetRasterBand(dataset, band), GF_Read, 0, 0, width, height,
                         band == 1 ? values : scratch, width, height, GDT_Float64, 0, 0) == CE_None;
        for (size_t i = 0; band > 1 && i < count; i++) values[i] = 256 * values[i] + scratch[i];
    }
    return ok;
}

static bool decode(double *values, size_t count, Bytes bytes, const char *driver, Diag *diag) {
    double *scratch = calloc(count, sizeof *scratch);
    if (!scratch) return diag_no_memory(diag);
    GdalSession session;
    gdal_session_begin(&session);
    GDALDatasetH dataset = open_bytes(bytes, driver);
    bool ok = dataset && read_bands(values, scratch, count, dataset);
    close_bytes(dataset);
    gdal_session_end(&session);
    free(scratch);
    return ok || gdal_session_refuse(&session, diag);
}

static bool decode_message(double *values, size_t count, Bytes message, Diag *diag) {
    return decode(values, count, message, "GRIB", diag);
}

static bool decode_jpeg2000(double *values, size_t count, Bytes codestream, Diag *diag) {
    /* A bare codestream has none of the boxes in which a JP2 file may link to other files. */
    if (codestream.size < 4 || memcmp(codestream.at, "\xff\x4f\xff\x51", 4) != 0)
        return diag_refuse(diag, NOWHERE, "the file is damaged: its data are not JPEG 2000");
    return decode(values, count, codestream, "JP2OpenJPEG", diag);
}

/* The GRIB driver would give zeros for a damaged PNG, and no error. */
static bool decode_png(double *values, size_t count, Bytes picture, Diag *diag) {
    return decode(values, count, picture, "PNG", diag);
}

/* ECMWF and DWD pack their open data so, and GDAL 3.6 does not read it. */
static bool decode_ccsds(double *values, size_t count, Bytes data, CcsdsOptions options,
                         Diag *diag) {
    size_t width = options.bits > 16 ? 4 : (options.bits + 7) / 8;
    uint8_t *samples = malloc(count * width);
    if (!samples) return diag_no_memory(diag);
    struct aec_stream stream = {.next_in = data.at,
                                .avail_in = data.size,
                                .next_out = samples,
                                .avail_out = count * width,
                                .bits_per_sample = options.bits,
                                .block_size = options.block_size,
                                .rsi = options.reference_interval,
                                .flags = (options.flags & ~AEC_DATA_3BYTE) | AEC_DATA_MSB};
    bool ok = options.block_size >= 2 && options.block_size % 2 == 0 &&
              options.reference_interval > 0 && aec_buffer_decode(&stream) == AEC_OK &&
              stream.avail_out == 0;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t sample = 0;
        for (size_t k = 0; k < width; k++) sample = sample << 8 | samples[i * width + k];
        values[i] = sample;
    }
    free(samples);
    return ok || diag_refuse(diag, NOWHERE, "the file is damaged: its CCSDS data do not decode");
}

const GribFunctions waft_geo_grib = {look_up, decode_message, decode_jpeg2000, decode_png,
                                     decode_ccsds};
