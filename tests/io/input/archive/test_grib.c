/* test_grib.c: GRIB of both editions, written here by the WMO's Manual on Codes. */
#include "tests/io/input/archive/archives.h"

#include <png.h>

enum {
    REGULAR = 0,
    ROTATED = 1,
    LAMBERT = 30,
    GAUSSIAN = 40,
    MIDNIGHT = 1577836800 /* 2020-01-01 */
};

/* 3 x 2 points, which by default hold `first`, `first` + 1 ..., and run from 350 to 10 degrees east
   and from 50 to 40 north. */
typedef struct {
    int edition;          /* default: 2 */
    int category, number; /* default: the temperature */
    int level_type, level, hour, lead, member;
    int grid, scan;
    bool has_grid_vectors, is_sum;
    int first, decimals;
    int bitmap; /* its octet; 0: there is none */
    int packing;
    const char *data; /* in place of the six octets */
    size_t data_size;
} Field;

static Buffer buffer = {.is_big_endian = true};
static size_t section;

/* Sets octets of the current section, which are numbered from 1. */
static void set(size_t octet, size_t count, double number) {
    uint64_t sign = number < 0 ? (uint64_t)1 << (8 * count - 1) : 0;
    put_at(&buffer, section + octet - 1, count, (uint64_t)llround(fabs(number)) | sign);
}

static void begin_section(int edition, int number, size_t size) {
    section = buffer.size;
    memset(buffer.at + section, 0, size);
    buffer.size += size;
    set(1, edition == 1 ? 3 : 4, (double)size);
    if (edition == 2) set(5, 1, number);
}

static int count_values(const Field *field) {
    return field->bitmap ? __builtin_popcount(field->bitmap) : 6;
}

static void set_corners(const Field *field, size_t first, size_t size, double unit) {
    bool is_gaussian = field->grid == GAUSSIAN, is_northward = field->scan & 0x40,
         is_westward = field->scan & 0x80;
    double north = is_gaussian ? 59.444 : 50, south = is_gaussian ? 19.876 : 40;
    set(first, size, (is_northward ? south : north) * unit);
    set(first + size, size, (is_westward ? 10 : 350) * unit);
    set(first + 2 * size, 1, 8 * field->has_grid_vectors);
    set(first + 2 * size + 1, size, (is_northward ? north : south) * unit);
    set(first + 3 * size + 1, size, (is_westward ? 350 : 10) * unit);
}

static void put_edition1(const Field *field) {
    begin_section(1, 1, 52);
    const double product[] = {128,
                              98,
                              0,
                              255,
                              field->bitmap ? 0xc0 : 0x80,
                              field->number,
                              field->level_type,
                              0,
                              0,
                              20,
                              1,
                              1,
                              field->hour,
                              0,
                              1,
                              field->lead,
                              [21] = 21,
                              [37] = 1,
                              [46] = field->member};
    for (size_t i = 0; i < COUNT_OF(product); i++) set(4 + i, 1, product[i]);
    set(11, 2, field->level);
    set(27, 2, field->decimals);
    begin_section(1, 2, 32);
    set(7, 4, 0x30002);
    set_corners(field, 11, 3, 1e3);
    set(28, 1, field->scan);
    if (field->bitmap) begin_section(1, 3, 8), set(7, 1, field->bitmap);
    begin_section(1, 4, 18);
    set(7, 4, 0x42640000); /* 100, as an IBM float */
    set(11, 1, 8);
    for (int i = 0; i < 6; i++) set(12 + (size_t)i, 1, field->first + i);
}

