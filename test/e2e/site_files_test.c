/* What a site installs with: configure's prefixes, the module file and bash completion. */
#include <stdlib.h>
#include <unistd.h>

#include "test/support/testing.h"

/* configure writes beside itself, so a copy is run. */
#define CONFIGURE                                                     \
    "cp " SOURCE_DIR "/configure . && ./configure CC='" CONFIGURED_CC \
    "' --without-mpi --without-clang "

static void make_library(const char *prefix, const char *header, const char *name,
                         const char *function)
{
    RUN("mkdir -p $(dirname %s/include/%s) %s/lib64 && echo 'int %s(void);' >%s/include/%s && "
        "echo 'int %s(void) { return 0; }' | " CONFIGURED_CC
        " -shared -fPIC -x c -o %s/lib64/lib%s.so -",
        prefix, header, prefix, function, prefix, header, function, prefix, name);
}

START_TEST(configure_finds_libraries_where_sites_keep_them)
{
    make_library("cuda/extras/CUPTI", "cupti.h", "cupti", "cuptiActivityEnable");
    make_library("shared", "zstd.h", "zstd", "ZSTD_compress");
    RUN("mv shared/lib64 shared/lib && mkdir shared/lib64 cuda/lib64");
    save_file("shared/include/iconv.h",
              "#define iconv_open libiconv_open\nint iconv_open(void);\n");
    const char *found =
        RUN(CONFIGURE "--with-cupti=cuda --with-zstd=shared --with-zlib=/usr && cat config.mk");
    ASSERT_CONTAINS(found, "/cuda/extras/CUPTI/lib64 -lcupti");
    ASSERT_CONTAINS(found, "/shared/lib -lzstd");
    ASSERT_CONTAINS(found, "/shared/lib -liconv");
}
END_TEST

START_TEST(configure_makes_its_directories_absolute)
{
    ASSERT_CONTAINS(RUN("export HOME=/home/u && " CONFIGURE "--prefix=~/prof && cat config.mk"),
                    "PREFIX := /home/u/prof\n");
    ASSERT_CONTAINS(RUN("mkdir here && cd here && ../configure --prefix=inst && cat ../config.mk"),
                    "/here/inst\n");
}
END_TEST

START_TEST(configure_refuses_a_prefix_without_the_library)
{
    struct outcome outcome = shell("mkdir -p empty/lib && " CONFIGURE "--with-zlib=empty");
    ASSERT_CONTAINS(outcome.errors, "no usable zlib.h");
    ck_assert_int_eq(outcome.status, 2);
}
END_TEST

/* Both module systems name their command in the environment. */
static const char *module_command(void)
{
    return getenv("LMOD_CMD") ?: getenv("MODULES_CMD");
}

START_TEST(the_module_adds_to_the_paths_and_hides_nothing)
{
    save_file("try.sh", text_of("module() { eval \"$(%s sh \"$@\")\"; }\n"
                                "module use " BUILD_DIR "/share/modulefiles; module load prof\n"
                                "command -v prof; echo \"${MANPATH-none}\"\n",
                                module_command()));
    ck_assert_str_eq(RUN("env -u MANPATH PATH=/usr/bin:/bin sh try.sh"),
                     BUILD_DIR "/bin/prof\nnone\n");
    ASSERT_CONTAINS(RUN("MANPATH=/site sh try.sh"), BUILD_DIR "/share/man:/site\n");
}
END_TEST

START_TEST(completion_leaves_other_programs_words_alone)
{
    save_file("try.bash", ". " SOURCE_DIR "/doc/site/completion.bash\n"
                          "try() { COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _prof \"$1\"; echo "
                          "\"[${COMPREPLY[*]}]\"; }\n"
                          "try prof run -- ./app --tr; try prof make --h; try prof gcc --h\n"
                          "try prof export --format = js; try prof export --g\n");
    ck_assert_str_eq(RUN("bash try.bash"), "[]\n[]\n[]\n[json]\n[]\n");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(configure_makes_its_directories_absolute);
    ADD_TEST_IF(!access("/usr/include/jansson.h", R_OK) && !access("/usr/include/zlib.h", R_OK),
                configure_finds_libraries_where_sites_keep_them,
                "needs the system's jansson and zlib");
    ADD_TEST(configure_refuses_a_prefix_without_the_library);
    ADD_TEST_IF(module_command(), the_module_adds_to_the_paths_and_hides_nothing,
                "needs Environment Modules or Lmod");
    ADD_TEST_IF(have_command("bash"), completion_leaves_other_programs_words_alone, "needs bash");
}
