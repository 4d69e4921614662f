#include "runtime/format/launched_rank.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/format/hash.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"

enum {
    MOST_ANCESTORS = 16
};

/* A launcher comes before those that may have started it, whose variables its ranks inherit. */
static const struct launcher {
    const char *rank, *ranks; /* the second may be NULL */
    const char *names[4];     /* together they name the job, if the first is set */
} launchers[] = {
    {"PMI_RANK", "PMI_SIZE", {NULL}},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {NULL}},
    {"PMIX_RANK",
     NULL,
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "SLURM_SRUN_COMM_PORT"}},
    {"MV2_COMM_WORLD_RANK", NULL, {"MPIRUN_ID", "SLURM_JOB_ID", "PBS_JOBID"}},
    {"FLUX_TASK_RANK", NULL, {"FLUX_JOB_ID"}},
    {"PALS_RANKID", NULL, {"PALS_APID"}},
    {"ALPS_APP_PE", NULL, {"ALPS_APP_ID"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_SRUN_COMM_PORT"}},
};

static bool is_set(const char *variable)
{
    return variable && getenv(variable);
}

static uint64_t add_to_key(uint64_t key, const char *text)
{
    return site_finish_key(site_hash_text(key + 1, text ?: ""));
}

static long number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : -1;
}

bool format_place_in_job(int *rank, int *ranks)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        if (is_set(launchers[i].rank) && is_set(launchers[i].ranks)) {
            *rank = (int)number_in(launchers[i].rank);
            *ranks = (int)number_in(launchers[i].ranks);
            return true;
        }
    }
    return false;
}

static bool are_equal(const char *variable, const char *other)
{
    return getenv(variable) && number_in(variable) == number_in(other);
}

struct process_file {
    char text[4096];
    size_t size;
};

static void read_about(long id, const char *name, struct process_file *file)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", id, name);
    file->size = read_small_file(path, file->text, sizeof file->text);
}

static const char *value_of(const struct process_file *command, const char *flag)
{
    const char *at = memmem(command->text, command->size, flag, strlen(flag) + 1);
    return at ? at + strlen(flag) + 1 : NULL;
}

/* MPICH's mpiexec names its job in no variable, but tells each host's proxy where it listens and
   which group of processes to start. Intel's has other words for that. */
static bool ask_hydra(struct launched_rank *place)
{
    struct process_file file;
    long id = getppid();
    for (int level = 0; level < MOST_ANCESTORS && id > 1; level++) {
        read_about(id, "cmdline", &file);
        const char *port = value_of(&file, "--control-port");
        const char *address = port ?: value_of(&file, "--upstream-port");
        if (address) {
            place->job = add_to_key(add_to_key(add_to_key(0, address), value_of(&file, "--pgid")),
                                    value_of(&file, "--upstream-host"));
            place->rank = (int)number_in(getenv("PMI_RANK") ? "PMI_RANK" : "PMI_ID");
            place->has_one_host = are_equal("MPI_LOCALNRANKS", "PMI_SIZE");
            place->serves_names = port != NULL;
            return true;
        }
        read_about(id, "status", &file);
        id = (long)scan_number_after(file.text, "\nPPid:\t");
    }
    return false;
}

struct launched_rank format_launched_rank(void)
{
    struct launched_rank place = {0};
    if ((getenv("PMI_RANK") || getenv("PMI_ID")) && ask_hydra(&place))
        return place;
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers && !place.job; i++) {
        const struct launcher *launcher = launchers + i;
        if (!is_set(launcher->rank) || !is_set(launcher->names[0]))
            continue;
        place.rank = (int)number_in(launcher->rank);
        for (const char *const *name = launcher->names; *name; name++)
            place.job = add_to_key(place.job, getenv(*name));
    }
    if (getenv("OMPI_COMM_WORLD_SIZE")) {
        place.has_one_host = are_equal("OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE");
        place.serves_names = true;
    } else if (getenv("SLURM_STEP_ID")) {
        place.has_one_host = number_in("SLURM_STEP_NUM_NODES") == 1;
    }
    return place;
}
