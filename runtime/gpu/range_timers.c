#include "runtime/gpu/range_timers.h"

#include "runtime/api/timers.h"

prof_handle profrt_range_timer(const char *name)
{
    struct prof_name *timer = profrt_name(KIND_TIMER, c_text(name));
    struct prof_map *outliving = &profrt_outliving_timers;
    if (timer && !profrt_map_find(outliving, timer->key)) {
        profrt_lock();
        if (!profrt_map_find(outliving, timer->key))
            profrt_map_add(outliving, timer->key, outliving);
        profrt_unlock();
    }
    return timer;
}
