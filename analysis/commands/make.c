/* prof make, and prof gcc and its like.

   Setting CC would discard the compiler and the flags that a makefile chooses. So make runs with a
   directory first in PATH where each compiler's name leads back to `prof NAME`. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/commands/command.h"
#include "analysis/support/index.h"
#include "analysis/support/text.h"
#include "instrumentor/support/files.h"
#include "runtime/format/settings_table.h"

#define STAND_INS "/prof-compilers-"

/* A file that the first compiler to be called removes. */
#define UNUSED_VARIABLE INTERNAL_SETTING_PREFIX "NOTHING_COMPILED"

/* With a target in front and a version behind, as in x86_64-linux-gnu-gcc-12 and mpicc.mpich. */
#define NAMED(names) "?(*-linux-*([a-z])?(-))@(" names ")?(-+([0-9.])|.mpich|.openmpi)"

static const struct language {
    const char *pattern, *variable, *wrapper;
} languages[] = {
    {NAMED("cc|gcc|clang|icc|icx|nvc|mpicc|mpiicc|mpiicx"), "PROF_CC", "bin/prof_cc.sh"},
    {NAMED("c++|g++|CC|clang++|icpc|icpx|nvc++|mpicxx|mpic++|mpiCC|mpiicpc|mpiicpx"), "PROF_CXX",
     "bin/prof_cxx.sh"},
    {NAMED("gfortran|f77|f95|ftn|flang|flang-new|ifort|ifx|nvfortran|mpif77|mpif90|mpifort|"
           "mpiifort|mpiifx"),
     "PROF_FC", "bin/prof_f90.sh"},
};

static const struct language *language_of(const char *compiler)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (!fnmatch(languages[i].pattern, basename(compiler), FNM_EXTMATCH))
            return &languages[i];
    return NULL;
}

static bool is_compiler(const char *word)
{
    return language_of(word);
}

static void set_taken(const char *variable, char *value)
{
    setenv(variable, value, 1);
    free(value);
}

/* So that the wrapper, and any compiler that is itself a wrapper, finds the real ones. */
static void remove_stand_ins_from_path(void)
{
    const char *path = getenv("PATH");
    if (!path || !strstr(path, STAND_INS))
        return;
    char *copy = copy_text(path), *kept = NEW_ARRAY(char, strlen(path) + 1), *end = kept;
    for (char *rest = copy, *directory; (directory = strsep(&rest, ":"));)
        if (!strstr(directory, STAND_INS))
            end = stpcpy(stpcpy(end, directory), ":");
    end[end > kept ? -1 : 0] = '\0';
    set_taken("PATH", kept);
    free(copy);
}

static _Noreturn void compile(char **argv)
{
    const struct language *language = language_of(argv[0]);
    const char *unused = getenv(UNUSED_VARIABLE);
    if (unused)
        unlink(unused);
    remove_stand_ins_from_path();
    bool is_stand_in = strstr(argv[0], STAND_INS);
    set_taken(language->variable, format_text("\"%s\"", is_stand_in ? basename(argv[0]) : argv[0]));
    argv[0] = installed_path(language->wrapper);
    execv(argv[0], argv);
    fail("cannot start %s: %s", argv[0], strerror(errno));
}

static text_list compilers_in_path(void)
{
    text_list names = {0};
    const char *path = getenv("PATH");
    char *copy = copy_text(path ? path : "");
    for (char *rest = copy, *name; (name = strsep(&rest, ":"));) {
        DIR *directory = opendir(*name ? name : ".");
        for (const struct dirent *entry; directory && (entry = readdir(directory));)
            if (is_compiler(entry->d_name))
                APPEND(names, copy_text(entry->d_name));
        if (directory)
            closedir(directory);
    }
    free(copy);
    return names;
}

/* It is kept for later builds, since configure and CMake remember where they found a compiler.
   Another user may have planted a directory of that name, so its owner is checked. */
static char *make_stand_ins(void)
{
    char *parent = format_text("%s" STAND_INS "%u", temporary_directory(), geteuid());
    struct stat status;
    if ((mkdir(parent, 0700) && errno != EEXIST) || lstat(parent, &status))
        fail("cannot make %s: %s; set TMPDIR", parent, strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022)
        fail("%s is not a private directory of yours; remove it, or set TMPDIR", parent);
    char *script = installed_path("libexec/prof/as_compiler.sh");
    text_list names = compilers_in_path();
    uint64_t key = hash_text(1, script);
    FOR_EACH (name, names)
        key += hash_text(1, *name);
    char *directory = format_text("%s/%016llx", parent, (unsigned long long)key);
    mkdir(directory, 0700);
    FOR_EACH (name, names) {
        char *link = format_text("%s/%s", directory, *name);
        if (symlink(script, link) && errno != EEXIST)
            fail("cannot make %s: %s; set TMPDIR", link, strerror(errno));
        free(link);
        free(*name);
    }
    free(names.items);
    free(script);
    free(parent);
    return directory;
}

/* PATH cannot catch CC=/opt/gcc/bin/gcc, so that becomes CC="prof /opt/gcc/bin/gcc". */
static char *redirect_assignment(char *word)
{
    const char *value = strchr(word, '=');
    if (!value || fnmatch("?(MPI)@(CC|CXX|FC|F77|F90)=*", word, FNM_EXTMATCH))
        return word;
    char *compiler = must(strndup(value + 1, strcspn(value + 1, " \t")));
    if (strchr(compiler, '/') && is_compiler(compiler)) {
        char *prof = installed_path("bin/prof");
        word = format_text("%.*s=%s %s", (int)(value - word), word, prof, value + 1);
        free(prof);
    }
    free(compiler);
    return word;
}

static int run_make(char **argv)
{
    int status;
    pid_t child = fork();
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        for (char **word = argv + 1; *word; word++)
            *word = redirect_assignment(*word);
        for (char **entry = environ; *entry; entry++)
            *entry = redirect_assignment(*entry);
        execvp(argv[0], argv);
        fail("cannot run %s: %s", argv[0], strerror(errno));
    }
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail("cannot run %s: %s", argv[0], strerror(errno));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool only_tidies(char **argv)
{
    while (*++argv)
        if (ends_with(*argv, "clean") || !strcmp(*argv, "install") || !strcmp(*argv, "-n"))
            return true;
    return false;
}

static int make_main(const struct command *command, int argc, char **argv)
{
    if (is_compiler(argv[0]))
        compile(argv);
    if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
        parse_options(command, argc, argv, NULL, 0);
    remove_stand_ins_from_path();
    char *stand_ins = make_stand_ins(), *unused = format_text("%s.XXXXXX", stand_ins);
    int marker = mkstemp(unused);
    if (marker >= 0 && !close(marker))
        setenv(UNUSED_VARIABLE, unused, 1);
    const char *path = getenv("PATH");
    set_taken("PATH", format_text("%s:%s", stand_ins, path ? path : "/usr/bin:/bin"));
    /* It cannot see the wrappers' options, and would hand back objects with other probes. */
    setenv("CCACHE_DISABLE", "1", 1);
    int status = run_make(argv);
    if (!unlink(unused) && !status && !only_tidies(argv))
        warn("nothing was compiled with probes. If all is up to date, run 'make clean' first; if "
             "the makefile gives a compiler's full path, run 'make CC=prof_cc.sh'");
    free(stand_ins);
    free(unused);
    return status;
}

static const struct command make_command = {
    "make", "[ARGUMENT...]", "Run make, with probes; 'prof gcc ...' does the same for a compiler",
    make_main, is_compiler};
REGISTER(command, make_command);
