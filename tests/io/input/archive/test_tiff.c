/* test_tiff.c: GeoTIFFs, pictures and stacks, and that no TIFF makes GDAL open anything else. */
#include "tests/io/input/archive/archives.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <sys/inotify.h>
#include <sys/socket.h>

/* Each page has 2 x 2 pixels of 8 bits. By default their bytes count from 0 through the file. */
typedef struct {
    const char *path; /* default: a.tif */
    int pages, samples;
    bool is_big, is_big_endian, is_rgb, has_alpha, has_palette;
    bool has_one_directory, ends_with_mask, ends_with_overview;
    const char *pixels, *description, *metadata, *nodata;
    const double *matrix; /* x, then y, of the column, the row and 1 */
    int epsg;
    bool is_point;
    bool is_int16;
} Tiff;

enum { ASCII = 2, SHORT = 3, LONG = 4, RATIONAL = 5, DOUBLE = 12, MAX_TAGS = 20 };

static Buffer buffer;

typedef struct {
    size_t word, count;
    struct {
        uint64_t tag, type, count, at, bytes;
    } tags[MAX_TAGS];
} Directory;

/* Tags come in rising order. The values are written at once, and the entry later. */
static void add_tag(Directory *directory, int tag, int type, size_t count, const void *values) {
    size_t at = buffer.size;
    for (size_t i = 0; i < count; i++) {
        if (type == ASCII) put(&buffer, 1, ((const uint8_t *)values)[i]);
        else if (type == DOUBLE) put_double(&buffer, ((const double *)values)[i]);
        else put(&buffer, type == SHORT ? 2 : 4, (uint64_t)((const double *)values)[i]);
        if (type == RATIONAL) put(&buffer, 4, 1);
    }
    directory->tags[directory->count++] =
        (__typeof__(*directory->tags)){tag, type, count, at, buffer.size - at};
}

static void add_text(Directory *directory, int tag, const char *text) {
    if (text) add_tag(directory, tag, ASCII, strlen(text) + 1, text);
}

static void add_geotiff_tags(Directory *directory, const Tiff *tiff) {
    const double *m = tiff->matrix;
    bool is_degrees = tiff->epsg == 4326;
    if (m)
        add_tag(directory, 34264, DOUBLE, 16,
                NUMBERS(m[0], m[1], 0, m[2], m[3], m[4], 0, m[5], [15] = 1));
    if (tiff->epsg)
        add_tag(directory, 34735, SHORT, 16,
                NUMBERS(1, 1, 0, 3, 1024, 0, 1, 1 + is_degrees, 1025, 0, 1, 1 + tiff->is_point,
                        is_degrees ? 2048 : 3072, 0, 1, tiff->epsg));
    add_text(directory, 42112, tiff->metadata);
    add_text(directory, 42113, tiff->nodata);
}

static int page_bytes(const Tiff *tiff) { return 4 * tiff->samples * (1 + tiff->is_int16); }

static Directory describe_page(const Tiff *tiff, int page, size_t pixels_at) {
    Directory directory = {.word = tiff->is_big ? 8 : 4};
    bool is_last = page == tiff->pages - 1;
    add_tag(&directory, 254, LONG, 1,
            NUMBERS(is_last * (4 * tiff->ends_with_mask + tiff->ends_with_overview)));
    add_tag(&directory, 256, LONG, 1, NUMBERS(2));
    add_tag(&directory, 257, LONG, 1, NUMBERS(2));
    add_tag(&directory, 258, SHORT, (size_t)tiff->samples, NUMBERS(8 << tiff->is_int16, 8, 8, 8));
    add_tag(&directory, 262, SHORT, 1, NUMBERS(1 + tiff->is_rgb + 2 * tiff->has_palette));
    if (page == 0) add_text(&directory, 270, tiff->description);
    add_tag(&directory, 273, LONG, 1, NUMBERS((double)pixels_at + page_bytes(tiff) * page));
    add_tag(&directory, 277, SHORT, 1, NUMBERS(tiff->samples));
    add_tag(&directory, 279, LONG, 1, NUMBERS(page_bytes(tiff)));
    add_tag(&directory, 282, RATIONAL, 1, NUMBERS(4));
    add_tag(&directory, 283, RATIONAL, 1, NUMBERS(2));
    if (tiff->has_palette) add_tag(&directory, 320, SHORT, 768, (double[768]){65535});
    if (tiff->has_alpha) add_tag(&directory, 338, SHORT, 1, NUMBERS(2));
    if (tiff->is_int16) add_tag(&directory, 339, SHORT, 1, NUMBERS(2));
    if (page == 0) add_geotiff_tags(&directory, tiff);
    return directory;
}

