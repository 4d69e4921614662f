/* prof top on running programs. test/unit/analysis_hang_test.c has the kinds of hang. */
#include "test/support/json_output.h"
#include "test/support/mpi.h"
#include "test/support/testing.h"

#define PROGRAMS SOURCE_DIR "/test/programs/steps"
#define IN_BACKGROUND " >/dev/null 2>&1 & echo $! >pid"
#define UNTIL(condition) "for i in $(seq 600); do " condition " && break; sleep 0.05; done"
#define STOP "kill $(cat pid); " UNTIL("! grep -qs '^State:.[RSD]' /proc/$(cat pid)/status")

START_TEST(hot_spots_are_those_of_the_last_seconds)
{
    RUN("prof_cc.sh -O2 -g -pthread " PROGRAMS "/changing.c -o changing");
    RUN("mkdir locked && cd locked && touch next lock; timeout 60 ../changing" IN_BACKGROUND);
    RUN("timeout 60 ./changing" IN_BACKGROUND);
    json_t *top = JSON_FROM("prof top --json");
    ck_assert(json_is_true(json_at(top, "is_running")));
    ck_assert_str_eq(text_at(top, "hot_spots.0.region.name"), "assemble");
    ck_assert_str_eq(text_at(top, "groups.0.stack.1.name"), "assemble");
    RUN("touch next; sleep 2.5");

    char *text = RUN("prof top --once locked/prof-runs; cd locked; " STOP);
    ASSERT_CONTAINS(text, "Every thread has been asleep");
    ASSERT_CONTAINS(text, "thread 1: asleep");
    ASSERT_CONTAINS(text, "changing.c:29");

    text = RUN("sleep 0.3; prof top --once; " STOP);
    ASSERT_CONTAINS(text, "solve");
    ASSERT_LACKS(text, "assemble");
    ck_assert_str_eq(RUN("find . -name .top"), "");
}
END_TEST

START_TEST(the_culprit_of_a_deadlock_is_named)
{
    struct test_mpi mpi = test_mpi(CONFIGURED_MPI);
    RUN("%s -O2 -g " PROGRAMS "/hang.c -o hang", mpi.cc);
    RUN("timeout 60 prof run -- %s -n 6 ./hang receive 3" IN_BACKGROUND, mpi.launcher);
    json_t *top = JSON_FROM(UNTIL("test -e hung") "; sleep 0.7; prof top --json; " STOP);
    ck_assert_uint_eq(length_at(top, "culprits"), 1);
    ck_assert_double_eq(number_at(top, "culprits.0"), 3);
    ASSERT_CONTAINS(text_at(top, "verdict"), "MPI_Probe, called from fetch_flag");
    ASSERT_CONTAINS(text_at(top, "groups.0.waits_for"), "from rank 4 with tag 99");
    ck_assert_str_eq(text_at(top, "groups.1.who"), "ranks 0-1, 5");
    ASSERT_CONTAINS(text_at(top, "groups.1.waits_for"), "for ranks 2-4");
    ASSERT_CONTAINS(text_at(top, "groups.2.waits_for"), "from rank 3 with tag 2");

    char *text = RUN("prof top prof-runs/*");
    ASSERT_CONTAINS(text, "not running");
    ASSERT_CONTAINS(text, "rank 3: in MPI");
    /* Being asked has added no thread to the profile. */
    ASSERT_LACKS(RUN("prof export --format csv"), ",syscall,");
}
END_TEST

/* Open MPI's handles in Fortran are not those in C. */
START_TEST(the_requests_of_fortran_are_read)
{
    struct test_mpi mpi = test_mpi(OPEN_MPI);
    RUN("%s -O2 -g " PROGRAMS "/hang.f90 -o hang -L$(%s --showme:libdirs)", mpi.fc, mpi.cc);
    RUN("timeout 60 prof run -- %s -n 2 ./hang" IN_BACKGROUND, mpi.launcher);
    char *text = RUN(UNTIL("test -e hung") "; sleep 0.7; prof top --once; " STOP);
    ASSERT_CONTAINS(text, "from rank 1 with tag 20");
    ASSERT_CONTAINS(text, "rank 0 waits for rank 1, which waits for rank 0");
    ASSERT_LACKS(text, "tag 10");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(hot_spots_are_those_of_the_last_seconds);
    const char *absence = test_mpi(CONFIGURED_MPI).absence;
    ADD_TEST_IF(!absence, the_culprit_of_a_deadlock_is_named, absence);
    absence = test_mpi(OPEN_MPI).absence;
    ADD_TEST_IF(!absence, the_requests_of_fortran_are_read, absence);
}
