/* One job gives one run, on a private Slurm cluster of two nodes. */
#include <string.h>
#include <unistd.h>

#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define SRUN "srun --mpi=pmi2 "

static void build(int which)
{
    struct test_mpi mpi = test_mpi(which);
    RUN("%s prof_cc.sh --prof-all -pthread -w " MPI_PROGRAMS "/job.c -o app", mpi.choice);
    RUN("%s -pthread -w " MPI_PROGRAMS "/job.c -o plain", mpi.cc);
}

/* Each line of the script is a job of four ranks, which must give a run in that state. */
static void check_jobs(const char *script, const char *state)
{
    save_file("jobs.sh", script);
    struct outcome outcome = shell("timeout 150 sh " MPI_PROGRAMS "/with_slurm.sh sh jobs.sh");
    size_t jobs = 0;
    for (const char *at = script; (at = strchr(at, '\n')); at++)
        jobs++;
    const char *listing = RUN("prof runs --csv");
    struct table runs = table_parse(text_of("%s", listing));
    ck_assert_msg(table_count(&runs, "number=*") == jobs &&
                      table_count(&runs, text_of("ranks=4;processes=4;state=%s", state)) == jobs,
                  "%.1500s%.1500s", listing, outcome.errors);
    for (size_t job = 1; job <= jobs; job++) {
        struct table table = table_parse(RUN("prof export --format csv %zu", job));
        ck_assert_double_eq(table_sum(&table, "name=MPI_Sendrecv", "calls"), 4);
    }
    ck_assert_str_eq(RUN("ls -A prof-runs | grep -c '^[.]'; :"), "0\n");
}

static void check_launchers(const char *const *launchers, size_t count)
{
    const char *script = "";
    for (size_t i = 0; i < count; i++)
        script = text_of("%s%s ./app\n%s prof run -q ./plain\nprof run -q %s ./plain\n", script,
                         launchers[i], launchers[i], launchers[i]);
    check_jobs(script, "finished");
    ck_assert_str_eq(RUN("find prof-runs -name '*.prof' | wc -l"), text_of("%zu\n", 3 * count));
}

START_TEST(mpichs_jobs_give_one_run)
{
    static const char *const launchers[] = {SRUN "-N2 -n4", "salloc -N2 -n4 " CONFIGURED_MPIEXEC};
    build(CONFIGURED_MPI);
    check_launchers(launchers, LENGTH(launchers));
}

START_TEST(open_mpis_jobs_give_one_run)
{
    static const char *const launchers[] = {"salloc -N2 -n4 mpiexec.openmpi",
                                            "srun --mpi=pmix -N2 -n4"};
    build(OPEN_MPI);
    check_launchers(launchers, LENGTH(launchers));
}

START_TEST(a_heterogeneous_step_gives_one_run)
{
    build(CONFIGURED_MPI);
    check_jobs(SRUN "-N1 -n1 ./app : -N1 -n3 ./app\n" SRUN
                    "-N1 -n1 prof run -q ./plain : -N1 -n3 prof run -q ./plain\n",
               "finished");
}

/* Slurm answers with SIGKILL, and there are no snapshots. */
START_TEST(an_early_abort_saves_every_node)
{
    build(CONFIGURED_MPI);
    check_jobs("PROF_SNAPSHOT=0 " SRUN "-N2 -n4 ./app abort\n", "aborted");
    ck_assert_str_eq(RUN("find prof-runs -name '*.prof' | wc -l"), "2\n");
}

START_TEST(scancel_saves_every_node)
{
    build(CONFIGURED_MPI);
    check_jobs("PROF_SNAPSHOT=0 BEFORE_KILL='scancel $SLURM_JOB_ID; sleep 60' " SRUN
               "-N2 -n4 ./app kill\n",
               "signalled");
}

static const char *lacks_slurm(void)
{
    if (!have_command("slurmctld") || !have_command("slurmd") || !have_command("srun") ||
        !have_command("ip"))
        return "needs slurmctld, slurmd, slurm-client and iproute2";
    return geteuid() || shell("unshare --net --mount --uts --pid --fork --mount-proc true").status
               ? "needs root, and leave to make namespaces"
               : NULL;
}

void add_tests(void)
{
    const char *no_slurm = lacks_slurm();
    const char *no_mpich = no_slurm ?: lacks_mpich();
    add_test(mpichs_jobs_give_one_run, 1, no_mpich);
    add_test(open_mpis_jobs_give_one_run, 1, no_slurm ?: test_mpi(OPEN_MPI).absence);
    add_test(a_heterogeneous_step_gives_one_run, 1, no_mpich);
    add_test(an_early_abort_saves_every_node, 1, no_mpich);
    add_test(scancel_saves_every_node, 1, no_mpich);
}
