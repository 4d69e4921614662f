/* The runtime's reader of zlib's format, against zlib's writer. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "runtime/sampling/inflate.h"
#include "test/support/testing.h"

enum {
    ROOM = 100000
};

START_TEST(it_reads_what_zlib_writes_and_survives_damage)
{
    static unsigned char original[ROOM], packed[2 * ROOM];
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        size_t size = 1 + (size_t)rand_r(&seed) % (round % 20 ? 3000 : ROOM);
        int letters = 1 << round % 9;
        for (size_t i = 0; i < size; i++)
            original[i] = (unsigned char)(rand_r(&seed) % letters);
        memmove(original + size / 2, original, size / 4);
        uLongf length = sizeof packed;
        ck_assert_int_eq(compress2(packed, &length, original, size, round / 20), Z_OK);
        unsigned char *output = malloc(size);
        ck_assert(inflate_whole(packed, length, output, size) && !memcmp(output, original, size));
        ck_assert(!inflate_whole(packed, length, output, size - 1));
        ck_assert(!inflate_whole(packed, length / 3, output, size));
        for (int damage = 0; damage < 10; damage++) {
            packed[(size_t)rand_r(&seed) % length] = (unsigned char)rand_r(&seed);
            inflate_whole(packed, length, output, size);
        }
        free(output);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TEST(it_reads_what_zlib_writes_and_survives_damage);
}
