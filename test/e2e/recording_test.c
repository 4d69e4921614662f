/* What is recorded stays exact along the axes where the runtime takes a short cut to stay linear.
   test/bench/recording_bench.c times the same programs. */
#include "test/support/mpi.h"
#include "test/support/table.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/recording/"
#define BUILD "prof_cc.sh --prof-off -O1 -D_GNU_SOURCE -I" SOURCE_DIR " -o app " PROGRAMS

static struct table serial_profile(const char *settings, const char *arguments)
{
    RUN(BUILD "serial.c " PROGRAMS "empty_routines.S -pthread -ldl && %s ./app %s", settings,
        arguments);
    return table_export("csv");
}

START_TEST(many_overlapping_timers_keep_their_counts)
{
    struct table table = serial_profile("", "overlapping_timers 49");
    ck_assert_uint_eq(table_count(&table, "name=timer_*;calls=100"), 50);
}
END_TEST

/* The trace's lock and the sampler's table are both shared by all of them. */
START_TEST(a_crowd_of_threads_is_traced_and_sampled)
{
    struct table table = serial_profile("PROF_SAMPLING=1 PROF_TRACE=1", "threads 1500");
    ck_assert_uint_eq(table_count(&table, "name=routine_7_x;calls=1"), 1500);
    ck_assert_double_eq(table_sum(&table, "name=(thread)", "calls"), 1500);
}
END_TEST

START_TEST(waitany_among_many_counts_each_message_once)
{
    RUN(BUILD "mpi.c && ./app requests_of_waitany 1500");
    struct table events = table_export("events-csv");
    ck_assert_double_eq(table_sum(&events, "name=*received*;context=*MPI_Waitany", "sum"), 1000);
    ck_assert_double_eq(table_sum(&events, "name=*received*;context=*MPI_Waitall", "sum"), 500);
}
END_TEST

/* It takes memory for a copy of more than 32 requests. MPI may take some in a first call. */
START_TEST(the_heap_tracker_does_not_see_what_waiting_needs)
{
    RUN(BUILD "mpi.c && PROF_TRACK_MEMORY=1 ./app requests_of_waitany 40");
    struct table events = table_export("events-csv");
    ck_assert_double_gt(table_sum(&events, "name=Heap allocate*;context=", "count"), 0);
    ck_assert_double_lt(table_sum(&events, "name=Heap allocate*;context=*MPI_Waitany", "count"),
                        10);
}
END_TEST

void add_tests(void)
{
    const char *absence = test_mpi(CONFIGURED_MPI).absence;
    ADD_TEST(many_overlapping_timers_keep_their_counts);
    ADD_TEST(a_crowd_of_threads_is_traced_and_sampled);
    ADD_TEST_IF(!absence, waitany_among_many_counts_each_message_once, absence);
    ADD_TEST_IF(!absence, the_heap_tracker_does_not_see_what_waiting_needs, absence);
}
