/* The parsers behind Python's names and lines. */
#include <stdlib.h>
#include <string.h>

#include "analysis/python/cython.h"
#include "runtime/python/lines.h"
#include "runtime/python/scopes.h"
#include "test/support/mutation.h"
#include "test/support/testing.h"

static const char source[] = "\xEF\xBB\xBF"
                             "class Solver(Base,  # (\n"
                             "Other):\n"
                             "    text = '''\n"
                             "def misleading(): \\''''\n"
                             "# class Comment:\n"
                             "\n"
                             "    @decorated(lambda: ')')\n"
                             "    async def step(self):\n"
                             "        total = 1 + \\\n"
                             "2\n"
                             "        def inner(): return [i for i in \"#\"]\n"
                             "        class Local:\n"
                             "\t\tdef method(self): pass\n"
                             "    def last(self): pass\n"
                             "definition = lambda: 0\n"
                             "def plain(): pass";

static const struct {
    uint32_t line;
    const char *name, *prefix;
} scopes[] = {{1, "<module>", ""},
              {1, "Solver", ""},
              {7, "step", "Solver."},
              {7, "<lambda>", "Solver."},
              {11, "inner", "Solver.step.<locals>."},
              {11, "<listcomp>", "Solver.step.<locals>.inner.<locals>."},
              {13, "method", "Solver.step.<locals>.Local."},
              {14, "last", "Solver."},
              {14, "renamed", ""},
              {15, "<lambda>", ""},
              {16, "plain", ""},
              {99, "last", ""}};

START_TEST(scopes_are_read_with_any_line_ending)
{
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    char text[2 * sizeof source], *end = text, prefix[64];
    for (const char *at = source; *at; at++)
        end = *at == '\n' ? stpcpy(end, endings[_i]) : mempcpy(end, at, 1);
    *end = '\0';
    for (size_t i = 0; i < LENGTH(scopes); i++) {
        scopes_around(text, scopes[i].line, scopes[i].name, prefix, sizeof prefix);
        ck_assert_str_eq(prefix, scopes[i].prefix);
    }
}
END_TEST

START_TEST(any_source_gives_a_prefix_that_fits)
{
    static const char *const words[] = {"'''", "\"",     "\\",     "(", "\n",
                                        "\r",  " def x", "class ", NULL};
    uint64_t random = 1;
    for (int round = 0; round < 3000; round++) {
        char *text = mutate_text(source, words, &random, &(size_t){0}), prefix[12];
        size_t i = next_random(&random, LENGTH(scopes));
        scopes_around(text, scopes[i].line, scopes[i].name, prefix, sizeof prefix);
        ck_assert_uint_lt(strlen(prefix), sizeof prefix);
        free(text);
    }
}
END_TEST

/* In each, bytes 0 to 3 are on the first line, 4 to 9 are 70 lines down, and the rest 2 above that.
 */
START_TEST(each_form_of_line_table_is_read)
{
    static const uint8_t tables[][16] = {{4, 70, 6, 0xFE},
                                         {4, 0, 4, 70, 2, 0x80, 8, 0xFE},
                                         {0x81, 0x05, 0xF1, 0x4C, 0x02, 0, 1, 2, 0xF8, 0xEB, 0x05}};
    for (int64_t offset = -2; offset < 18; offset += 2)
        ck_assert_int_eq(line_in_table(9 + (unsigned)_i, tables[_i], sizeof *tables, offset),
                         offset < 4    ? 0
                         : offset < 10 ? 70
                                       : 68);
}
END_TEST

START_TEST(any_line_table_is_read_within_its_size)
{
    uint64_t random = 2;
    for (unsigned round = 0; round < 3000; round++) {
        size_t size = 1 + next_random(&random, 24);
        uint8_t *table = malloc(size);
        for (size_t i = 0; i < size; i++)
            table[i] = (uint8_t)next_random(&random, 256);
        int64_t line =
            line_in_table(9 + round % 3, table, size, (int64_t)next_random(&random, 400));
        ck_assert_int_lt(llabs(line), (int64_t)size << 36);
        free(table);
    }
}
END_TEST

START_TEST(cython_symbols_get_their_python_names)
{
    static const char *const names[][2] = {
        {"__pyx_pw_6mpi4py_3MPI_4Comm_73Sendrecv", "mpi4py.MPI.Comm.Sendrecv"},
        {"__pyx_f_6mpi4py_3MPI_PyMPI_bcast_p2p", "mpi4py.MPI.PyMPI_bcast_p2p"},
        {"__pyx_pw_5numpy_6random_10_generator_9Generator_33normal",
         "numpy.random._generator.Generator.normal"},
        {"__pyx_pw_4grid_3get_item", "grid.get_item"},
        {"__pyx_fuse_1_0__pyx_f_4grid_relax", "grid.relax"},
        {"__pyx_f_99999999999999999999999x", "x"}};
    for (size_t i = 0; i < LENGTH(names); i++) {
        char *name = cython_name(names[i][0]);
        ck_assert_str_eq(name, names[i][1]);
        free(name);
    }
    ck_assert_ptr_null(cython_name("__pyx_tp_dealloc_array"));
    ck_assert_ptr_null(cython_name("__pyx_fuse_"));
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(scopes_are_read_with_any_line_ending, 3);
    ADD_TEST(any_source_gives_a_prefix_that_fits);
    ADD_LOOP_TEST(each_form_of_line_table_is_read, 3);
    ADD_TEST(any_line_table_is_read_within_its_size);
    ADD_TEST(cython_symbols_get_their_python_names);
}
