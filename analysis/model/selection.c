#include "analysis/model/selection.h"

thread_list all_threads(const struct run *run)
{
    thread_list threads = {0};
    FOR_EACH (thread, run->threads)
        APPEND(threads, thread);
    return threads;
}
