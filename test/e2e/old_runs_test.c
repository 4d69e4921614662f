/* Runs that earlier releases stored open whole. Beside each is the CSV that its release exported.
 */
#include <stdlib.h>
#include <string.h>

#include "test/support/table.h"
#include "test/support/testing.h"

static const char *const runs[] = {"version1/hot", "version1/sampled", "version1/traced",
                                   "version1/ranks"};

static const char *row_key(const struct table *table, size_t row)
{
    return text_of("%s %s %s %s", table_cell(table, row, "pid"), table_cell(table, row, "thread"),
                   table_cell(table, row, "metric"), table_cell(table, row, "name"));
}

START_TEST(every_figure_is_as_its_release_read_it)
{
    RUN("cp -r '" SOURCE_DIR "/test/runs/%s' run", runs[_i]);
    struct table then = table_parse(RUN("cat '" SOURCE_DIR "/test/runs/%s.csv'", runs[_i]));
    struct outcome now_read = shell("prof export --format csv run");
    ck_assert_str_eq(now_read.errors, "");
    struct table now = table_parse(now_read.output);
    ck_assert_uint_eq(now.row_count, then.row_count);
    for (size_t row = 1; row < then.row_count; row++) {
        size_t same = 1;
        while (same < now.row_count && strcmp(row_key(&now, same), row_key(&then, row)) != 0)
            same++;
        ck_assert_msg(same < now.row_count, "%s is gone", row_key(&then, row));
        const char *const columns[] = {"calls", "child_calls", "exclusive", "inclusive"};
        for (size_t i = 0; i < LENGTH(columns); i++)
            ck_assert_double_eq_tol(strtod(table_cell(&now, same, columns[i]), NULL),
                                    strtod(table_cell(&then, row, columns[i]), NULL), 1e-6);
    }
    RUN("pprof --tree run && prof summary run && prof html -o report.html run");
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(every_figure_is_as_its_release_read_it, LENGTH(runs));
}
