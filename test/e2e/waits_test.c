/* prof waits on real runs with planted delays. The margins are wide, for a busy machine. */
#include <string.h>

#include "test/support/json_output.h"
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"
#include "test/support/traces.h"

#define PLANTED SOURCE_DIR "/test/programs/waits/planted.c"

enum {
    ANY_RANK = -1
};

static void run_planted(const char *arguments)
{
    RUN("prof_cc.sh --prof-all -g -fopenmp -rdynamic " PLANTED " -o planted");
    RUN("OMP_WAIT_POLICY=passive PROF_TRACE=1 timeout 100 " CONFIGURED_MPIEXEC " -n 4 ./planted %s",
        arguments);
}

static double caused(json_t *waits, const char *routine, int rank)
{
    double seconds = 0;
    size_t i;
    json_t *cause;
    json_array_foreach (json_at(waits, "causes"), i, cause)
        if (!strcmp(text_at(cause, "routine"), routine) &&
            (rank == ANY_RANK || number_at(cause, "rank") == rank))
            seconds += number_at(cause, "waiting_seconds");
    return seconds;
}

static json_t *place_of(json_t *waits, const char *call, const char *caller)
{
    size_t i;
    json_t *place;
    json_array_foreach (json_at(waits, "places"), i, place)
        if (!strncmp(text_at(place, "call"), call, strlen(call)) &&
            !strcmp(text_at(place, "caller"), caller))
            return place;
    ck_abort_msg("nothing waits in %s in %s", call, caller);
    return NULL;
}

START_TEST(each_pattern_has_its_cause)
{
    static const struct {
        const char *routine;
        int rank;
        double units; /* of waiting at each step */
    } planted[] = {
        {"fixed_delay", 2, 12},  {"moving_delay", ANY_RANK, 12}, {"chain_delay", 0, 12},
        {"overlap_delay", 0, 9}, {"interior_delay", 2, 12},      {"first_delay", 0, 12},
        {"second_delay", 3, 12}, {"ring_delay", 1, 12},          {"receiver_delay", 1, 12},
        {"root_delay", 3, 12},   {"nonblocking_delay", 2, 12},   {"poll_delay", 0, 12},
        {"fence_delay", 1, 12},  {"epoch_delay", 2, 12},         {"passive_delay", 3, 12},
        {"hybrid_delay", 1, 16}, {"guarded_work", ANY_RANK, 32},
    };
    run_planted(
        "3 10000 fixed moving chain overlap interior two ring receiver root nonblocking poll fence "
        "epoch passive hybrid critical lock");
    for (int estimates = 0; estimates < 2; estimates++) {
        json_t *waits = JSON_FROM("prof waits --json --all %s", estimates ? "--estimate" : "");
        ck_assert_int_eq(json_is_true(json_at(waits, "estimated")), estimates);
        ck_assert_uint_eq(length_at(waits, "notes"), 0);
        for (size_t i = 0; i < LENGTH(planted); i++) {
            double part =
                caused(waits, planted[i].routine, planted[i].rank) / (3 * 0.01 * planted[i].units);
            ck_assert_msg(part > 0.4 && part < 2, "%s causes %.2f of what was planted",
                          planted[i].routine, part);
        }
        ck_assert_double_lt(caused(waits, "harmless_work", ANY_RANK),
                            caused(waits, "overlap_delay", 0) / 2);
        ck_assert_str_eq(text_at(place_of(waits, "MPI_Ssend", "receiver"), "kind"),
                         "late receiver");
        ck_assert_str_eq(text_at(place_of(waits, "MPI_Win_wait", "epoch"), "kind"), "one-sided");
        ck_assert_str_eq(
            text_of("%.0f\n", number_at(place_of(waits, "MPI_Allreduce", "reduce"), "line")),
            RUN("grep -n 'the line of the wait' " PLANTED " | cut -d: -f1"));
    }
    ASSERT_CONTAINS(RUN("pprof --mpi -n 0 | grep 'planted.c:'"), "MPI_Allreduce in reduce");
    json_t *figures = json_at(JSON_FROM("prof summary --json"), "sections.efficiency.figures");
    ASSERT_NEAR(number_at(figures, "serialisation.value") * number_at(figures, "transfer.value"),
                number_at(figures, "communication.value"), 1e-6);
    ASSERT_NEAR(number_at(JSON_FROM("prof predict --ideal-network --json"), "transfer"),
                number_at(figures, "transfer.value"), 1e-6);
}
END_TEST

