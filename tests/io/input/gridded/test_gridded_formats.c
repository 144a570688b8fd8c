/* test_gridded_formats.c: maps from plain HDF5 and PNG, and files that are not maps. */
#include "tests/io/input/gridded/maps.h"

#include <hdf5.h>
#include <png.h>
#include <sys/stat.h>

/* The format is detected from the content, so every file here is called in.nc. */

static void add_dataset(hid_t file, const char *name, hid_t type, int rank, const hsize_t *shape,
                        const double *values) {
    hid_t space = H5Screate_simple(rank, shape, NULL), links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    hid_t dataset = H5Dcreate2(file, name, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Dclose(dataset);
    H5Pclose(links);
    H5Sclose(space);
}

static void plain_hdf5_takes_its_coordinates_from_sibling_arrays(void **state) {
    hid_t file = H5Fcreate("in.nc", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    add_dataset(file, "a/b", H5T_STD_I16BE, 2, (hsize_t[]){2, 2}, VALUES(0, 4, 40, 44));
    add_dataset(file, "a/x", H5T_IEEE_F32LE, 1, (hsize_t[]){2}, VALUES(0, 2));
    add_dataset(file, "a/x_error", H5T_IEEE_F32LE, 1, (hsize_t[]){2}, VALUES(0, 0));
    add_dataset(file, "a/y", H5T_IEEE_F64LE, 1, (hsize_t[]){2}, VALUES(2, 0));
    add_dataset(file, "bare", H5T_STD_U16LE, 3, (hsize_t[]){2, 1, 2}, VALUES(1, 2, 3, 65535));
    H5Lcreate_soft("/nowhere", file, "broken", H5P_DEFAULT, H5P_DEFAULT);
    H5Fclose(file);
    GriddedRequest request = grid_of(2, 2, 0);
    request.variable = "/a/b";
    assert_cells(request, 0, 31, 33, 11, 13);
    request.variable = "b";
    assert_refused(request, "'a/b', 'bare'");
    request = grid_of(2, 1, 2);
    request.variable = "bare";
    assert_cells(request, 0, 1, 2, 3, 65535);
    request.axes = 1;
    assert_refused(request, "`select.dim_0`");
}

/* Two pixels by two. With a palette, its colours are red, green, blue, and a transparent one. */
static void write_png(int colour_type, int depth, int interlace, const char *top,
                      const char *bottom) {
    FILE *file = fopen("in.nc", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, 2, depth, colour_type, interlace, 0, 0);
    png_set_gAMA(png, info, 0.45);
    if (colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (png_color[]){{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {0}}, 4);
        png_set_tRNS(png, info, (png_byte[]){255, 255, 255, 0}, 4, NULL);
    }
    png_set_rows(png, info, (png_bytep[]){(png_bytep)top, (png_bytep)bottom});
    png_write_png(png, info, PNG_TRANSFORM_PACKING, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void an_image_is_upright_at_any_bit_depth(void **state) {
    GriddedRequest request = grid_of(2, 2, 0);
    for (int interlace = 0; interlace < 2; interlace++) {
        for (int depth = 1; depth <= 8; depth *= 2) {
            write_png(PNG_COLOR_TYPE_GRAY, depth, interlace, "\1\0", "\0\0");
            assert_cells(request, 0, 0, 0, 1.0 / ((1 << depth) - 1), 0);
        }
    }
    write_png(PNG_COLOR_TYPE_GRAY, 16, 0, "\1\2\xff\xff", "\0\0\0\1");
    assert_cells(request, 0, 0, 1 / 65535.0, 258 / 65535.0, 1);
    write_png(PNG_COLOR_TYPE_RGB, 8, 0, "333\0\0\0", "\xff\xff\xff\0\0\0");
    assert_cells(request, 0, 1, 0, 0.2, 0);
    request.variable = "v";
    assert_refused(request, "remove `variable`");
}

static void colours_become_luma_and_transparency_is_missing(void **state) {
    write_png(PNG_COLOR_TYPE_PALETTE, 2, 0, "\2\3", "\0\1");
    GriddedRequest request = grid_of(2, 2, 0);
    assert_refused(request, "transparent at x = 1.5, y = 1.5", "`missing`");
    request.missing.at = encode_position;
    assert_cells(request, 0, 0.2126, 0.7152, 0.0722, 151.5);
}

static void truncate_file(void) {
    struct stat status;
    assert_nc(stat("in.nc", &status) || truncate("in.nc", status.st_size * 3 / 4));
}

static void a_truncated_file_is_refused(void **state) {
    for (int is_classic = 0; is_classic < 2; is_classic++) {
        write_map((NcMap){.is_classic = is_classic, .dims = {{"x", 1000}}});
        truncate_file();
        assert_refused(grid_of(1, 0, 0), "in.nc", "cut short");
    }
    write_png(PNG_COLOR_TYPE_GRAY, 8, 0, "ab", "cd");
    truncate_file();
    assert_refused(grid_of(2, 2, 0), "in.nc", "cut short");
}

static void other_file_formats_are_refused_by_name(void **state) {
    const char *contents[][2] = {{"<VRTDataset>", "a VRT"}, {"", "empty"}, {"1,2", "none of them"}};
    GriddedRequest request = grid_of(1, 0, 0);
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        scratch_write("in.nc", contents[i][0]);
        assert_refused(request, "s.ini:3: in.nc", contents[i][1]);
    }
    const char *paths[][2] = {{"inn.nc", "no such file; did you mean 'in.nc'"},
                              {"w*.nc", "no file matches"},
                              {".", "folder"},
                              {"file://in.nc", "URL"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        request.path = paths[i][0];
        assert_refused(request, paths[i][1]);
    }
}

static void a_path_that_looks_like_a_url_is_only_a_path(void **state) {
    write_map((NcMap){.is_classic = true, .dims = {{"x", 1}}, .values = VALUES(5)});
    GriddedRequest request = grid_of(1, 0, 0);
    request.path = "file://in.nc#mode=zarr";
    assert_nc(mkdir("file:", 0700) || rename("in.nc", request.path));
    assert_cells(request, 0, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(plain_hdf5_takes_its_coordinates_from_sibling_arrays),
        scratch_test(an_image_is_upright_at_any_bit_depth),
        scratch_test(colours_become_luma_and_transparency_is_missing),
        scratch_test(a_truncated_file_is_refused),
        scratch_test(other_file_formats_are_refused_by_name),
        scratch_test(a_path_that_looks_like_a_url_is_only_a_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
