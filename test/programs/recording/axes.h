/* What the programs share. Each takes AXIS N, and is large along that axis alone. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct axis {
    const char *name;
    void (*run)(long count);
};

/* clang-format off */
#define AXIS(name) {#name, name}
/* clang-format on */

/* The list ends with an empty entry. Returns the exit status. */
static inline int run_axis(const struct axis *axes, int argc, char **argv)
{
    for (; argc == 3 && axes->name; axes++) {
        if (!strcmp(argv[1], axes->name)) {
            axes->run(atol(argv[2]));
            return 0;
        }
    }
    return 2;
}

/* Names that end in a number would be grouped like iterations. */
static inline const char *named(const char *stem, long number)
{
    static __thread char name[64];
    snprintf(name, sizeof name, "%s_%ld_x", stem, number);
    return name;
}

/* One of the 100,000 routines of empty_routines.S. */
typedef void routine(void *);
static inline routine *empty_routine(long number)
{
    extern char empty_routines[] __asm__("empty_routines");
    return (routine *)(empty_routines + 16 * number);
}

/* Calls `leaf` below a stack of its own for each `way` under 100,000. All are equally deep. */
__attribute__((noinline, unused)) static void below_stack(long way, int levels, void (*leaf)(void))
{
    static volatile long calls;
#define WAY(digit)                               \
    case digit:                                  \
        below_stack(way / 10, levels - 1, leaf); \
        __asm__ volatile("# " #digit);           \
        break;
    switch (levels ? way % 10 : -1) {
        /* clang-format off */
        WAY(0) WAY(1) WAY(2) WAY(3) WAY(4) WAY(5) WAY(6) WAY(7) WAY(8) WAY(9)
            /* clang-format on */
            default : leaf();
        calls = calls + 1;
    }
}
