/* The format's values, and the reader on damaged files. */
#include <time.h>
#include <zlib.h>

#include "analysis/analyses/call_graph.h"
#include "analysis/analyses/condition.h"
#include "analysis/analyses/merge.h"
#include "analysis/analyses/tree_outline.h"
#include "analysis/model/timeline.h"
#include "analysis/readers/native.h"
#include "instrumentor/support/files.h"
#include "runtime/format/run_name.h"
#include "runtime/format/writer.h"
#include "test/support/large_profile.h"
#include "test/support/testing.h"

START_TEST(the_checksum_is_zlibs)
{
    uint64_t seed = 1;
    unsigned char bytes[100];
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (unsigned char)next_random(&seed, 256);
        ck_assert_uint_eq(format_checksum(bytes, size), crc32(0, bytes, (unsigned)size));
    }
}
END_TEST

START_TEST(values_read_back_as_written)
{
    struct writer out = {0};
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        format_put_number(&out, UINT64_MAX >> next_random(&seed, 64));
        format_put_text(&out, &"text"[i % 5]);
        format_put_real(&out, i / 7.0);
    }
    struct cursor in = cursor_over(out.bytes, out.size);
    bool same = true;
    seed = 2;
    for (int i = 0; i < 20000; i++) {
        same &= cursor_number(&in) == UINT64_MAX >> next_random(&seed, 64);
        same &= !strcmp(cursor_text(&in), &"text"[i % 5]);
        same &= cursor_real(&in) == i / 7.0;
    }
    ck_assert(same && !in.failed && !cursor_left(&in));
    ck_assert(cursor_number(&in) == 0 && in.failed);
    format_writer_free(&out);
}
END_TEST

START_TEST(run_names_are_the_date_in_utc)
{
    uint64_t seed = 3;
    for (int i = 0; i < 1000; i++) {
        time_t seconds = (time_t)next_random(&seed, 5000000000);
        char name[RUN_NAME_SIZE], expected[64];
        format_run_name(name, seconds * 1000000000 + 123456789, 0xABC);
        strftime(expected, sizeof expected, "%Y%m%d-%H%M%S.123456-00000abc", gmtime(&seconds));
        ck_assert_str_eq(name, expected);
    }
}
END_TEST

static unsigned char *sample(size_t *size)
{
    generate_large_profile("job", 4, 12);
    return (unsigned char *)read_regular_file(RUN("printf %%s job/*.prof"), size);
}

/* Reads and analyses the bytes. Returns the threads that were found. */
static size_t analyse(const unsigned char *bytes, size_t size, size_t *damage)
{
    struct run *run = run_new("sample");
    native_read_bytes(run, "sample", bytes, size);
    native_finish(run);
    thread_list threads = all_threads(run);
    if (threads.count) {
        struct totals totals = totals_of(run, &threads);
        struct profile merged = merge_threads(run, &threads);
        sentence_list sentences = run_condition(run, &totals);
        free(call_graph(&merged, 0).items);
        free(tree_outline_of(&merged, 0, SIZE_MAX).lines.items);
        timeline_load(&(struct timeline){0}, threads.items[0]);
        text_list_free(&sentences);
        profile_free(&merged);
        totals_free(&totals);
    }
    *damage = run->damage.count;
    free(threads.items);
    run_free(run);
    return threads.count;
}

START_TEST(every_cut_is_noticed)
{
    size_t size, damage;
    unsigned char *bytes = sample(&size);
    ck_assert(analyse(bytes, size, &damage) == 4 && !damage);
    for (size_t cut = 0; cut < size; cut++)
        if (analyse(bytes, cut, &damage) > 4 || !damage)
            ck_abort_msg("a cut at %zu of %zu went unnoticed", cut, size);
    free(bytes);
}
END_TEST

START_TEST(a_changed_bit_is_noticed_or_harmless)
{
    size_t size, damage, noticed = 0;
    unsigned char *bytes = sample(&size);
    for (size_t at = 0; at < size; at++) {
        bytes[at] ^= 1U << at % 8;
        if (analyse(bytes, size, &damage) < 4 && !damage)
            ck_abort_msg("a change at %zu lost a rank in silence", at);
        noticed += damage > 0;
        bytes[at] ^= 1U << at % 8;
    }
    ck_assert_uint_gt(noticed, size / 3); /* the rest is padding */
    free(bytes);
}
END_TEST

static void mend_checksums(unsigned char *bytes, size_t size)
{
    struct block_header header;
    for (size_t at = sizeof(struct file_header); at + sizeof header <= size;
         at += sizeof header + header.size) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.size > size - at - sizeof header)
            return;
        header = format_block_header(header.type, bytes + at + sizeof header, header.size);
        memcpy(bytes + at, &header, sizeof header);
    }
}

/* ROUNDS makes it a longer hunt. */
START_TEST(nonsense_with_sound_checksums_is_survived)
{
    size_t size, damage, noticed = 0;
    unsigned char *original = sample(&size), *bytes = must(malloc(size));
    uint64_t seed = 4;
    long rounds = getenv("ROUNDS") ? atol(getenv("ROUNDS")) : 5000;
    for (long round = 0; round < rounds; round++) {
        memcpy(bytes, original, size);
        for (uint64_t changes = 1 + next_random(&seed, 6); changes--;)
            bytes[next_random(&seed, size)] =
                (unsigned char)(round % 2 ? next_random(&seed, 256) : -next_random(&seed, 2));
        mend_checksums(bytes, size);
        analyse(bytes, size, &damage);
        noticed += damage > 0;
    }
    ck_assert_uint_gt(noticed, 0);
    free(bytes);
    free(original);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(the_checksum_is_zlibs);
    ADD_TEST(values_read_back_as_written);
    ADD_TEST(run_names_are_the_date_in_utc);
    ADD_TEST(every_cut_is_noticed);
    ADD_TEST(a_changed_bit_is_noticed_or_harmless);
    ADD_TEST(nonsense_with_sound_checksums_is_survived);
}
