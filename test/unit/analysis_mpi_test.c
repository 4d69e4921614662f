/* The MPI analysis, on a generated profile whose figures are known. */
#include "analysis/analyses/mpi_matrix.h"
#include "analysis/analyses/survey.h"
#include "analysis/readers/open.h"
#include "test/support/large_parts.h"
#include "test/support/large_profile.h"
#include "test/support/testing.h"

enum {
    RANKS = 8
};

static struct run *generated_run(void)
{
    generate_large_profile("run", RANKS, 20);
    struct run *run = run_read("run");
    ck_assert_uint_eq(run->damage.count, 0);
    return run;
}

START_TEST(routines_have_classes)
{
    static const char *const names[MPI_CLASS_COUNT][7] = {
        {"MPI_Send()", "MPI_Issend_c", "MPI_Sendrecv_replace", "MPI_Recv_init", "MPI_Improbe",
         "MPI_Testsome", "MPI_Pready_list"},
        {"MPI_Barrier", "MPI_Ialltoallw", "MPI_Reduce_scatter_block", "MPI_Bcast_init_c",
         "MPI_Ineighbor_allgatherv", "MPI_Exscan", "MPI_Allreduce()"},
        {"MPI_Put", "MPI_Rget_accumulate", "MPI_Win_fence", "MPI_Fetch_and_op", "MPI_Get_c",
         "MPI_Win_test", "MPI_Compare_and_swap"},
        {"MPI_File_open", "MPI_File_iwrite_all", "MPI_File_sync", "MPI_File_read_at_c",
         "MPI_File_close", "MPI_File_set_view", "MPI_File_read_all_end"},
        {"MPI_Init", "MPI_Get_count", "MPI_Reduce_local", "MPI_Test_cancelled", "MPI_Comm_split",
         "MPI_Wtime", "MPI_Finalize"},
    };
    for (size_t i = 0; i < LENGTH(names[_i]); i++)
        ck_assert_msg((int)mpi_class_of(names[_i][i]) == _i, "%s", names[_i][i]);
}

START_TEST(size_classes_are_ordered_and_narrow)
{
    uint64_t seed = 5;
    for (int i = 0; i < 10000; i++) {
        uint64_t size = next_random(&seed, 1 << 30) << next_random(&seed, 32);
        ck_assert_uint_le(size_class_of(size), size_class_of(size + 1));
        ck_assert_uint_lt(size_class_of(size), size_class_of(size + size / 4 + 1));
    }
    ck_assert_uint_lt(size_class_of(UINT64_MAX), SIZE_CLASS_COUNT);
}

START_TEST(the_summary_adds_up)
{
    struct run *run = generated_run();
    thread_list threads = all_threads(run);
    struct survey survey = survey_of(run, threads, SURVEY_MPI);
    ck_assert_uint_eq(survey.mpi.ranks.count, RANKS);
    ck_assert_double_eq(survey.mpi.total.classes[MPI_CLASS_POINT_TO_POINT].bytes,
                        RANKS * 200 * 8000);
    ck_assert_double_eq(survey.mpi.total.bytes_received, RANKS * 200 * 8000);
    ck_assert_double_eq(survey.mpi.total.classes[MPI_CLASS_COLLECTIVE].calls, RANKS * 100);
    ASSERT_NEAR(survey.mpi.total.start_and_end, RANKS * 0.11, 1e-6);
    ASSERT_NEAR(survey.mpi.total.waiting, (RANKS - 1) * 0.5, 1e-6);
    ck_assert_double_lt(survey.mpi.ranks.items[RANKS - 1].usage.waiting, 1e-9);
    ck_assert_int_eq(survey.mpi.waits.items[0].latest->rank, RANKS - 1);
    ck_assert_str_eq(run->regions.items[survey.mpi.routines.items[0].region].name, "MPI_Allreduce");
    survey_free(&survey);

    /* One rank's waiting is still judged by the others' calls. */
    threads.count = 1;
    survey = survey_of(run, threads, SURVEY_MPI);
    ASSERT_NEAR(survey.mpi.total.waiting, 0.5, 1e-6);
    survey_free(&survey);
    free(threads.items);
    run_free(run);
}

START_TEST(sections_of_any_bytes_are_survived)
{
    struct run *run = generated_run();
    thread_list threads = all_threads(run);
    static const char *const tags[] = {SECTION_MPI_PEERS, SECTION_MPI_COLLECTIVES,
                                       SECTION_MPI_COMPLETIONS};
    uint64_t seed = 9;
    for (int round = 0; round < 300; round++) {
        unsigned char bytes[64];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (unsigned char)next_random(&seed, round % 2 ? 256 : 20);
        FOR_EACH (section, run->processes.items[round % RANKS].own.sections)
            *section =
                (struct section){tags[next_random(&seed, LENGTH(tags))],
                                 cursor_over(run_own(run, memcpy(NEW_ARRAY(char, sizeof bytes),
                                                                 bytes, sizeof bytes)),
                                             next_random(&seed, sizeof bytes))};
        struct survey survey = survey_of(run, threads, SURVEY_MPI);
        ck_assert(survey.mpi.total.waiting >= 0 &&
                  survey.mpi.total.waiting <= survey.mpi.total.all.time);
        survey_free(&survey);
        mpi_matrix matrix = mpi_traffic_of(run, &threads, 1 + (size_t)round).heaviest;
        FOR_EACH (cell, matrix)
            ck_assert(cell->from >= 0 && cell->from < RANKS && cell->to >= 0 && cell->to < RANKS);
        free(matrix.items);
    }
    free(threads.items);
    run_free(run);
}

/* Rank 0 lists each peer twice, as two of its threads would. */
START_TEST(dense_traffic_adds_up_and_keeps_its_heaviest_pairs)
{
    generate_traffic_run("dense", (struct large_run){40, 1, 1});
    struct run *run = run_open("dense");
    thread_list threads = all_threads(run);
    struct mpi_traffic all = mpi_traffic_of(run, &threads, SIZE_MAX),
                       few = mpi_traffic_of(run, &threads, 30);
    ck_assert_uint_eq(few.pair_count, 40UL * 39);
    ck_assert_double_eq(few.messages, 41 * 39);
    ck_assert_double_eq(few.bytes, 40 * 820 - 1);
    ck_assert_uint_eq(few.heaviest.count, 30);
    ck_assert_uint_eq(few.heaviest.items->bytes, 80);
    ck_assert_mem_eq(few.heaviest.items, all.heaviest.items, 30 * sizeof(struct mpi_cell));

    mpi_matrix blocks = mpi_matrix_in_blocks(run, 16);
    double bytes = 0;
    FOR_EACH (block, blocks)
        bytes += (double)block->bytes;
    ck_assert_uint_eq(blocks.count, 9);
    ck_assert_double_eq(bytes, all.bytes);

    threads.count = 1;
    ck_assert_uint_eq(mpi_traffic_of(run, &threads, 1).pair_count, 2UL * 39);
}

void add_tests(void)
{
    ADD_TEST(dense_traffic_adds_up_and_keeps_its_heaviest_pairs);
    ADD_LOOP_TEST(routines_have_classes, MPI_CLASS_COUNT);
    ADD_TEST(size_classes_are_ordered_and_narrow);
    ADD_TEST(the_summary_adds_up);
    ADD_TEST(sections_of_any_bytes_are_survived);
}
