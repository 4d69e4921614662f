/* Line maps and edits. */
#include <stdlib.h>
#include <string.h>

#include "instrumentor/edits.h"
#include "instrumentor/line_map.h"
#include "test/support/short_lived.h"
#include "test/support/testing.h"

static struct source_line line_holding(const char *text, const char *part)
{
    struct line_map map = line_map_read(text, strlen(text));
    return *line_map_find(&map, (size_t)(strstr(text, part) - text));
}

START_TEST(markers_give_files_lines_and_system_headers)
{
    const char *text = "# 1 \"a \\\"b\\303.c\"\n# 1 \"/x/s.h\" 1 3 4\nsystem\n# 2 \"a.c\" 2\n"
                       "# 2 \"a.c\" 3 4\nmacro\n#line 7\nR\"x(\n# 50 \"no.c\"\n)x\"\nlast\n";
    ck_assert_str_eq(line_holding(text, "# 1 \"/x").file, "a \"b\303.c");
    ck_assert(line_holding(text, "system").is_system);
    ck_assert(!line_holding(text, "macro").is_system);
    ck_assert_str_eq(line_holding(text, "last").file, "a.c");
    ck_assert_uint_eq(line_holding(text, "last").number, 10);
}
END_TEST

START_TEST(users_headers_in_cmakes_precompiled_header_stay_the_users)
{
    const char *text = "# 1 \"a.c\"\n# 1 \"/b/cmake_pch.h\" 1\n# 4 \"/b/cmake_pch.h\" 3\n"
                       "# 1 \"/usr/include/stdio.h\" 1 3\nsystem\n# 5 \"/b/cmake_pch.h\" 2 3\n"
                       "# 1 \"/src/own.h\" 1 3\nmine\n# 6 \"/b/cmake_pch.h\" 2 3\n# 1 \"a.c\" 2\n"
                       "# 1 \"/src/vendor.h\" 1 3\ntheirs\n";
    ck_assert(line_holding(text, "system").is_system);
    ck_assert(!line_holding(text, "mine").is_system);
    ck_assert(line_holding(text, "theirs").is_system);
}
END_TEST

START_TEST(every_offset_of_any_text_has_its_line)
{
    static const char *const pieces[] = {"\n", "# ", "#line ", "3",   " 1", " 2",
                                         "\"", "\\", "R\"(",   ")\"", "a"};
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        char text[256] = "", *end = text;
        for (uint64_t count = next_random(&seed, 40); count; count--)
            end = stpcpy(end, pieces[next_random(&seed, LENGTH(pieces))]);
        struct line_map map = line_map_read(text, (size_t)(end - text));
        for (size_t offset = 0, start = 0; text + offset < end; offset++) {
            if (line_map_find(&map, offset)->offset != start)
                ck_abort_msg("offset %zu of: %s", offset, text);
            start = text[offset] == '\n' ? offset + 1 : start;
        }
    }
}
END_TEST

START_TEST(wraps_nest_in_whatever_order_they_are_made)
{
    edit_list edits = {0};
    edit_wrap(&edits, 2, 4, format_text("<"), format_text(">"));
    edit_wrap(&edits, 0, 2, format_text("("), format_text(")"));
    edit_wrap(&edits, 0, 4, format_text("{"), format_text("}"));
    edit_wrap(&edits, 0, 4, format_text("["), format_text("]"));
    edit_insert(&edits, 2, format_text("|"));
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    edits_apply(&edits, "abcd", 4, out);
    fclose(out);
    ck_assert_str_eq(text, "{[(ab)|<cd>]}");
    free(text);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(markers_give_files_lines_and_system_headers);
    ADD_TEST(users_headers_in_cmakes_precompiled_header_stay_the_users);
    ADD_TEST(every_offset_of_any_text_has_its_line);
    ADD_TEST(wraps_nest_in_whatever_order_they_are_made);
}
