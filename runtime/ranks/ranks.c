#include "runtime/ranks/ranks.h"

#include <limits.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/text.h"

#define BLANKS " \t\r\n"

/* -1 if there is no number, or it is too large. */
static long read_rank(const char **at)
{
    long rank = -1;
    for (*at += strspn(*at, BLANKS); **at >= '0' && **at <= '9' && rank <= INT_MAX; ++*at)
        rank = 10 * (rank < 0 ? 0 : rank) + (**at - '0');
    return rank > INT_MAX ? -1 : rank;
}

static bool skip(const char **at, char mark)
{
    const char *next = *at + strspn(*at, BLANKS);
    if (*next == mark)
        *at = next + 1;
    return *next == mark;
}

/* list := item { "," item }      item := rank [ "-" [ rank ] [ ":" step ] ] */
static bool read_list(const char *at, int rank, bool *listed)
{
    while (*(at += strspn(at, ",;" BLANKS))) {
        long first = read_rank(&at), last = first, step = 1;
        if (skip(&at, '-')) {
            last = read_rank(&at);
            last = last < 0 ? INT_MAX : last;
            step = skip(&at, ':') ? read_rank(&at) : 1;
        }
        if (first < 0 || last < first || step < 1)
            return false;
        *listed |= rank >= first && rank <= last && (rank - first) % step == 0;
    }
    return true;
}

bool profrt_rank_has_detail(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const char *list = profrt_settings.ranks;
    bool listed = false;
    if (!list || !list[strspn(list, BLANKS)] || !strcmp(list, "all"))
        return true;
    if (read_list(list, profrt_process.rank, &listed))
        return listed || profrt_process.rank < 0;
    if (!atomic_flag_test_and_set(&warned))
        profrt_warn_once_per_job("PROF_RANKS=%s is not a list such as 0,8-15; using all ranks",
                                 list);
    return true;
}
