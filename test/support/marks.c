#include "test/support/marks.h"

#include <stdlib.h>
#include <string.h>

#include "test/support/testing.h"

struct table build_both_ways(const char *compiler, const char *flags, const char *options,
                             const char *program)
{
    const char *source = text_of("'" SOURCE_DIR "/test/programs/%s'", program);
    bool is_cxx = strstr(compiler, "++") || strstr(compiler, "nvcc");
    const char *expected = RUN("%s %s %s -o plain 2>&1 && ./plain", compiler, flags, source);
    ck_assert_str_eq(
        RUN("PROF_%s='%s' prof_%s.sh %s %s %s -o app 2>said && sed '/ is not timed: /d' said",
            is_cxx ? "CXX" : "CC", compiler, is_cxx ? "cxx" : "cc", options, flags, source),
        "");
    ck_assert_str_eq(RUN("./app"), expected);
    return table_export("csv");
}

long calls_named(const struct table *table, const char *name)
{
    long calls = 0;
    for (size_t row = 1; row < table->row_count; row++)
        if (!strcmp(table_cell(table, row, "name"), name))
            calls += atol(table_cell(table, row, "calls"));
    return calls;
}

void check_marks(const char *program, const char *mark,
                 void (*check)(const struct table *table, int line, char *text),
                 const struct table *table)
{
    char *lines = RUN("cat '" SOURCE_DIR "/test/programs/%s'", program);
    int checked = 0;
    for (int number = 1; lines; number++) {
        char *found = strstr(strsep(&lines, "\n"), mark);
        if (found)
            check(table, number, found + strlen(mark));
        checked += !!found;
    }
    ck_assert_int_gt(checked, 0);
}