static void put_directory(const Directory *directory) {
    size_t word = directory->word;
    put(&buffer, word == 8 ? 8 : 2, directory->count);
    for (size_t i = 0; i < directory->count; i++) {
        put(&buffer, 2, directory->tags[i].tag);
        put(&buffer, 2, directory->tags[i].type);
        put(&buffer, word, directory->tags[i].count);
        if (directory->tags[i].bytes > word) put(&buffer, word, directory->tags[i].at);
        else put_bytes(&buffer, buffer.at + directory->tags[i].at, word);
    }
    put(&buffer, word, 0);
}

/* The directories come first and the pixels last, as ImageJ has them. */
static void write_tiff(Tiff tiff) {
    tiff.pages += !tiff.pages;
    tiff.samples += !tiff.samples;
    size_t word = tiff.is_big ? 8 : 4, pixels_at = 0;
    buffer.is_big_endian = tiff.is_big_endian;
    for (int pass = 0; pass < 2; pass++, pixels_at = buffer.size) {
        buffer.size = 0;
        put_bytes(&buffer, tiff.is_big_endian ? "MM" : "II", 2);
        put(&buffer, 2, tiff.is_big ? 43 : 42);
        if (tiff.is_big) put(&buffer, 2, 8), put(&buffer, 2, 0);
        put(&buffer, word, 0);
        for (int page = 0; page < (tiff.has_one_directory ? 1 : tiff.pages); page++) {
            size_t pointer = buffer.size - word;
            Directory directory = describe_page(&tiff, page, pixels_at);
            put_at(&buffer, pointer, word, buffer.size);
            put_directory(&directory);
        }
    }
    for (int i = 0; i < page_bytes(&tiff) * tiff.pages; i++)
        put(&buffer, 1, tiff.pixels ? (uint8_t)tiff.pixels[i] : (uint64_t)i);
    save(&buffer, tiff.path ? tiff.path : "a.tif");
}

#define WRITE(...) write_tiff((Tiff){__VA_ARGS__})
#define UTM .matrix = NUMBERS(10, 0, 500000, 0, -10, 20), .epsg = 32632
#define ITEM(sample, role, text)                                                                   \
    "<Item name=\"" role "\" sample=\"" #sample "\" role=\"" role "\">" text "</Item>"
#define METADATA(items) .metadata = "<GDALMetadata>" items "</GDALMetadata>"

static void coordinates_are_the_centres_of_pixels(void **state) {
    for (int i = 0; i < 4; i++) {
        WRITE(UTM, .is_big = i % 2, .is_big_endian = i / 2, .is_point = i == 3);
        double shift = i == 3 ? 5 : 0;
        Archive archive = open_archive("a.tif", REQUEST(0));
        assert_array(&archive, NULL, 0, 0, 1, 2, 3);
        assert_array(&archive, "x", 0, 500005 - shift, 500015 - shift);
        assert_array(&archive, "y", 0, 15 + shift, 5 + shift);
        assert_attribute(&archive, "crs", "crs_wkt", "32632");
        archive_close(&archive);
    }
    const struct {
        int epsg;
        const char *units;
    } systems[] = {{4326, "degrees_east"}, {2263, "0.3048006096"}};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        WRITE(.matrix = NUMBERS(1, 0, 9, 0, -1, 50), .epsg = systems[i].epsg);
        Archive archive = open_archive("a.tif", REQUEST(0));
        assert_attribute(&archive, "x", "units", systems[i].units);
        archive_close(&archive);
    }
}

static void a_rotated_raster_has_2d_coordinates(void **state) {
    WRITE(.matrix = NUMBERS(2, 1, 10, 1, -2, 50), .epsg = 4326);
    Archive archive = open_archive("a.tif", REQUEST(0));
    assert_attribute(&archive, NULL, "coordinates", "lon lat");
    assert_array(&archive, NULL, 0, 0, 1, 2, 3);
    assert_array(&archive, "lon", 1e-12, 11.5, 13.5, 12.5, 14.5);
    assert_array(&archive, "lat", 1e-12, 49.5, 50.5, 47.5, 48.5);
    archive_close(&archive);
    WRITE(.matrix = NUMBERS(2, 1, 10, 1, -2, 50));
    assert_refused("a.tif", REQUEST(0), "rotated");
}