/* Totals show nothing of a delay that moves, and only one of two that cancel out. */
START_TEST(the_summary_names_every_cause)
{
    run_planted("4 12000 moving two");
    RUN("rm prof-runs/*/*.trace");
    const char *findings = RUN("prof summary --brief");
    ASSERT_CONTAINS(findings, "in moving_delay");
    ASSERT_CONTAINS(findings, "in first_delay");
    ASSERT_CONTAINS(findings, "in second_delay");
}
END_TEST

START_TEST(a_full_log_is_a_fair_sample)
{
    run_planted("200 1000 busy");
    json_t *exact = JSON_FROM("prof waits --json --all"),
           *estimate = JSON_FROM("prof waits --json --all --estimate");
    ck_assert_msg(json_is_null(json_at(estimate, "ideal_network_seconds")), "the log has no gaps");
    ASSERT_NEAR(number_at(estimate, "waiting_seconds"), number_at(exact, "waiting_seconds"), 0.3);
    double part = caused(estimate, "busy_delay", ANY_RANK) / caused(exact, "busy_delay", ANY_RANK);
    ck_assert_msg(part > 0.5 && part < 2, "the estimate is %.2f of the trace's figure", part);
}
END_TEST

/* Bursts begin by the clock, so the log holds far more than its share of the slow regions. */
START_TEST(waits_at_closing_barriers_add_up_to_their_time)
{
    save_file("team.c", "#include <omp.h>\n#include <unistd.h>\n"
                        "void nap(int is_slow) { if (is_slow) usleep(1000); }\n"
                        "int main(void) {\n"
                        "  for (int i = 0; i < 20000; i++)\n"
                        "#pragma omp parallel num_threads(2)\n"
                        "    nap(i % 2000 < 50 && !omp_get_thread_num());\n"
                        "}\n");
    RUN("prof_cc.sh -fopenmp team.c && OMP_WAIT_POLICY=passive ./a.out");
    json_t *waits = JSON_FROM("prof waits --json --all");
    ck_assert_msg(json_is_null(json_at(waits, "ideal_network_seconds")), "the log has no gaps");
    struct table table = table_export("csv");
    ck_assert_double_lt(number_at(waits, "waiting_seconds"),
                        1.05 * table_sum(&table, "name=omp closing barrier*", "exclusive"));
    ck_assert_double_gt(caused(waits, "nap", ANY_RANK), 0.15);
}
END_TEST

static double saving_by(const char *change)
{
    json_t *answer = JSON_FROM("prof predict --json %s", change);
    return number_at(answer, "measured_seconds") - number_at(answer, "predicted_seconds");
}

/* Each saves three units at a step. In the second, three receives follow one piece of work. */
START_TEST(a_balanced_routine_is_shared_out_at_each_step)
{
    run_planted("4 20000 lone receiver");
    ASSERT_NEAR(saving_by("--balance lone_delay"), 4 * 3 * 0.02, 0.2);
    ASSERT_NEAR(saving_by("--balance receiver_delay"), 4 * 3 * 0.02, 0.2);
}
END_TEST

/* Each rank has the same total in each routine, so only the samples' moments can tell. */
START_TEST(samples_name_a_moving_delay_in_a_plain_binary)
{
    RUN(CONFIGURED_MPICC " -g -fopenmp -rdynamic " PLANTED " -o plain");
    RUN("timeout 100 prof run -- " CONFIGURED_MPIEXEC " -n 4 ./plain 12 15000 moving");
    json_t *waits = JSON_FROM("prof waits --json");
    ck_assert_str_eq(text_at(waits, "routines.0.routine"), "moving_delay");
    ASSERT_NEAR(caused(waits, "moving_delay", ANY_RANK), 12 * 12 * 0.015, 0.4);
    ASSERT_NEAR(saving_by("--balance moving_delay"), 12 * 3 * 0.015, 0.5);
}
END_TEST

void add_tests(void)
{
    const char *reason = CAN_TRACE ? lacks_mpich() : WHY_NO_TRACE;
    add_test(each_pattern_has_its_cause, 1, reason);
    add_test(the_summary_names_every_cause, 1, reason);
    add_test(a_balanced_routine_is_shared_out_at_each_step, 1, reason);
    add_test(samples_name_a_moving_delay_in_a_plain_binary, 1, reason);
    add_test(waits_at_closing_barriers_add_up_to_their_time, 1, reason);
    add_test(a_full_log_is_a_fair_sample, 1, reason);
}
