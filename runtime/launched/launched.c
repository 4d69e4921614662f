/* `prof run` cannot know what a script or a launcher will start, so it loads the runtime into every
   process, and each decides here whether it is the program and how it should be measured. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "runtime/core/part.h"
#include "runtime/core/process.h"
#include "runtime/format/launch.h"
#include "runtime/output/storage.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/text.h"

enum {
    LEAST_CPU_TIME = 100000000 /* nanoseconds, for a bystander to be worth a record */
};

static enum {
    PROGRAM,
    BYSTANDER, /* a system tool that the command does not name, such as a script's mkdir */
    GO_BETWEEN
} role;

static bool matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0))
        patterns++;
    return *patterns;
}

static bool is_system_tool(const char *path)
{
    static const char *const places[] = {"/bin/*", "/sbin/*", "/usr/bin/*", "/usr/sbin/*", NULL};
    return matches_any(path, places);
}

/* A user's own program may be named time or flux, so the place counts too. */
static bool is_go_between(const char *path)
{
    static const char *const places[] = {"*/bin/*", "*/sbin/*", "*/libexec/*", NULL};
    static const char *const shells[] = {"sh",   "bash", "dash", "zsh",  "ksh", "ksh93",
                                         "mksh", "csh",  "tcsh", "fish", NULL};
    static const char *const launchers[] = {
        "mpiexec", "mpiexec.*", "mpirun", "mpirun.*", "hydra_*proxy", "palsd", "orterun", "orted",
        "prterun", "prte",      "prted",  "srun",     "salloc",       "aprun", "jsrun",   "ssh",
        "rsh",     "prof",      NULL};
    static const char *const prefixes[] = {
        "env",    "time",    "timeout", "nice", "nohup",  "taskset", "numactl", "hwloc-bind",
        "stdbuf", "setarch", "setsid",  "chrt", "ionice", "xargs",   "flux",    NULL};
    const char *name = basename(path);
    return (matches_any(path, places) &&
            (matches_any(name, shells) || matches_any(name, launchers))) ||
           (is_system_tool(path) && matches_any(name, prefixes));
}

static bool is_named_in(const char *words, const char *path)
{
    char word[NAME_MAX + 3];
    return path && strstr(words, profrt_format(word, sizeof word, "/%s/", basename(path)));
}

/* Returning true passes the record off as saved. A fork that only goes on to exec is not news. */
static bool declines_record(enum process_state state, int detail)
{
    (void)detail;
    bool is_brief = profrt_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) < LEAST_CPU_TIME;
    return role == GO_BETWEEN || (is_brief && (role == BYSTANDER || state == STATE_REPLACED));
}

static void stand_aside(void)
{
    struct prof_settings *settings = &profrt_settings;
    settings->sampling = settings->trace = false;
    settings->track_memory = settings->track_leaks = settings->track_io = false;
    settings->select_file = settings->calls = "";
    settings->snapshot = settings->sampling_rate = 0;
}

static void forked(void)
{
    profrt_job_saver = declines_record;
}

static bool start(void)
{
    static char path[PATH_MAX];
    const char *words = secure_getenv(LAUNCHED_WORDS_VARIABLE), *sampling = getenv("PROF_SAMPLING");
    if (!words || profrt_program_has_probes())
        return false;
    if ((!sampling || !*sampling) && !profrt_settings.count)
        profrt_settings.sampling = true;
    if (getenv(ALL_PROCESSES_VARIABLE) || readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return false;
    if (is_go_between(path))
        role = GO_BETWEEN;
    else if (is_system_tool(path) && !is_named_in(words, (const char *)getauxval(AT_EXECFN)))
        role = BYSTANDER;
    if (role == GO_BETWEEN)
        stand_aside();
    profrt_job_saver = declines_record;
    profrt_leaves_no_record = role != PROGRAM;
    return true;
}

static struct prof_part launched = {.start = start, .forked = forked, .changes_settings = true};
PROFRT_BUILT_IN_PART(launched);
