/* For each thread, a row for each event's total, and one for each call path that it has. */
#include <math.h>

#include "analysis/exporters/csv_fields.h"
#include "analysis/exporters/digits.h"
#include "analysis/exporters/exporter.h"
#include "analysis/model/path_text.h"

/* The shorter of the forms that read back as the same number. */
static void write_real(FILE *out, double real, const char *after)
{
    if (real >= 0 && real < 1e15 && real == trunc(real)) {
        put_whole(out, (uint64_t)real);
    } else {
        char text[32];
        snprintf(text, sizeof text, "%.15g", real);
        if (strtod(text, NULL) != real)
            snprintf(text, sizeof text, "%.17g", real);
        fputs_unlocked(text, out);
    }
    fputs_unlocked(after, out);
}

static void write_event(FILE *out, const struct run *run, const struct thread *thread,
                        const struct event *event, const char *context)
{
    csv_thread(out, thread);
    csv_text(out, run->regions.items[event->region].name);
    csv_text(out, context);
    csv_whole(out, event->count);
    write_real(out, event->min, ",");
    write_real(out, event->max, ",");
    write_real(out, event_mean(event), ",");
    write_real(out, event_deviation(event), ",");
    write_real(out, event->sum, "\r\n");
}

static void write_events_csv(struct run *run, FILE *out)
{
    fputs("rank,pid,thread,name,context,count,min,max,mean,stddev,sum\r\n", out);
    struct profile profile = {0};
    FOR_EACH (thread, run->threads) {
        profile_load(&profile, run, thread);
        FOR_EACH (total, profile.event_totals)
            write_event(out, run, thread, total, "");
        FOR_EACH (event, profile.events) {
            if (event->context == NONE)
                continue;
            char *context = path_text(run, &profile, event->context);
            write_event(out, run, thread, event, context);
            free(context);
        }
    }
    profile_free(&profile);
}

static const struct exporter events_csv = {"events-csv", "the atomic events of every thread",
                                           .write_stream = write_events_csv};
REGISTER(exporter, events_csv);