static void put_grid2(const Field *field) {
    begin_section(2, 3, 84);
    set(7, 4, 6);
    set(13, 2, field->grid);
    set(15, 1, 6); /* a sphere of 6,371,229 m */
    set(31, 4, 3);
    set(35, 4, 2);
    if (field->grid == LAMBERT) {
        const double angles[][2] = {{39, 45}, {43, 260}, {48, 45}, {52, 260}, {66, 45}, {70, 45}};
        for (size_t i = 0; i < COUNT_OF(angles); i++)
            set((size_t)angles[i][0], 4, angles[i][1] * 1e6);
        set(47, 1, 8 * field->has_grid_vectors);
        set(56, 4, 3e6);
        set(60, 4, 2e6);
        set(65, 1, field->scan);
        return;
    }
    set_corners(field, 47, 4, 1e6);
    set(68, 4, 2);
    set(72, 1, field->scan);
    set(73, 4, -40e6);
    set(77, 4, 10e6);
}

static void put_product2(const Field *field) {
    begin_section(2, 4, 58);
    set(8, 2, field->is_sum ? 8 : 1);
    set(10, 1, field->category);
    set(11, 1, field->number);
    set(18, 1, 1);
    set(19, 4, field->is_sum ? 0 : field->lead);
    set(23, 1, field->level_type);
    set(25, 4, field->level);
    set(29, 1, 255);
    set(36, 1, field->member);
    if (!field->is_sum) return;
    set(35, 4, 0x07e40101);
    set(39, 1, field->hour + field->lead);
    set(47, 1, 1);
}

static void put_edition2(const Field *field) {
    begin_section(2, 1, 21);
    set(6, 2, 7);
    set(13, 4, 0x07e40101);
    set(17, 1, field->hour);
    put_grid2(field);
    put_product2(field);
    begin_section(2, 5, field->packing == 2 ? 47 : field->packing == 42 ? 25 : 21);
    set(6, 4, count_values(field));
    set(10, 2, field->packing);
    set(12, 4, 0x42c80000); /* 100 */
    set(18, 2, field->decimals);
    set(20, 1, 8);
    if (field->packing == 42) set(23, 3, 0x080001); /* blocks of 8 samples, with no preprocessing */
    if (field->packing == 2) {
        /* One group, whose values have 8 bits, and in which 255 is missing. */
        set(22, 2, 0x0101);
        set(32, 4, 1);
        set(36, 1, 8);
        set(38, 4, 6);
        set(43, 4, 6);
    }
    begin_section(2, 6, field->bitmap ? 7 : 6);
    set(6, field->bitmap ? 2 : 1, field->bitmap ? field->bitmap : 255);
    begin_section(2, 7, 5 + (field->data ? field->data_size : 6));
    if (field->data) memcpy(buffer.at + section + 5, field->data, field->data_size);
    for (int i = 0; !field->data && i < 6; i++) set(6 + (size_t)i, 1, field->first + i);
}

static void add_field(Field field) {
    size_t start = buffer.size;
    bool is_first = field.edition == 1;
    field.level_type += !field.level_type;
    put_bytes(&buffer, "GRIB", 4);
    put(&buffer, 4, is_first ? 1 : 2);
    if (is_first) put_edition1(&field);
    else put(&buffer, 8, 0), put_edition2(&field);
    put_bytes(&buffer, "7777", 4);
    put_at(&buffer, start + (is_first ? 4 : 8), is_first ? 3 : 8, buffer.size - start);
}

#define ADD(...) add_field((Field){__VA_ARGS__})
#define WRITE(...) (ADD(__VA_ARGS__), save(&buffer, "a.grib"))
#define SIX(first) first, (first) + 1, (first) + 2, (first) + 3, (first) + 4, (first) + 5
#define DATA(text) .data = (text), .data_size = sizeof(text) - 1

