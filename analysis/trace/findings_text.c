#include <inttypes.h>

#include "analysis/support/text.h"
#include "analysis/trace/findings.h"
#include "analysis/views/view.h"

enum {
    NAMED_STREAMS = 3
};

static void print_streams(const struct trace *trace, const struct noise_source *source)
{
    for (size_t i = 0; i < source->streams.count && i < NAMED_STREAMS; i++) {
        const struct trace_stream *stream = &trace->streams.items[source->streams.items[i]];
        char *process = trace_process_name(stream->owner->process);
        printf("%s%s", i ? ", " : "", process);
        if (stream->number)
            printf(" thread %u", stream->number);
        free(process);
    }
    if (source->streams.count > NAMED_STREAMS)
        printf(" and %zu more", source->streams.count - NAMED_STREAMS);
}

static void print_noise(const struct trace_findings *findings, const struct run *run, size_t limit)
{
    const struct noise *noise = &findings->noise;
    if (!noise->sources.count) {
        if (noise->examined > 0)
            printf("System noise: no recurring delay in %s of repeated code.\n",
                   as_duration(noise->examined).text);
        else
            puts("System noise: cannot tell, as no code in the trace repeats often enough.");
        return;
    }
    puts("Recurring delays that look like system noise");
    printf("%10s %10s %9s %10s  %s\n", "Length", "Period", "Seen", "Lost", "On");
    for (size_t i = 0; i < noise->sources.count && i < limit; i++) {
        const struct noise_source *source = &noise->sources.items[i];
        printf("%10s %10s %9s %10s  ", as_duration(source->length).text,
               as_duration(source->period).text, with_commas((double)source->count).text,
               as_duration(source->lost).text);
        print_streams(findings->trace, source);
        if (source->every_turns) {
            printf("\n%44sIt comes every %" PRIu64 " turns of ", "", source->every_turns);
            print_region(run, source->region, false);
            fputs(", so it may be the program's own work.", stdout);
        }
        putchar('\n');
    }
    print_left_out(limit, noise->sources.count);
}

void trace_findings_print(const struct trace_findings *findings, const struct run *run,
                          size_t limit)
{
    print_noise(findings, run, limit);
    FOR_EACH (note, findings->trace->notes) {
        print_name(stdout, *note);
        putchar('\n');
    }
}