static void sidecars_place_and_describe_a_picture(void **state) {
    WRITE(0);
    assert_data("a.tif", REQUEST(0), 0, 2, 3, 0, 1);
    scratch_write("a.tfw", "10\r\n0\r\n0\r\n-10\r\n500005\r\n15\r\n");
    scratch_write("a.prj", UTM_32_PRJ);
    scratch_write("a.tif.aux.xml",
                  "<PAMDataset><PAMRasterBand band=\"1\"><NoDataValue>1</NoDataValue>"
                  "<CategoryNames><Category>sea</Category></CategoryNames>"
                  "</PAMRasterBand></PAMDataset>");
    Archive archive = open_archive("a.tif", REQUEST(0));
    assert_array(&archive, NULL, 0, 0, NAN, 2, 3);
    assert_array(&archive, "y", 0, 15, 5);
    assert_attribute(&archive, "crs", "crs_wkt", "Transverse Mercator");
    assert_non_null(archive_attribute(archive.arrays.at, "flag_values"));
    archive_close(&archive);
    scratch_write("a.tfw", "10\n0\n");
    assert_refused("a.tif", REQUEST(0), "world file");
    scratch_write("a.tif.aux.xml", "<PAMDataset><");
    assert_refused("a.tif", REQUEST(0), ".aux.xml");
}

static void bands_are_chosen_and_scaled(void **state) {
    WRITE(UTM, .samples = 2, .nodata = "3",
          METADATA(ITEM(1, "description", "Depth") ITEM(1, "scale", "0.5") ITEM(1, "offset", "10")
                       ITEM(1, "unittype", "cm")));
    Archive archive = open_archive("a.tif", REQUEST(0));
    assert_array(&archive, "band", 0, 1, 2);
    assert_array(&archive, NULL, 0, 0, 2, 4, 6, 10.5, NAN, 12.5, 13.5);
    archive_close(&archive);
    archive = open_archive("a.tif", REQUEST("depth"));
    assert_array(&archive, "depth", 0, 10.5, NAN, 12.5, 13.5);
    assert_attribute(&archive, "depth", "units", "cm");
    archive_close(&archive);
    assert_data("a.tif", REQUEST("band_1"), 0, 0, 2, 4, 6);
    assert_refused("a.tif", REQUEST("height"), "'band_1', 'band_2' or 'Depth'");
}

static void the_lowest_short_is_a_gap_unless_another_mark_is_given(void **state) {
    const char *pixels = "\0\x80\xff\xff\0\0\1\0";
    WRITE(UTM, .is_int16 = true, .pixels = pixels);
    assert_data("a.tif", REQUEST(0), 0, NAN, -1, 0, 1);
    WRITE(UTM, .is_int16 = true, .pixels = pixels, .nodata = "0");
    assert_data("a.tif", REQUEST(0), 0, -32768, -1, NAN, 1);
}

static void colours_are_grey_levels_or_classes(void **state) {
    WRITE(UTM, .samples = 4, .is_rgb = true, .has_alpha = true, .nodata = "0",
          .pixels = "\xff\0\0\xff"
                    "\0\0\xff\1"
                    "333\0"
                    "\0\0\0\xff");
    assert_data("a.tif", REQUEST(0), 0, 0.2126, 0.0722, NAN, NAN);
    assert_data("a.tif", REQUEST("band_1"), 0, 255, NAN, NAN, NAN);
    for (int is_imagej = 0; is_imagej < 2; is_imagej++) {
        WRITE(.has_palette = true, .description = is_imagej ? "ImageJ=1.54\n" : NULL);
        Archive archive = open_archive("a.tif", REQUEST(0));
        assert_int_equal(archive_attribute(archive.arrays.at, "flag_values") == NULL, is_imagej);
        archive_close(&archive);
    }
}

static void masks_make_gaps_and_overviews_are_no_pages(void **state) {
    WRITE(UTM, .pages = 2, .ends_with_mask = true, .pixels = "\1\2\3\4\xff\0\xff\xff");
    assert_data("a.tif", REQUEST(0), 0, 1, NAN, 3, 4);
    WRITE(UTM, .pages = 2, .ends_with_overview = true);
    WRITE("a.tif.msk", .pixels = "\xff\xff\0\xff");
    assert_data("a.tif", REQUEST(0), 0, 0, 1, NAN, 3);
}

