/* test_csv.c: a table reads the same however it was saved, or the message says why not. */
#include "io/csv/csv.h"

#include "io/util/list.h"
#include "tests/support/scratch.h"

static const Place KEY = {"s.ini", 7};

static bool read_flow(const char *text, double values[], size_t count, Diag *diag) {
    scratch_write("a.csv", text);
    Csv *csv = NULL;
    int column = 0;
    bool ok = csv_read(&csv, "a.csv", KEY, diag) &&
              csv_find_column(csv, "flow", KEY, "column", &column, diag);
    if (ok && csv_row_count(csv) > count) fail_msg("too many rows in: %s", text);
    ok = ok && csv_copy_column(csv, column, values, diag);
    csv_free(csv);
    return ok;
}

static void assert_flow(const char *text, double first, double second) {
    double values[2] = {NAN, NAN};
    Diag diag;
    if (!read_flow(text, values, 2, &diag)) fail_msg("%s, in: %s", diag.message, text);
    if (values[0] != first || values[1] != second)
        fail_msg("%g and %g, in: %s", values[0], values[1], text);
}

static void assert_refused(const char *text, const char *part) {
    double values[8];
    Diag diag;
    if (read_flow(text, values, COUNT_OF(values), &diag)) fail_msg("this is taken: %s", text);
    assert_contains(diag.message, part);
}

