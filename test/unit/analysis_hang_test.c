/* The rules that name the culprit of a hang. */
#include "analysis/top/hang.h"
#include "test/support/testing.h"

/* A word for each rank. Its first letter is the place: r for MPI_Recv, w for MPI_Waitall, c for a
   collective, b for computing, q for no answer, and a capital for another line that makes the same
   call. Digits are the peers, ! is a tag of its own, - a rank that is behind, and ? a brief wait.
 */
static const struct {
    const char *ranks;
    enum hang_kind kind;
    const char *culprits;
} jobs[] = {
    {"b b b b", NO_HANG, ""},
    {"c? c? b c?", NO_HANG, ""},
    {"c c b c", HANG_ON_OTHERS, "2"},
    {"c w02 b w20", HANG_ON_OTHERS, "2"},
    {"r1 b b b", HANG_ON_OTHERS, "1"},
    {"c q b c", HANG_ON_OTHERS, "1"},
    {"c c C c", HANG_OF_ALL, "2"},
    {"C r0 r0 r0", HANG_OF_ALL, "0"},
    {"c w02 R3- w20", HANG_OF_ALL, "2"},
    {"c c r1! r2 r3 r4", HANG_OF_ALL, "2"},
    {"c c c c", HANG_OF_ALL, ""},
    {"c r2 r1 b", HANG_IN_CIRCLE, "12"},
    {"r1 R2 r1 r2", HANG_IN_CIRCLE, "1"},
    {"r1 r2 r3! r0", HANG_IN_CIRCLE, "2"},
    {"r1 r2 r3 r0", HANG_IN_CIRCLE, ""},
    {"r0 c c", HANG_IN_CIRCLE, "0"},
};

static struct position position_for(const char *word, int rank)
{
    struct position position = {.number = rank,
                                .state = *word == 'b'   ? POSITION_COMPUTING
                                         : *word == 'q' ? POSITION_SILENT
                                                        : POSITION_IN_MPI,
                                .seconds = strchr(word, '?') ? 0.1 : 5,
                                .key = (uint64_t)*word,
                                .mpi_calls = strchr(word, '-') ? 10 : 20,
                                .is_in_collective = strchr("cC", *word)};
    for (const char *at = word; *at; at++)
        if (*at >= '0' && *at <= '9')
            APPEND(position.awaited, (struct awaited){*at - '0', .tag = strchr(word, '!') ? 9 : 1});
    return position;
}

START_TEST(the_culprits_are_found)
{
    struct positions positions = {.are_ranks = true};
    char *words = copy_text(jobs[_i].ranks), *rest = words, culprits[16] = "";
    for (char *word; (word = strsep(&rest, " "));)
        APPEND(positions.list, position_for(word, (int)positions.list.count));
    struct hang hang = find_hang(&positions);
    for (size_t i = 0; i < hang.culprits.count; i++)
        culprits[i] = (char)('0' + hang.culprits.items[i]);
    ck_assert_int_eq(hang.kind, jobs[_i].kind);
    ck_assert_str_eq(culprits, jobs[_i].culprits);
    hang_free(&hang);
    positions_free(&positions);
    free(words);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(the_culprits_are_found, LENGTH(jobs));
}
