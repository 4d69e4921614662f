/* The API knows a name by its key alone, so keys must tell names apart. */
#include <stdlib.h>

#include "runtime/api/fortran_text.h"
#include "test/support/testing.h"

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

START_TEST(every_byte_and_the_length_change_the_key)
{
    enum {
        LONGEST = 70
    };
    static uint64_t keys[LONGEST * LONGEST * 26];
    size_t count = 0;
    char name[LONGEST];
    memset(name, '_', sizeof name);
    for (size_t length = 0; length < LONGEST; length++) {
        keys[count++] = name_key((struct name_text){name, length});
        for (size_t at = 0; at < length; name[at++] = '_')
            for (name[at] = 'a'; name[at] <= 'z'; name[at]++)
                keys[count++] = name_key((struct name_text){name, length});
    }
    qsort(keys, count, sizeof *keys, by_value);
    for (size_t i = 1; i < count; i++)
        if (keys[i] >> 4 == keys[i - 1] >> 4) /* the kind goes into the low bits */
            ck_abort_msg("two names share a key");
}
END_TEST

START_TEST(fortran_padding_is_dropped)
{
    static const char padded[] = " a b\0                         ";
    for (size_t length = 4; length < sizeof padded; length++)
        ck_assert_uint_eq(fortran_text(padded, length).length, 4);
    ck_assert_uint_eq(fortran_text(padded + 5, 17).length, 0);
}
END_TEST

void add_tests(void)
{
    ADD_TEST(every_byte_and_the_length_change_the_key);
    ADD_TEST(fortran_padding_is_dropped);
}
