#include "analysis/exporters/digits.h"

static void put_digits(FILE *out, uint64_t number, int least)
{
    char digits[20];
    int count = 0;
    for (; number || count < least; number /= 10)
        digits[count++] = (char)('0' + number % 10);
    while (count)
        putc_unlocked(digits[--count], out);
}

void put_whole(FILE *out, uint64_t number)
{
    put_digits(out, number, 1);
}

void put_decimal(FILE *out, double amount)
{
    uint64_t whole = (uint64_t)amount,
             billionths = (uint64_t)((amount - (double)whole) * 1e9 + 0.5);
    put_whole(out, whole + billionths / 1000000000);
    if (billionths %= 1000000000) {
        int places = 9;
        for (; billionths % 10 == 0; billionths /= 10)
            places--;
        putc_unlocked('.', out);
        put_digits(out, billionths, places);
    }
}
