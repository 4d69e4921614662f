#include "runtime/format/rank_list.h"

#include <limits.h>
#include <string.h>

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
bool format_read_rank_list(const char *at, int rank, bool *listed)
{
    *listed = !at[strspn(at, BLANKS)] || !strcmp(at, "all");
    if (*listed)
        return true;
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