static void messages_are_gathered_by_time_and_level(void **state) {
    for (int edition = 1; edition <= 2; edition++) {
        put_bytes(&buffer, "TTAA00 KWBC 010000\r\r\n", 21);
        for (int i = 3; i >= 0; i--) {
            ADD(edition, .number = edition == 1 ? 130 : 0, .level_type = 100, .lead = 6 * (i / 2),
                .first = 10 * i, .level = (i % 2 ? 850 : 500) * (edition == 1 ? 1 : 100));
            put(&buffer, 3, 0);
        }
        save(&buffer, "a.grib");
        Archive archive = open_archive("a.grib", REQUEST(0));
        assert_array(&archive, edition == 1 ? "T" : "TMP", 0, SIX(100), SIX(110), SIX(120),
                     SIX(130));
        assert_attribute(&archive, NULL, "units", "K");
        assert_array(&archive, "time", 0, MIDNIGHT, MIDNIGHT + 6 * 3600);
        assert_array(&archive, "level", 0, 500, 850);
        assert_attribute(&archive, "level", "units", "hPa");
        assert_array(&archive, "x", 0, 350, 360, 370);
        assert_array(&archive, "y", 0, 50, 40);
        check_hyperslabs(&archive, 1);
        archive_close(&archive);
    }
}

static void variables_are_named_and_listed(void **state) {
    ADD(.level_type = 103, .level = 2, .first = 10);
    ADD(.first = 20);
    ADD(.category = 1, .number = 8, .is_sum = true, .lead = 3);
    WRITE(1, .number = 165, .first = 30);
    assert_refused("a.grib", REQUEST(0), "'10U' (10 metre u wind component)");
    assert_refused("a.grib", REQUEST("TMP"), "'TMP_surface' (Temperature), 'TMP_height'");
    assert_data("a.grib", REQUEST("tmp_height"), 0, SIX(110));
    assert_data("a.grib", REQUEST("10u"), 0, SIX(130));
    Archive archive = open_archive("a.grib", REQUEST("APCP_surface"));
    assert_array(&archive, "time", 0, MIDNIGHT + 3 * 3600);
    archive_close(&archive);
}

static void members_differ_and_the_latest_forecast_wins(void **state) {
    for (int edition = 1; edition <= 2; edition++) {
        ADD(edition, .hour = 6, .first = 10);
        ADD(edition, .lead = 6, .first = 20);
        ADD(edition, .hour = 6, .first = 10);
        WRITE(edition, .hour = 6, .member = 1, .first = 30);
        assert_data("a.grib", REQUEST(0), 0, SIX(110), SIX(130));
    }
    ADD(.first = 1);
    WRITE(.first = 2);
    assert_refused("a.grib", REQUEST(0), "several messages that differ");
    ADD(.member = 1);
    WRITE(.lead = 1);
    assert_refused("a.grib", REQUEST(0), "2020-01-01 00:00:00, member 0 has no message");
}

static void points_are_found_in_any_order(void **state) {
    for (int edition = 1; edition <= 2; edition++) {
        WRITE(edition, .scan = 0xe0, .bitmap = 0xdc, .decimals = 1);
        Archive archive = open_archive("a.grib", REQUEST(0));
        assert_array(&archive, NULL, 0, 10, NAN, 10.3, 10.1, 10.2, 10.4);
        assert_array(&archive, "x", 0, 10, 0, -10);
        assert_array(&archive, "y", 0, 40, 50);
        archive_close(&archive);
    }
    WRITE(.scan = 0x10);
    assert_data("a.grib", REQUEST(0), 0, 100, 101, 102, 105, 104, 103);
}

static void compressed_values_are_decoded(void **state) {
    WRITE(.packing = 2, DATA("\5\0\1\xff\3\4\5"));
    assert_data("a.grib", REQUEST(0), 0, 105, 106, NAN, 108, 109, 110);
    /* The option 001 stores each sample as that many zeros and a one. */
    WRITE(.packing = 42, DATA("\x34\x88\x41\xc0"));
    assert_data("a.grib", REQUEST(0), 0, SIX(100));
    WRITE(.packing = 40, DATA("<VRTDataset>"));
    assert_refused("a.grib", REQUEST(0), "not JPEG 2000");
    char picture[200];
    png_alloc_size_t size = sizeof picture;
    png_image image = {.version = PNG_IMAGE_VERSION, 6, 1, PNG_FORMAT_RGB};
    assert_true(png_image_write_to_memory(&image, picture, &size, 0,
                                          (uint8_t[18]){1, 0, 0, 0, 1, 2}, 0, NULL));
    WRITE(.packing = 41, .data = picture, .data_size = size);
    assert_data("a.grib", REQUEST(0), 0, 65636, 358, 100, 100, 100, 100);
    WRITE(.packing = 41, .data = picture, .data_size = size - 24);
    assert_refused("a.grib", REQUEST(0), "damaged");
    WRITE(.packing = 2, DATA(""));
    assert_refused("a.grib", REQUEST(0), "damaged");
    WRITE(.packing = 200);
    assert_refused("a.grib", REQUEST(0), "packing");
}

