#include "runtime/mpi/part/placement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/storage.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/launch.h"
#include "runtime/probe/site.h"

enum {
    MOST_ANCESTORS = 16,
    PARENT_FIELD = 4, /* of /proc/PID/stat */
    START_FIELD = 22,
};

static long number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

static size_t read_about(long id, const char *name, char *text, size_t capacity)
{
    char path[64];
    return profrt_read_file(profrt_format(path, sizeof path, "/proc/%ld/%s", id, name), text,
                            capacity);
}

static long status_field(long id, int number)
{
    char status[1024];
    read_about(id, "stat", status, sizeof status);
    const char *field = strrchr(status, ')');
    for (int i = 2; field && i < number; i++)
        field = strchr(field + 1, ' ');
    return field ? strtol(field, NULL, 10) : 0;
}

/* MPICH's mpiexec tells nobody, but the ranks on its own host can read its command. They may act on
   that only if there are no others. */
static uint64_t key_under_hydra(void)
{
    static char text[1 << 16];
    if (number_in("MPI_LOCALNRANKS") != profrt_process.ranks)
        return 0;
    long id = getppid();
    for (int level = 0; level < MOST_ANCESTORS && id > 1; level++) {
        read_about(id, "comm", text, sizeof text);
        id = status_field(id, PARENT_FIELD);
        if (strcmp(text, "hydra_pmi_proxy\n") != 0)
            continue;
        size_t size = read_about(id, "cmdline", text, sizeof text);
        bool has_several = memmem(text, size, "\0:", sizeof "\0:") ||
                           memmem(text, size, "-configfile", sizeof "-configfile");
        return has_several ? (uint64_t)status_field(id, START_FIELD) << 24 ^ (uint64_t)id : 0;
    }
    return 0;
}

static uint64_t key_under_open_mpi(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"};
    uint64_t key = 1;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        key = site_hash_text(key, getenv(names[i]) ?: "");
    return key | 1;
}

uint64_t profrt_mpi_key_of_several_programs(void)
{
    return number_in("OMPI_NUM_APP_CTX") > 1 ? key_under_open_mpi() : key_under_hydra();
}

/* Of the ranks that try at once, one makes the file, and all read the same text. It is no symbolic
   link, because one that leads nowhere would trouble those who copy the runs. */
static bool agree(const char *path, const char *proposal, char agreed[NAME_MAX + 1])
{
    char temporary[PATH_MAX];
    profrt_format(temporary, sizeof temporary, "%s.%016lx", path, profrt_process.identity);
    int file = profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return false;
    bool is_written = profrt_write_all(file, proposal, strlen(proposal));
    profrt_close(file);
    bool exists = is_written && (!link(temporary, path) || errno == EEXIST);
    unlink(temporary);
    return exists && profrt_read_file(path, agreed, NAME_MAX + 1);
}

void profrt_mpi_claim_run(uint64_t key)
{
    if (!*profrt_settings.run || !getenv(LAUNCHED_WORDS_VARIABLE))
        return;
    const char *first = profrt_run_directory();
    char path[PATH_MAX], own[17], owner[NAME_MAX + 1];
    profrt_format(own, sizeof own, "%016lx", key);
    for (unsigned job = 2; profrt_make_run_directory(); job++) {
        profrt_format(path, sizeof path, "%s/" JOB_CLAIM_FILE, profrt_run_directory());
        if (!agree(path, own, owner) || !strcmp(owner, own))
            return;
        profrt_storage_join(profrt_format(path, sizeof path, LATER_JOB_RUN, first, job));
    }
}

void profrt_mpi_meet_in_run(uint64_t key)
{
    const char *run = profrt_run_directory(), *slash = strrchr(run, '/');
    char path[PATH_MAX], name[NAME_MAX + 1];
    if (!*profrt_settings.run && slash) {
        int length = (int)(slash - run);
        mkdir(profrt_format(path, sizeof path, "%.*s/.jobs", length, run), 0777);
        if (agree(profrt_format(path, sizeof path, "%.*s/.jobs/%016lx", length, run, key),
                  slash + 1, name))
            profrt_storage_join(profrt_format(path, sizeof path, "%.*s/%s", length, run, name));
    }
    profrt_mpi_claim_run(key);
}