static void every_csv_dialect_reads_the_same(void **state) {
    const char *texts[] = {
        "hour,flow\n0,-1.5\n2,2000",
        "\xef\xbb\xbf\"hour\";\"flow\"\r\n0;-1,5\r\n\r\n2;2.000\r\n;\r\n",
        "Stack 3, spring survey\n\nHour\t Flow \n0\t\u22121.5\n2\t2E+03\n",
        "Stack 3, spring survey\nhour,flow\n0,\"-1,5\"\n2,2000\n",
        "Survey,,\n,,\n,hour,flow\n,0,-1.5\n,2,\"2,000.0\"\n",
        "Site,North\nLatitude,60.5\nHeight,10\nYear,2020\nhour,flow\n0,-1.5\n2,2000\n",
        "sep=|\nhour|flow\n0|-1,5|\n2|2 000|\n",
        "  hour   flow\n   0    -1.5\n# a gap\n   2\t2.0D3  \n",
        "# made by savetxt\n# hour flow\n0 -1.5\n2 2000\n",
        "hour, flow\nh, g/s\n0, -1.5\n2, 2000\n",
        "hour,\"Flow\n(g/s)\",note\n0,-1.5,\"a \"\"gust\"\";\nbrief\"\n2,2000,5\" pipe\n",
        "flow\n-1,5\n2000\n",
        "when\tflow (g/s)\n2020-03-01 00:00\t-1.5\n2020-03-01 01:00\t2000\n",
        "site\tflow\twind (m/s)\nplot 3\t-1.5\t7\nplot 4\t2000\t8\n",
        "hour\t\tflow\n0\t\t-1.5\n1000000.5\t2000\n",
        "flow,10,50\n-1.5,1,2\n2000,3,4\n",
        "------\n  HGHT  FLOW  SKNT\n  m  g/s  knot \n------\n 1 -1.5 5\n 2 2000 5\n",
        "x,flow\npx,px\n1,-1.5\n2,2000\n",
        "when,flow\n2020-03-01 00:00,-1.5\n2020-03-01 01:00,+2000.\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_flow(texts[i], -1.5, 2000);
}

static void an_ambiguous_decimal_mark_is_resolved_by_the_table_or_refused(void **state) {
    assert_flow("t,flow\n0,1.234\n1,2\n", 1.234, 2);
    assert_flow("t;flow\n0,5;1,234\n1;2\n", 1.234, 2);
    assert_flow("t;flow\n0;1,234\n1;0,5\n", 1.234, 0.5);
    assert_flow("t\tflow\n0\t1,234\n1\t0.5\n", 1234, 0.5);
    assert_refused("t\tflow\n0\t1,234\n1\t2\n", "a.csv:2: '1,234' in column 'flow' is ambiguous");
    assert_refused("t;flow\n0;1.234\n1;2\n", "ambiguous");
    assert_refused("t;flow\n0,5;1.234\n1;2\n", "ambiguous");
    assert_refused("t,flow\n0,1\n1,1,5\n2,1\n", "a.csv:3: this row has 3 cells");
}

static void a_bad_row_is_never_skipped(void **state) {
    assert_refused("t,flow\n0,\n1,2\n2,3\n", "a.csv:2: the cell in column 'flow' is empty");
    assert_refused("t,flow\n0,n/a\n1,2\n2,3\n", "a.csv:2: 'n/a'");
    assert_refused("t,flow\n0,1\nt,flow\n2,3\n", "a.csv:3: 'flow'");
    assert_refused("t,flow\n0,1\n#N/A,#N/A\n2,3\n", "a.csv:3: '#N/A'");
    assert_refused("t,flow,note\n0,1,\"a\nb\"\n1,nan\n2,3\n", "a.csv:4: 'nan'");
    assert_refused("t,flow\n0,1\n1,1e999\n", "too large");
    assert_refused("t flow wind\n0 1 2\n1 3\n2 1 2\n", "a.csv:3: this row has 2 cells");
    assert_refused("0,1\n1,2\n", "add a row of headings");
    assert_refused("\n\n", "holds no table");
}

static void a_footer_is_skipped_but_no_last_row(void **state) {
    assert_flow("name,flow\nmill,1\nkiln,2\nTotal,3\nMean,1.5\n", 1, 2);
    assert_flow("name,flow\nEsso,1\nTotal,2\n", 1, 2);
    assert_flow("id,flow\n7,1\n\nA3,2\n", 1, 2);
    assert_flow("t,flow\n0,1\n1,2\n\nflow: in g/s, at 10 m\nPrinted 2020-03-01\n", 1, 2);
    assert_flow("t,flow\n0,1\n1,2\nTotal,3\nEnd of file\n", 1, 2);
    assert_flow("name,flow\nAda,1\nMax,2\n\nPrinted by us\n", 1, 2);
    assert_refused("flow,t\n0,1\n\nNA,2\n", "a.csv:4: 'NA'");
    assert_refused("flow,t\n0,1\nlow,2\n", "a.csv:3: 'low'");
    assert_refused("flow\n0\nlow\n", "a.csv:3: 'low'");
}

static void a_name_that_starts_with_a_hash_is_no_comment(void **state) {
    const char *texts[] = {"name,flow\n#1,1\n#2,2\n",
                           "# by hand\nname,flow\n#1,1\n#see the map, page 2\nA3,2\n# the end\n",
                           "Survey, spring\n\nname;flow\n#1;1\n#2;2,0\n",
                           "name flow\n#a 1\n#a long note here\n#b 2\n",
                           "name,flow,note\n#1,1\n#trap 2,2,wet\n",
                           "name,flow\nA1,1\n# A2,9\n//A3,9\n#A4\n\"# 5\",2\n",
                           "t,flow\n0,1\n#5,9\n10,2\n",
                           "#t,flow\n0,1\n10,2\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_flow(texts[i], 1, 2);
    assert_refused("name,flow\n#1,n/a\nA2,2\n", "a.csv:2: 'n/a'");
    assert_refused("name,flow\n#1,\nA2,2\n", "a.csv:2: the cell in column 'flow' is empty");
}

static void a_hash_in_an_ignored_numeric_column_is_ambiguous(void **state) {
    Csv *csv = NULL;
    Diag diag;
    scratch_write("a.csv", "trap,x\n1,0.5\n#2,1.5\n");
    assert_ok(csv_read(&csv, "a.csv", KEY, &diag), diag);
    assert_false(csv_ignore_first_column(csv, &diag));
    assert_contains(diag.message, "a.csv:3: this line is ambiguous");
    csv_free(csv);
}

static void columns_are_found_by_the_closest_spelling(void **state) {
    assert_flow("FLOW,flow (g),flow\n0,0,1\n0,0,2\n", 1, 2);
    assert_flow("flow (g),FLOW\n0,1\n0,2\n", 1, 2);
    assert_refused("Flow,FLOW\n0,1\n", "column 1, 'Flow', or column 2, 'FLOW'");
    assert_refused("Title\nhour,flwo\n0,1\n",
                   "s.ini:7: a.csv has no column 'flow' for `column`; "
                   "its headings, on line 2, are 'hour', 'flwo'; did you mean 'flwo'?");
}

static void printed_numbers_come_back_as_strtod_reads_them(void **state) {
    uint64_t seed = 2;
    enum { ROWS = 4000 };
    static double want[ROWS], got[ROWS];
    static char text[ROWS * 40];
    char *end = text + sprintf(text, "t,flow\n");
    for (int row = 0; row < ROWS; row++) {
        double number = test_between(&seed, -1, 1) * pow(10, test_between(&seed, -30, 30));
        char *cell = end + sprintf(end, "%d,", row);
        end = cell + sprintf(cell, "%.*g\n", 1 + test_below(&seed, 18), number);
        want[row] = strtod(cell, NULL);
    }
    Diag diag;
    assert_ok(read_flow(text, got, ROWS, &diag), diag);
    assert_memory_equal(got, want, sizeof want);
}

static void random_text_is_read_or_refused(void **state) {
    const char *pieces[] = {"flow", ",",   ";", "\t",   " ",      "\n", "\n",  "\"", "#",
                            "1",    "234", ".", "sep=", "\u00a0", "'",  "(s)", "-"};
    uint64_t seed = 3;
    for (int trial = 0; trial < 2000; trial++) {
        char text[256] = "", *end = text;
        for (int n = test_below(&seed, 30); n > 0; n--)
            end = stpcpy(end, pieces[test_below(&seed, COUNT_OF(pieces))]);
        double values[32];
        Diag diag;
        if (!read_flow(text, values, COUNT_OF(values), &diag))
            assert_contains(diag.message, "a.csv");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_csv_dialect_reads_the_same),
        scratch_test(an_ambiguous_decimal_mark_is_resolved_by_the_table_or_refused),
        scratch_test(a_bad_row_is_never_skipped),
        scratch_test(a_footer_is_skipped_but_no_last_row),
        scratch_test(a_name_that_starts_with_a_hash_is_no_comment),
        scratch_test(a_hash_in_an_ignored_numeric_column_is_ambiguous),
        scratch_test(columns_are_found_by_the_closest_spelling),
        scratch_test(printed_numbers_come_back_as_strtod_reads_them),
        scratch_test(random_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
