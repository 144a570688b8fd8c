/* test_units.c: units as files spell them, against their definitions. */
#include "io/units/units.h"

#include "io/util/list.h"
#include "tests/support/test.h"

#include <stdlib.h>

typedef struct {
    const char *from, *to;
    double scale, offset;
} Case;

static void assert_cases(const Case *cases, size_t count) {
    for (const Case *at = cases; at < cases + count; at++) {
        Conversion got;
        Diag diag;
        assert_ok(units_convert(&got, at->from, at->to, &diag), diag);
        /* A few roundings in double. */
        if (fabs(got.scale / at->scale - 1) > 1e-14 || fabs(got.offset - at->offset) > 1e-12)
            fail_msg("%s to %s is %.17g x + %.17g", at->from, at->to, got.scale, got.offset);
    }
}

/* This must run first, since the database is kept once it is loaded. */
static void lengths_times_and_speeds_need_no_database(void **state) {
    static const Case cases[] = {{"meters", "m", 1, 0},
                                 {"KM", "metre", 1000, 0},
                                 {"gpm", "m", 1, 0},
                                 {"hours", "s", 3600, 0},
                                 {"m s**-1", "m/s", 1, 0},
                                 {"meter second-1", "[m/s]", 1, 0},
                                 {"ms-1", "M/S", 1, 0},
                                 {"m s^{-1}", "meters per second", 1, 0},
                                 {"cm.s-1", "m s\u207b\u00b9", 0.01, 0},
                                 {"km/h", "m/s", 1 / 3.6, 0},
                                 {"kt", "m/s", 1852 / 3600.0, 0},
                                 {"kts", "knots", 1, 0},
                                 {"mph", "m/s", 0.44704, 0},
                                 {"(km/h)^2", "m2 s-2", 1 / 12.96, 0},
                                 {"mm/6h", "mm/day", 4, 0},
                                 {"kg/m2 s", "kg m-2 h-1", 3600, 0},
                                 {"1/ms", "s-1", 1000, 0},
                                 {"Wm-2", "W/m\u00b2", 1, 0},
                                 {"mb", "hPa", 1, 0},
                                 {"deg C", "\u00b0C", 1, 0},
                                 {"degrees_east", "degrees", 1, 0},
                                 {"(0 - 1)", "1", 1, 0},
                                 {"PSU", "psu", 1, 0},
                                 {"dBZ", "dBZ", 1, 0}};
    setenv("UDUNITS2_XML_PATH", "/absent.xml", 1);
    assert_cases(cases, COUNT_OF(cases));
    Diag diag;
    assert_false(units_convert(&(Conversion){0}, "K", "degC", &diag));
    assert_contains(diag.message, "/absent.xml");
    unsetenv("UDUNITS2_XML_PATH");
}

static void other_units_are_converted_by_the_database(void **state) {
    static const Case cases[] = {{"K", "degC", 1, -273.15},
                                 {"C", "Kelvin", 1, 273.15},
                                 {"degrees Celsius", "degrees K", 1, 273.15},
                                 {"Celsius", "F", 1.8, 32},
                                 {"0.1 degC", "K", 0.1, 273.15},
                                 {"degC/day", "K s-1", 1 / 86400.0, 0},
                                 {"\u00b5g/m\u00b3", "kg m-3", 1e-9, 0},
                                 {"%", "1", 0.01, 0},
                                 {"ppb", "mol mol-1", 1e-9, 0},
                                 {"g/kg", "kg kg**-1", 1e-3, 0},
                                 {"mb", "kPa", 0.1, 0},
                                 {"kt/day", "kg/s", 1e6 / 86400, 0},
                                 {"g C m-2", "kg C m-2", 1e-3, 0},
                                 {"mM", "mol m-3", 1, 0},
                                 {"ft", "m", 0.3048, 0},
                                 {"US survey foot", "m", 1200 / 3937.0, 0},
                                 {"degrees", "radians", M_PI / 180, 0}};
    assert_cases(cases, COUNT_OF(cases));
}

static void what_would_be_misread_is_refused(void **state) {
    const char *cases[][3] = {{"s/m", "m/s", "different things"},
                              {"ms-1", "s-1", "different things"},
                              {"mb", "m2", "different things"},
                              {"degrees", "1", "different things"},
                              {"rad/s", "Hz", "different things"},
                              {"kg m-2 s-1", "mm/day", "different things"},
                              {"dBZ", "mm6 m-3", "logarithmic"},
                              {"ppbv", "kg kg-1", "masses"},
                              {"g/kg", "mol/mol", "masses"},
                              {"tons/day", "kg/s", "short tons"},
                              {"ppt", "1", "thousand"},
                              {"furlongs per wek", "m/s", "'wek'"},
                              {"days since 2000-01-01", "s", "no unit"},
                              {"", "m", "''"},
                              {"m999999999999", "m", "no unit"},
                              {"((((((((((m))))))))))", "m", "no unit"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Diag diag;
        if (units_convert(&(Conversion){0}, cases[i][0], cases[i][1], &diag))
            fail_msg("%s becomes %s", cases[i][0], cases[i][1]);
        assert_contains(diag.message, cases[i][2]);
    }
}

static void any_conversion_is_undone_by_its_reverse(void **state) {
    const char *parts[] = {"m", "km", "s", "h", "K",  "degC", "kg", "g", "%", "/",  "/",
                           " ", " ",  "(", ")", "-1", "2",    "^",  ".", "0", "1e3"};
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        char texts[2][32] = {0};
        for (int k = 0; k < 2; k++)
            for (int n = test_below(&seed, 6); n >= 0; n--)
                strncat(texts[k], parts[test_below(&seed, COUNT_OF(parts))],
                        sizeof texts[k] - strlen(texts[k]) - 1);
        Conversion there, back;
        Diag diag;
        if (!units_convert(&there, texts[0], texts[1], &diag)) continue;
        assert_ok(units_convert(&back, texts[1], texts[0], &diag), diag);
        assert_near(there.scale * back.scale, 1, 1e-12);
        assert_near(there.offset * back.scale + back.offset, 0,
                    1e-12 * (273.15 + fabs(back.offset)));
    }
}

static void amounts_per_area_are_recognised(void **state) {
    const char *yes[] = {"g m-2 s-1", "W/m2", "kg/ha/yr", "people/km\u00b2", "m3 m**-2"};
    const char *no[] = {"", "kg m-3", "m2 s-2", "m/s", "kg/s"};
    for (size_t i = 0; i < COUNT_OF(yes); i++) {
        assert_true(units_are_per_area(yes[i]));
        assert_false(units_are_per_area(no[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_times_and_speeds_need_no_database),
        cmocka_unit_test(other_units_are_converted_by_the_database),
        cmocka_unit_test(what_would_be_misread_is_refused),
        cmocka_unit_test(any_conversion_is_undone_by_its_reverse),
        cmocka_unit_test(amounts_per_area_are_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