static void check_dimensions(const Archive *archive, const char *want) {
    char got[100] = "";
    for (int d = 0; d < archive->arrays.at->rank; d++)
        snprintf(got + strlen(got), 30, "%s%zu ", archive->arrays.at->dimensions[d],
                 archive->arrays.at->shape[d]);
    assert_string_equal(got, want);
}

#define HYPERSTACK                                                                                 \
    "ImageJ=1.54f\nimages=12\nchannels=2\nslices=3\nframes=2\nunit=\\u00B5m\nspacing="             \
    "5\nfinterval=30\n"

static void imagej_stacks_have_their_size(void **state) {
    for (int is_large = 0; is_large < 2; is_large++) {
        WRITE(.pages = 12, .description = HYPERSTACK, .has_one_directory = is_large,
              .is_big_endian = true);
        Archive archive = open_archive("a.tif", REQUEST(0));
        check_dimensions(&archive, "time2 z3 channel2 y2 x2 ");
        double want[48];
        for (int i = 0; i < 48; i++) want[i] = i ^ 2;
        check_array(&archive, NULL, 0, want, 48);
        assert_array(&archive, "x", 0, 0.125, 0.375);
        assert_array(&archive, "y", 0, 0.25, 0.75);
        assert_array(&archive, "z", 0, 2.5, 7.5, 12.5);
        assert_array(&archive, "time", 0, 0, 30);
        assert_array(&archive, "channel", 0, 1, 2);
        assert_attribute(&archive, "z", "units", "um");
        check_hyperslabs(&archive, 1);
        archive_close(&archive);
    }
    WRITE(.pages = 11, .description = HYPERSTACK);
    assert_refused("a.tif", REQUEST(0), "11 pages, but describes 12");
}

#define OME(attributes, data)                                                                      \
    "<OME><Image><Pixels SizeX=\"2\" SizeY=\"2\" " attributes ">" data "</Pixels></Image></OME>"

static void other_stacks_follow_their_description(void **state) {
    const char *const cases[][2] = {
        {NULL, "z6 y2 x2 "},
        {"ImageJ=1.54f\nimages=6\nunit=inch\n", "z6 y2 x2 "},
        {"{\"shape\": [2, 3, 2, 2]}", "dim_02 z3 y2 x2 "},
        {"{\"shape\": [2, 3, 2, 2], \"axes\": \"TCYX\"}", "time2 channel3 y2 x2 "},
        {OME("DimensionOrder=\"XYTZC\" SizeZ=\"2\" SizeT=\"3\" SizeC=\"1\"", "<TiffData/>"),
         "z2 time3 y2 x2 "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        WRITE(.pages = 6, .description = cases[i][0]);
        Archive archive = open_archive("a.tif", REQUEST(0));
        check_dimensions(&archive, cases[i][1]);
        assert_null(archive_find(&archive, "x"));
        archive_close(&archive);
    }
    WRITE(.pages = 2,
          .description = OME("SizeZ='2' PhysicalSizeZ='300' PhysicalSizeZUnit='nm'",
                             "<TiffData IFD='1' FirstZ='0'/><TiffData IFD='0' FirstZ='1'/>"));
    Archive archive = open_archive("a.tif", REQUEST(0));
    assert_array(&archive, NULL, 0, 6, 7, 4, 5, 2, 3, 0, 1);
    assert_array(&archive, "z", 0, 150, 450);
    archive_close(&archive);
}

static void a_file_that_is_cut_short_is_refused(void **state) {
    WRITE(UTM, .pages = 2);
    struct stat status;
    assert_int_equal(stat("a.tif", &status), 0);
    for (off_t size = status.st_size - 1; size >= 4; size -= 23) {
        assert_int_equal(truncate("a.tif", size), 0);
        assert_refused("a.tif", REQUEST(0), "cut short");
    }
}

static void *read_stack(void *is_read) {
    Diag diag;
    for (int i = 0; i < 5; i++) *(bool *)is_read = try_read("a.tif", REQUEST(0), &diag);
    return NULL;
}

static void several_threads_read_at_once(void **state) {
    WRITE(UTM, .pages = 8);
    pthread_t threads[3];
    bool is_read[3] = {0};
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_stack, &is_read[i]), 0);
    for (int i = 0; i < 3; i++) assert_true(pthread_join(threads[i], NULL) == 0 && is_read[i]);
}

