#include "runtime/format/run_name.h"

#include <stdbool.h>

static char *put_digits(char *at, uint64_t number, unsigned base, int width, char after)
{
    for (int i = width - 1; i >= 0; i--, number /= base)
        at[i] = "0123456789abcdef"[number % base];
    at[width] = after;
    return at + width + 1;
}

static uint64_t days_in_month(uint64_t year, uint64_t month)
{
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month == 2 ? 28U + leap : 30 + (month + month / 8) % 2;
}

/* Not gmtime, which would load the time zone before the program has had a chance to set it. */
void format_run_name(char name[RUN_NAME_SIZE], int64_t unix_nanoseconds, uint64_t unique)
{
    uint64_t microseconds = (uint64_t)unix_nanoseconds / 1000, seconds = microseconds / 1000000;
    uint64_t year = 1970, month = 1, day = seconds / 86400;
    while (day >= days_in_month(year, month)) {
        day -= days_in_month(year, month);
        year += month / 12;
        month = month % 12 + 1;
    }
    uint64_t time = seconds / 3600 % 24 * 10000 + seconds / 60 % 60 * 100 + seconds % 60;
    name = put_digits(name, year * 10000 + month * 100 + day + 1, 10, 8, '-');
    name = put_digits(name, time, 10, 6, '.');
    name = put_digits(name, microseconds, 10, 6, '-');
    put_digits(name, unique, 16, 8, '\0');
}
