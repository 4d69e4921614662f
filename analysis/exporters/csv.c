/* One row for each process, thread, region and metric that was measured. */
#include "analysis/exporters/csv_fields.h"
#include "analysis/exporters/exporter.h"
#include "analysis/gpu/rows.h"
#include "analysis/model/labels.h"
#include "analysis/model/profile.h"

static void write_region(const struct run *run, uint32_t number, FILE *out)
{
    struct region region = unlabelled_region(run, number);
    csv_text(out, region_kind_name(region.kind));
    csv_text(out, region.name);
    csv_text(out, region.file);
    csv_whole(out, region.line);
}

static void write_thread(const struct run *run, const struct thread *thread,
                         const struct profile *profile, FILE *out)
{
    FOR_EACH (row, profile->rows) {
        for (size_t m = 0; m < run->metrics.count; m++) {
            if (!(thread->metric_mask >> m & 1))
                continue;
            csv_thread(out, thread);
            write_region(run, row->region, out);
            csv_text(out, run->metrics.items[m].name);
            csv_whole(out, row->calls);
            csv_whole(out, row->child_calls);
            csv_amount(out, row_amounts(profile, row)[m].exclusive);
            csv_amount(out, row_amounts(profile, row)[m].inclusive);
            csv_whole(out, !!(flags_for_metric(row->flags, (uint32_t)m) &
                              (EXCLUSIVE_ESTIMATED | INCLUSIVE_ESTIMATED)));
            bool is_partial = (row->flags & INCLUSIVE_PARTIAL) ||
                              thread->process->state != STATE_FINISHED ||
                              (m && (thread->flags & THREAD_COUNTERS_PARTIAL));
            fputs_unlocked(is_partial ? "1\r\n" : "0\r\n", out);
        }
    }
}

/* Work that has no time has empty cells. */
static void write_devices(const struct run *run, const struct process *process, FILE *out)
{
    gpu_row_list rows = gpu_rows_of(run, process);
    FOR_EACH (row, rows) {
        const struct gpu_figures *figures = &row->figures;
        csv_thread(out, &(struct thread){process, .number = row->thread});
        write_region(run, row->region, out);
        csv_text(out, "TIME");
        csv_whole(out, figures->count);
        csv_whole(out, 0);
        for (int column = 0; column < 2; column++)
            figures->timed_count ? csv_amount(out, figures->seconds) : csv_text(out, "");
        csv_whole(out, 0);
        bool is_partial = figures->timed_count < figures->count || process->state != STATE_FINISHED;
        fputs_unlocked(is_partial ? "1\r\n" : "0\r\n", out);
    }
    free(rows.items);
}

static void write_csv(struct run *run, FILE *out)
{
    fputs("rank,pid,thread,kind,name,file,line,metric,calls,child_calls,exclusive,inclusive,"
          "estimated,partial\r\n",
          out);
    struct profile profile = {0};
    FOR_EACH (thread, run->threads) {
        profile_load(&profile, run, thread);
        write_thread(run, thread, &profile, out);
    }
    profile_free(&profile);
    FOR_EACH (process, run->processes)
        write_devices(run, process, out);
}

static const struct exporter csv = {"csv", "the flat profile of every thread",
                                    .write_stream = write_csv};
REGISTER(exporter, csv);