static void grids_are_placed(void **state) {
    WRITE(.grid = GAUSSIAN);
    Archive archive = open_archive("a.grib", REQUEST(0));
    /* The zeros of the fourth Legendre polynomial. */
    assert_array(&archive, "y", 1e-12, asin(sqrt((3 + 2 * sqrt(1.2)) / 7)) * 180 / M_PI,
                 asin(sqrt((3 - 2 * sqrt(1.2)) / 7)) * 180 / M_PI);
    archive_close(&archive);
    WRITE(.grid = ROTATED);
    archive = open_archive("a.grib", REQUEST(0));
    assert_array(&archive, "x", 0, -10, 0, 10);
    assert_exactly(
        archive_attribute(array_named(&archive, "crs"), "grid_north_pole_latitude")->numbers[0],
        40);
    assert_exactly(
        archive_attribute(array_named(&archive, "crs"), "grid_north_pole_longitude")->numbers[0],
        -170);
    archive_close(&archive);
    for (int is_turned = 0; is_turned < 2; is_turned++) {
        WRITE(.grid = LAMBERT, .scan = 0x40, .category = 2, .number = 2,
              .has_grid_vectors = is_turned);
        archive = open_archive("a.grib", REQUEST("UGRD"));
        assert_array(&archive, "x", 1e-6, 0, 3000, 6000);
        assert_array(&archive, "y", 1e-6, 0, 2000);
        assert_attribute(&archive, "crs", "crs_wkt", "6371229");
        assert_attribute(&archive, NULL, "standard_name", is_turned ? "x_wind" : "eastward_wind");
        archive_close(&archive);
    }
    WRITE(.grid = 101);
    assert_refused("a.grib", REQUEST(0), "unstructured");
}

static void a_file_that_is_cut_short_is_refused(void **state) {
    for (int edition = 1; edition <= 2; edition++) {
        ADD(edition);
        off_t first = (off_t)buffer.size;
        WRITE(edition, .lead = 1);
        for (off_t size = 2 * first - 1; size >= first + 8; size -= 7) {
            assert_int_equal(truncate("a.grib", size), 0);
            assert_refused("a.grib", REQUEST(0), "cut short");
        }
    }
}

static void a_damaged_file_is_read_or_refused(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        ADD(1 + trial % 2, .bitmap = trial % 3 ? 0 : 0xdc,
            .grid = trial % 4 == 1 ? GAUSSIAN : REGULAR);
        buffer.at[test_random(&seed) % buffer.size] = (uint8_t)test_random(&seed);
        save(&buffer, "a.grib");
        Diag diag;
        if (!try_read("a.grib", REQUEST(0), &diag)) assert_int_equal(diag.kind, DIAG_BAD_INPUT);
    }
}

int main(void) {
    if (!geo_module_table("waft_geo_grib", "", &(Diag){0}))
        return test_missing_tool("libwaft-geo.so");
    const struct CMUnitTest tests[] = {
        scratch_test(messages_are_gathered_by_time_and_level),
        scratch_test(variables_are_named_and_listed),
        scratch_test(members_differ_and_the_latest_forecast_wins),
        scratch_test(points_are_found_in_any_order),
        scratch_test(compressed_values_are_decoded),
        scratch_test(grids_are_placed),
        scratch_test(a_file_that_is_cut_short_is_refused),
        scratch_test(a_damaged_file_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
