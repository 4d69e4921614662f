/* What decides, in every language, whether a routine is started and stopped or only counted. A
   wrong guess costs precision alone: a routine that is only counted has its time from samples. */
#pragma once

/* Work is a loop, or a call of a routine that works or that lies elsewhere. */
enum work {
    WORK_NEVER,
    WORK_SOMETIMES, /* only in a branch or a short loop; or it cannot be told */
    WORK_ALWAYS
};

enum {
    MOST_SHORT_TRIPS = 16, /* gcc unrolls such a loop, and may then vectorise the one around it */
    /* Compilers do not merge a larger routine into a loop. In tokens, or about as many. */
    LARGEST_MERGED = 1000,
    DEEPEST_CALL = 200,
};

static inline enum work more_work(enum work a, enum work b)
{
    return a > b ? a : b;
}

/* Of code that may not run. */
static inline enum work in_branch(enum work work)
{
    return work == WORK_ALWAYS ? WORK_SOMETIMES : work;
}
