#include "analysis/model/selection.h"

static thread_list thread_range(const struct run *run, size_t first, size_t count)
{
    thread_list threads = {0};
    for (size_t i = first; i < first + count; i++)
        APPEND(threads, &run->threads.items[i]);
    return threads;
}

thread_list all_threads(const struct run *run)
{
    return thread_range(run, 0, run->threads.count);
}

thread_list threads_of_process(const struct run *run, const struct process *process)
{
    return thread_range(run, process->first_thread, process->thread_count);
}
