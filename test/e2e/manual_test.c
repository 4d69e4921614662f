/* What the README and the manual tell a newcomer to do works, also from an installed tree. */
#include <stdlib.h>
#include <string.h>

#include "runtime/format/settings_table.h"
#include "test/support/testing.h"

static const char *const pages[] = {"README.md", "doc/tutorial.md"};

static const char *const pages_on_swarm[] = {"api", "io", "memory", "selecting", "threads"};

/* They are the lines that begin with "$ ". Returns how many there are. */
static int run_commands_on(const char *page)
{
    RUN("cp " SOURCE_DIR "/doc/examples/* . && mkdir bin");
    save_file("bin/mpiexec", text_of("#!/bin/sh\nexec %s \"$@\"\n",
                                     RUN("printf %%s $(command -v " CONFIGURED_MPIEXEC ")")));
    RUN("chmod +x bin/mpiexec");
    char *commands = RUN("sed -n 's/^\\$ //p' " SOURCE_DIR "/%s", page);
    int count = 0;
    for (char *command; (command = strsep(&commands, "\n")) && *command; count++)
        RUN("PATH=$PWD/bin:$PATH; %s", command);
    return count;
}

START_TEST(the_examples_on_a_page_run)
{
    ck_assert_int_ge(run_commands_on(text_of("doc/%s.md", pages_on_swarm[_i])), 3);
}
END_TEST

START_TEST(the_commands_on_a_page_run)
{
    ck_assert_int_ge(run_commands_on(pages[_i]), 6);
    RUN("test -s report.html");
}
END_TEST

START_TEST(every_link_leads_somewhere)
{
    ck_assert_str_eq(
        RUN("cd " SOURCE_DIR " && for page in *.md doc/*.md doc/*/*.md; do "
            "grep -o '](\\([^)#:]*\\)[)#]' $page | sed 's/^](//; s/.$//' | while read -r link; do "
            "test -e \"$(dirname $page)/$link\" || echo $page: $link; done; done"),
        "");
}
END_TEST

START_TEST(the_reference_has_every_setting_and_command)
{
    const char *reference = RUN("cat " SOURCE_DIR "/doc/reference.md");
#define X(variable, ...) ASSERT_CONTAINS(reference, "`PROF_" #variable "`");
    RUN_SETTINGS(X)
    OTHER_SETTINGS(X)
#undef X
    char *commands = RUN("prof --help | awk '/^  [a-z]/ { print $1 }'");
    for (char *command; (command = strsep(&commands, "\n")) && *command;)
        ASSERT_CONTAINS(reference, text_of("`prof %s", command));
}
END_TEST

#define MAKE \
    "make -s -C " SOURCE_DIR " -o all BUILD=" BUILD_DIR " PREFIX=/opt/prof DESTDIR=$PWD/stage"

START_TEST(an_installed_tree_can_be_moved)
{
    RUN(MAKE " install && mv stage/opt/prof 'moved tree' && cp " SOURCE_DIR
             "/test/cases/c_recursion/main.c .");
    const char *report = RUN("PATH=\"$PWD/moved tree/bin:/usr/bin:/bin\"; prof_cc.sh -O2 main.c && "
                             "./a.out && ldd a.out && pprof");
    ASSERT_CONTAINS(report, "moved tree/lib/libprof.so");
    ASSERT_CONTAINS(report, " hanoi\n");
    ck_assert_str_eq(RUN("grep -rlI " BUILD_DIR " 'moved tree' || true"), "");
    ASSERT_CONTAINS(RUN("cat 'moved tree/share/man/man1/pprof.1'"), "\\-\\-callers");
}
END_TEST

START_TEST(uninstall_removes_only_its_own_files)
{
    RUN("mkdir -p stage/opt/prof/bin && touch stage/opt/prof/bin/other && " MAKE " install && " MAKE
        " uninstall");
    ck_assert_str_eq(RUN("cd stage/opt/prof && find . | sort"), ".\n./bin\n./bin/other\n");
}
END_TEST

START_TEST(bash_completes_commands_options_and_formats)
{
    save_file("try.bash", ". " SOURCE_DIR "/doc/site/completion.bash\n"
                          "try() { COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _prof \"$1\"; echo "
                          "\"${COMPREPLY[*]}\"; }\n"
                          "try prof doc; try pprof --calle; try prof export --format fol\n");
    ck_assert_str_eq(RUN("bash try.bash"), "doctor\n--callers --callees\nfolded\n");
}
END_TEST

void add_tests(void)
{
    add_test(the_commands_on_a_page_run, LENGTH(pages),
             HAVE_CLANG && HAVE_MPI ? NULL : "needs libclang and MPI");
    add_test(the_examples_on_a_page_run, LENGTH(pages_on_swarm),
             HAVE_CLANG && HAVE_MPI && *CONFIGURED_FC ? NULL : "needs libclang, MPI and Fortran");
    ADD_TEST(every_link_leads_somewhere);
    ADD_TEST(the_reference_has_every_setting_and_command);
    ADD_TEST_IF(HAVE_CLANG, an_installed_tree_can_be_moved, "needs libclang");
    ADD_TEST(uninstall_removes_only_its_own_files);
    ADD_TEST_IF(have_command("bash"), bash_completes_commands_options_and_formats, "needs bash");
}
