#include "runtime/ranks/ranks.h"

#include "runtime/core/process.h"
#include "runtime/format/rank_list.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

bool profrt_rank_has_detail(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const char *list = profrt_settings.ranks;
    bool listed = false;
    if (format_read_rank_list(list ?: "", profrt_process.rank, &listed))
        return listed || profrt_process.rank < 0;
    if (!atomic_flag_test_and_set(&warned))
        profrt_warn_once_per_job("PROF_RANKS=%s is not a list such as 0,8-15; using all ranks",
                                 list);
    return true;
}
