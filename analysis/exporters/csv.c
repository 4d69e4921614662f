/* One row for each process, thread, region and metric that was measured. */
#include "analysis/exporters/csv_fields.h"
#include "analysis/exporters/exporter.h"
#include "analysis/model/profile.h"

static void write_thread(const struct run *run, const struct thread *thread,
                         const struct profile *profile, FILE *out)
{
    FOR_EACH (row, profile->rows) {
        const struct region *region = &run->regions.items[row->region];
        for (size_t m = 0; m < run->metrics.count; m++) {
            if (!(thread->metric_mask >> m & 1))
                continue;
            csv_thread(out, thread);
            csv_text(out, region_kind_name(region->kind));
            csv_text(out, region->name);
            csv_text(out, region->file);
            csv_whole(out, region->line);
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
}

static const struct exporter csv = {"csv", "the flat profile of every thread",
                                    .write_stream = write_csv};
REGISTER(exporter, csv);
