#include "runtime/record/history.h"

#include "runtime/system/clock.h"

/* The least time for which an entry stands. The last level reaches back 17 minutes. */
static const int64_t resolutions[HISTORY_LEVELS] = {0, 4 * MILLISECOND, 64 * MILLISECOND, SECOND};

static uint32_t at_most_32_bits(uint64_t number)
{
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

void profrt_history_add(struct prof_history *history, uint32_t stack, int64_t nanoseconds)
{
    int64_t now = profrt_ticks();
    for (int i = 0; nanoseconds > 0 && i < HISTORY_LEVELS; i++) {
        struct history_level *level = &history->levels[i];
        level->unentered += nanoseconds;
        if (level->unentered < resolutions[i])
            continue;
        uint64_t count = level->count;
        history->entries[i][count % HISTORY_LENGTH] = (struct history_entry){
            now, {stack, at_most_32_bits((uint64_t)level->unentered / 1000)}};
        level->unentered = 0;
        atomic_store_explicit(&level->count, count + 1, memory_order_release);
    }
}

static int finest_level_since(const struct prof_history *history, int64_t from)
{
    int level = 0;
    for (; level < HISTORY_LEVELS - 1; level++) {
        uint64_t count = history->levels[level].count;
        if (count <= HISTORY_LENGTH ||
            history->entries[level][count % HISTORY_LENGTH].ticks <= from)
            break;
    }
    return level;
}

size_t profrt_history_between(const struct prof_history *history, int64_t from, int64_t to,
                              struct past_sample *samples, size_t most)
{
    if (!history || !most)
        return 0;
    int level = finest_level_since(history, from);
    const struct history_entry *entries = history->entries[level];
    uint64_t end = history->levels[level].count;
    uint64_t oldest = end > HISTORY_LENGTH ? end - HISTORY_LENGTH : 0, total = 0;
    while (end > oldest && entries[(end - 1) % HISTORY_LENGTH].ticks > to)
        end--;
    uint64_t first = end;
    while (first > oldest && entries[(first - 1) % HISTORY_LENGTH].ticks > from)
        total += entries[--first % HISTORY_LENGTH].sample.microseconds;

    /* Spaced by time and not by number, since one look at a sleeping thread stands for a long time.
     */
    uint64_t spacing = end - first <= most ? 0 : total / most + 1, passed = 0;
    size_t count = 0;
    while (end > first && count < most) {
        struct past_sample sample = entries[--end % HISTORY_LENGTH].sample;
        passed += sample.microseconds;
        if (passed < spacing && end > first)
            continue;
        uint64_t taken = spacing && end > first ? passed - passed % spacing : passed;
        samples[count++] = (struct past_sample){sample.stack, at_most_32_bits(taken)};
        passed -= taken;
    }
    return count;
}

void profrt_put_past_samples(struct writer *out, const struct past_sample *samples, size_t count)
{
    format_put_number(out, count);
    for (size_t i = 0; i < count; i++)
        FORMAT_PUT_NUMBERS(out, samples[i].stack, samples[i].microseconds);
}
