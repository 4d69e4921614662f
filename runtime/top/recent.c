#include "runtime/top/recent.h"

#include "runtime/format/top_sections.h"
#include "runtime/system/clock.h"

enum {
    MOST_SAMPLES = 200
};

void profrt_encode_recent(const struct prof_encoding *encoding, uint32_t thread,
                          const struct prof_history *history)
{
    uint64_t count = has_run_its_course(encoding->state) ? 0 : history->levels->count;
    if (!count)
        return;
    struct past_sample samples[MOST_SAMPLES];
    int64_t ticks = (int64_t)(RECENT_SECONDS * SECOND / encoding->nanoseconds_per_tick);
    size_t section = format_begin_section(encoding->out, SECTION_RECENT);
    FORMAT_PUT_NUMBERS(encoding->out, thread,
                       history->entries[0][(count - 1) % HISTORY_LENGTH].sample.stack &
                           ~WITHOUT_PROCESSOR);
    profrt_put_past_samples(
        encoding->out, samples,
        profrt_history_between(history, encoding->now - ticks, INT64_MAX, samples, MOST_SAMPLES));
    format_end_section(encoding->out, section);
}
