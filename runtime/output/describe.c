/* What a profile records about its process. The environment stays out: it may hold secrets. */
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "config.h"
#include "runtime/format/small_file.h"
#include "runtime/record/metadata.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

static void set_of_job(const char *name, const char *value)
{
    profrt_metadata_set(name, value, METADATA_OF_JOB);
}

/* Records the command, quoted so that a shell would run it again. */
static void describe_command(void)
{
    static char words[8192];
    size_t size = read_small_file("/proc/self/cmdline", words, sizeof words);
    struct writer line = {0};
    for (const char *word = words; word < words + size; word += strlen(word) + 1) {
        bool quoted = !*word || strpbrk(word, " \t\n'\"\\$`&|;<>()*?[]{}#~!");
        format_put_bytes(&line, " ", word != words);
        format_put_bytes(&line, "'", quoted);
        for (const char *at = word; *at; at++)
            format_put_bytes(&line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        format_put_bytes(&line, "'", quoted);
    }
    format_put_text(&line, size == sizeof words - 1 ? " ..." : "");
    if (!line.failed)
        set_of_job("command", (const char *)line.bytes);
    format_writer_free(&line);
}

static int add_library(struct dl_phdr_info *library, size_t size, void *list)
{
    (void)size;
    if (strchr(library->dlpi_name, '/')) {
        format_put_bytes(list, library->dlpi_name, strlen(library->dlpi_name));
        format_put_bytes(list, "\n", 1);
    }
    return 0;
}

static void describe_files(void)
{
    static char path[PATH_MAX];
    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0)
        set_of_job("executable", path);
    if (getcwd(path, sizeof path))
        set_of_job("directory", path);
    struct writer list = {0};
    dl_iterate_phdr(add_library, &list);
    format_put_text(&list, "");
    if (!list.failed)
        set_of_job("libraries", (const char *)list.bytes);
    format_writer_free(&list);
}

static void describe_machine(void)
{
    char text[256];
    struct utsname names;
    if (!uname(&names)) {
        profrt_metadata_set("host", names.nodename, METADATA_OF_PROCESS);
        set_of_job("system", profrt_format(text, sizeof text, "%s %s %s", names.sysname,
                                           names.release, names.machine));
    }
    struct sysinfo memory;
    if (!sysinfo(&memory))
        set_of_job("node memory",
                   profrt_format(text, sizeof text, "%lu", memory.totalram * memory.mem_unit));
    cpu_set_t cpus;
    if (!sched_getaffinity(0, sizeof cpus, &cpus))
        set_of_job("usable cpus", profrt_format(text, sizeof text, "%d", CPU_COUNT(&cpus)));
}

void profrt_describe_process(void)
{
    static const char *const variables[] = {"OMP_NUM_THREADS", "SLURM_JOB_ID", "PBS_JOBID",
                                            "LSB_JOBID"};
    describe_command();
    describe_files();
    describe_machine();
    set_of_job("clock", profrt_clock.uses_cycles ? "the cycle counter" : "clock_gettime");
    set_of_job("prof version", PROF_VERSION);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        if (value)
            set_of_job(variables[i], value);
    }
}
