#include "test/support/cases.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "test/support/table.h"
#include "test/support/testing.h"

static glob_t find_cases(const char *pattern)
{
    glob_t found = {0};
    glob(text_of(SOURCE_DIR "/test/cases/%s", pattern), 0, NULL, &found);
    return found;
}

size_t count_cases(const char *pattern)
{
    glob_t found = find_cases(pattern);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* A name as `calls` has it: no parameters, template arguments, or Fortran module. */
static char *bare_name(const char *name, const char *file)
{
    char *bare = text_of("%s", name), *out = bare;
    for (int depth = 0; *name && (depth || *name != '('); name++) {
        if (!depth && !strncmp(name, "operator", 8) && name[8] && name[8] != ' ') {
            size_t length = 9 + strcspn(name + 9, "(");
            out = mempcpy(out, name, length);
            break;
        }
        depth += *name == '<';
        if (!depth)
            *out++ = *name;
        depth -= *name == '>';
    }
    *out = '\0';
    const char *suffix = strrchr(file, '.'), *last_colon = strrchr(bare, ':');
    bool is_fortran = suffix && (strchr("fF", suffix[1]) || !strcmp(suffix, ".inc"));
    return is_fortran && last_colon ? text_of("%s", last_colon + 1) : bare;
}

static void check_counts(const char *folder, bool all_probed)
{
    struct table table = table_export("csv");
    ck_assert_uint_gt(table.row_count, 2);
    for (size_t row = 1; row < table.row_count; row++) {
        double exclusive = strtod(table_cell(&table, row, "exclusive"), NULL);
        ck_assert_msg(exclusive >= 0 &&
                          exclusive <= strtod(table_cell(&table, row, "inclusive"), NULL) + 1e-8,
                      "%s: %s has more exclusive than inclusive time", folder,
                      table_cell(&table, row, "name"));
    }
    char *lines = RUN("cat '%s/calls'", folder);
    for (char *line; (line = strsep(&lines, "\n")) && *line;) {
        const char *name = strsep(&line, "\t");
        long found = 0;
        for (size_t row = 1; row < table.row_count; row++)
            if (!strcmp(bare_name(table_cell(&table, row, "name"), table_cell(&table, row, "file")),
                        name))
                found += atol(table_cell(&table, row, "calls"));
        bool may_be_missing = !all_probed && strstr(line, "\ttrivial");
        ck_assert_msg(found == atol(line) || (!found && may_be_missing),
                      "%s: %s has %ld calls, not %s", folder, name, found, line);
    }
}

struct trial {
    struct outcome build, run;
};

static struct trial build_and_run(const char *folder, const char *settings, const char *compilers)
{
    const char *launcher =
        access(text_of("%s/mpi", folder), F_OK) ? "" : CONFIGURED_MPIEXEC " -n 2";
    RUN("rm -rf case && cp -r '%s' case", folder);
    struct trial trial = {.build = shell("cd case && %s make -s %s", settings, compilers)};
    expect_success(trial.build, folder, 0);
    trial.run = shell("cd case && PROF_DIR=../prof-runs %s ./app", launcher);
    return trial;
}

void check_case(const char *pattern, size_t index, const char *compilers)
{
    glob_t found = find_cases(pattern);
    const char *folder = found.gl_pathv[index];
    const char *configured =
        access(text_of("%s/mpi", folder), F_OK)
            ? "CC='" CONFIGURED_CC "' CXX='" CONFIGURED_CXX "' FC='" CONFIGURED_FC "'"
            : "CC='" CONFIGURED_MPICC "' CXX='" CONFIGURED_MPICXX "' FC='" CONFIGURED_MPIFC "'";
    struct trial plain = build_and_run(folder, "", text_of("%s %s", configured, compilers));
    for (int all = 0; all < 2; all++) {
        const char *settings = text_of("PROF_OPTIONS=%s %s%s", all ? "--prof-all" : "",
                                       *compilers ? "PROF_" : "", compilers);
        struct trial probed =
            build_and_run(folder, settings, "CC=prof_cc.sh CXX=prof_cxx.sh FC=prof_f90.sh");
        ck_assert_msg(!strcmp(probed.build.errors, plain.build.errors),
                      "%s: the build said: %.2000s", folder, probed.build.errors);
        ck_assert_msg(probed.run.status == plain.run.status &&
                          !strcmp(probed.run.output, plain.run.output) &&
                          !strcmp(probed.run.errors, plain.run.errors),
                      "%s: status %d, and: %.1000s%.1000s", folder, probed.run.status,
                      probed.run.output, probed.run.errors);
        check_counts(folder, all);
    }
    globfree(&found);
}
