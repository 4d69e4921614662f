#include "runtime/format/launched_rank.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/format/hash.h"
#include "runtime/format/pages.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"

enum {
    LONGEST_ENVIRONMENT = 2 << 20
};

/* A launcher comes before those that may have started it, whose variables its ranks inherit, and
   perhaps only on some hosts. So a row counts only if it agrees with those before it. */
static const struct launcher {
    const char *rank, *ranks, *local_ranks;
    const char *names[3]; /* together they name the job, if the first is set */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", {"I_MPI_HYDRA_UUID", "PMI_SPAWNED"}},
    {"PMI_ID", NULL, NULL, {NULL}},
    {"MV2_COMM_WORLD_RANK",
     "MV2_COMM_WORLD_SIZE",
     NULL,
     {"MPIRUN_ID", "SLURM_JOB_ID", "PBS_JOBID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL, {"FLUX_JOB_ID"}},
    {"PALS_RANKID", NULL, NULL, {"PALS_APID"}},
    {"ALPS_APP_PE", NULL, NULL, {"ALPS_APP_ID"}},
    {"PMIX_RANK", NULL, NULL, {"PMIX_NAMESPACE"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     NULL,
     {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"}},
};

static const char *text_in(const char *variable)
{
    return variable ? getenv(variable) : NULL;
}

static int number_in(const char *variable, int otherwise)
{
    const char *value = text_in(variable);
    uint64_t number = value && *value >= '0' && *value <= '9' ? scan_digits(&value, 10) : INT_MAX;
    return number < INT_MAX ? (int)number : otherwise;
}

static uint64_t add_to_key(uint64_t key, const char *text)
{
    return site_finish_key(site_hash_text(key + 1, text ?: ""));
}

static size_t read_about(int id, const char *name, char *text, size_t capacity)
{
    char path[64] = "/proc/", *at = path + strlen(path);
    for (int power = 1000000000; power; power /= 10)
        if (id >= power)
            *at++ = (char)('0' + id / power % 10);
    *at++ = '/';
    memcpy(at, name, strlen(name) + 1);
    return id > 0 ? read_small_file(path, text, capacity) : (size_t)(*text = '\0');
}

uint64_t format_process_field(int id, enum process_field field)
{
    char status[1024];
    read_about(id, "stat", status, sizeof status);
    const char *at = strrchr(status, ')'); /* ends the second field, which may hold anything */
    for (unsigned i = 2; at && i < field; i++)
        at = strchr(at + 1, ' ');
    return at ? scan_digits(&(const char *){at + 1}, 10) : 0;
}

/* What follows the word that begins so, in words that end with zeros. */
static const char *find_word(const char *words, size_t size, const char *start)
{
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        if (scan_has_prefix(word, start))
            return word + strlen(start);
    return NULL;
}

/* MPICH's mpiexec names its job in no variable, but tells each host's proxy where it listens and
   which group of processes to start. */
static uint64_t hydra_job(const char *command, size_t size)
{
    const char *address = find_word(command, size, "--control-port");
    const char *group = find_word(command, size, "--pgid");
    return address && group ? add_to_key(add_to_key(0, address + 1), group + 1) : 0;
}

/* The launcher is the nearest ancestor that does not have this rank itself. */
static void find_launcher(struct launched_rank *place, const char *variable)
{
    char *text = pages_new(LONGEST_ENVIRONMENT), assignment[64];
    snprintf(assignment, sizeof assignment, "%s=", variable);
    int id = getppid();
    for (; text && place->depth < MOST_ANCESTORS; place->depth++) {
        uint64_t job = scan_has_prefix(variable, "PMI_")
                           ? hydra_job(text, read_about(id, "cmdline", text, LONGEST_ENVIRONMENT))
                           : 0;
        if (job) {
            place->job = job;
            place->serves_names = true;
            break;
        }
        const char *rank =
            find_word(text, read_about(id, "environ", text, LONGEST_ENVIRONMENT), assignment);
        if (!rank || strcmp(rank, getenv(variable)) != 0)
            break;
        id = (int)format_process_field(id, FIELD_PARENT);
    }
    pages_free(text, LONGEST_ENVIRONMENT);
    place->launcher = (struct process_name){id, format_process_field(id, FIELD_START)};
}

/* The commands of the shell in `srun --pty bash` inherit its task's variables. Only that task has a
   terminal, so the tasks of an srun that is typed there are not taken for such commands. */
static bool is_typed_under_srun(void)
{
    return getenv("SLURM_PTY_PORT") && !getenv("OMPI_COMM_WORLD_RANK") &&
           !getenv("MPI_LOCALRANKID") && format_process_field(getpid(), FIELD_TERMINAL) &&
           getpgrp() != getsid(0);
}

static void add_launcher(struct launched_rank *place, const struct launcher *launcher)
{
    int ranks = number_in(launcher->ranks, place->ranks);
    if (number_in(launcher->rank, -1) != place->rank || (place->ranks && ranks != place->ranks))
        return;
    place->ranks = ranks > place->rank ? ranks : 0;
    place->has_one_host |= place->ranks && number_in(launcher->local_ranks, 0) == place->ranks;
    if (place->job || !text_in(launcher->names[0]))
        return;
    for (size_t i = 0; i < sizeof launcher->names / sizeof *launcher->names; i++)
        place->job = add_to_key(place->job, text_in(launcher->names[i]));
}

struct launched_rank format_launched_rank(void)
{
    struct launched_rank place = {.rank = -1};
    const struct launcher *first = launchers, *end = first + sizeof launchers / sizeof *first;
    while (first < end && number_in(first->rank, -1) < 0)
        first++;
    /* A batch script has a task's number too, but is no step. */
    if (first == end || (first == end - 1 && !getenv("SLURM_STEP_ID")) || is_typed_under_srun())
        return place;
    place.rank = number_in(first->rank, -1);
    place.serves_names = first == launchers;
    find_launcher(&place, first->rank);
    /* Slurm's own numbers are those of the daemons, where it has only started another launcher. */
    bool is_slurms = first == end - 1 || getenv("PMI_JOBID") ||
                     scan_has_prefix(getenv("PMIX_NAMESPACE") ?: "", "slurm.");
    for (const struct launcher *each = first; each < (is_slurms ? end : end - 1); each++)
        add_launcher(&place, each);
    return place;
}

/* Another user may have planted the directory. */
bool format_node_path(char path[PATH_MAX], const char *name)
{
    struct stat status;
    char digits[16] = "", *first = digits + sizeof digits - 1;
    for (unsigned user = geteuid(); user || !*first; user /= 10)
        *--first = (char)('0' + user % 10);
    char *end = stpcpy(stpcpy(path, "/dev/shm/prof-"), first);
    if (!mkdir(path, 0700))
        chmod(path, 0700);
    bool is_own = !lstat(path, &status) && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    stpcpy(stpcpy(end, "/"), name);
    return is_own;
}