static void the_environment_changes_nothing(void **state) {
    WRITE(UTM, .is_point = true);
    setenv("GTIFF_POINT_GEO_IGNORE", "YES", true);
    setenv("GDAL_GEOREF_SOURCES", "NONE", true);
    Archive archive = open_archive("a.tif", REQUEST(0));
    assert_array(&archive, "x", 0, 500000, 500010);
    archive_close(&archive);
    unsetenv("GTIFF_POINT_GEO_IGNORE");
    unsetenv("GDAL_GEOREF_SOURCES");
}

/* Returns a socket that listens on loopback, and writes a path by which GDAL would reach it. */
static int listen_on_loopback(char path[64]) {
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    assert_int_equal(bind(server, (struct sockaddr *)&address, size) || listen(server, 4) ||
                         getsockname(server, (struct sockaddr *)&address, &size),
                     0);
    snprintf(path, 64, "/vsicurl/http://127.0.0.1:%d/a.tif", ntohs(address.sin_port));
    return server;
}

static void write_with(const char *path, const char *before, const char *target,
                       const char *after) {
    char text[400];
    snprintf(text, sizeof text, "%s%s%s", before, target, after);
    scratch_write(path, text);
}

static void point_sidecars_at(const char *target) {
    const char *vrt = "<VRTDataset rasterXSize=\"2\" rasterYSize=\"2\"><VRTRasterBand band=\"1\">"
                      "<SimpleSource><SourceFilename>",
               *end = "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>";
    write_with("a.tif.ovr", vrt, target, end);
    write_with("a.tif.aux.xml",
               "<PAMDataset><Metadata domain=\"OVERVIEWS\"><MDI key=\"OVERVIEW_FILE\">", target,
               "</MDI></Metadata></PAMDataset>");
    assert_data("a.tif", REQUEST(0), 0, 0, 1, 2, 3);
    assert_refused("a.tif.ovr", REQUEST(0), "a VRT");
    write_with("a.tif.msk", vrt, target, end);
    assert_refused("a.tif", REQUEST(0), "no TIFF");
    assert_int_equal(unlink("a.tif.msk"), 0);
    write_with("a.tif.aux.xml", "<PAMDataset><SRS>", target, "</SRS></PAMDataset>");
    assert_data("a.tif", REQUEST(0), 0, 0, 1, 2, 3);
    write_with("a.tif.aux.xml", "<PAMDataset><SRS>+&#105;nit=", target, ":1</SRS></PAMDataset>");
    assert_refused("a.tif", REQUEST(0), "names a file");
}

static void no_sidecar_reaches_a_server_or_another_file(void **state) {
    char url[64], other[PATH_MAX], event[4096];
    WRITE("other.tif");
    WRITE(UTM);
    int server = listen_on_loopback(url), watch = inotify_init1(IN_NONBLOCK);
    assert_true(realpath("other.tif", other) && inotify_add_watch(watch, other, IN_OPEN) >= 0);
    setenv("GDAL_HTTP_TIMEOUT", "1", true); /* so that a failure does not hang */
    point_sidecars_at(url);
    point_sidecars_at(other);
    assert_true(accept(server, NULL, NULL) < 0 && read(watch, event, sizeof event) < 0);
    close(server);
    close(watch);
}

static void a_name_means_nothing_to_gdal(void **state) {
    WRITE("GTIFF_DIR:2:other.tif", UTM);
    assert_data("GTIFF_DIR:2:other.tif", REQUEST(0), 0, 0, 1, 2, 3);
    assert_int_not_equal(access("GTIFF_DIR:2:other.tif.aux.xml", F_OK), 0);
}

int main(void) {
    if (!geo_module_table("waft_geo_tiff", "", &(Diag){0}))
        return test_missing_tool("libwaft-geo.so");
    const struct CMUnitTest tests[] = {
        scratch_test(coordinates_are_the_centres_of_pixels),
        scratch_test(a_rotated_raster_has_2d_coordinates),
        scratch_test(sidecars_place_and_describe_a_picture),
        scratch_test(bands_are_chosen_and_scaled),
        scratch_test(the_lowest_short_is_a_gap_unless_another_mark_is_given),
        scratch_test(colours_are_grey_levels_or_classes),
        scratch_test(masks_make_gaps_and_overviews_are_no_pages),
        scratch_test(imagej_stacks_have_their_size),
        scratch_test(other_stacks_follow_their_description),
        scratch_test(a_file_that_is_cut_short_is_refused),
        scratch_test(several_threads_read_at_once),
        scratch_test(the_environment_changes_nothing),
        scratch_test(no_sidecar_reaches_a_server_or_another_file),
        scratch_test(a_name_means_nothing_to_gdal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
