#include "analysis/gpu/rows.h"

gpu_row_list gpu_rows_of(const struct run *run, const struct process *process)
{
    gpu_row_list rows = {0};
    struct gpu_recorded recorded;
    if (!process->thread_count || !gpu_recorded_read(&recorded, process))
        return rows;
    uint32_t first =
        run->threads.items[process->first_thread + process->thread_count - 1].number + 1;
    struct index positions = {0};
    FOR_EACH (tally, recorded.tallies) {
        if (tally->type == GPU_ALLOCATION)
            continue;
        uint32_t at =
            index_add(&positions, (uint64_t)tally->device << 32 | tally->region, rows.count);
        if (at == rows.count)
            APPEND(rows, (struct gpu_row){first + tally->device, .region = tally->region});
        gpu_add_figures(&rows.items[at].figures, &tally->figures);
    }
    index_free(&positions);
    gpu_recorded_free(&recorded);
    return rows;
}
