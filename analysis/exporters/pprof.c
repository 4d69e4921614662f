/* Gzipped profile.proto, for Google's pprof. A region is one function and one location. */
#include <errno.h>
#include <math.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/analyses/merge.h"
#include "analysis/exporters/exporter.h"
#include "analysis/exporters/protobuf.h"
#include "analysis/exporters/stacks.h"
#include "analysis/json/values.h"
#include "instrumentor/support/errors.h"

enum {
    /* Google's pprof holds every sample in memory. */
    MOST_LABELLED_THREADS = 256,
    ONLY_MAPPING = 1,
    BATCH_BYTES = 1 << 20
};

/* The numbers of the fields, by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_START = 9,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_TYPE = 14,
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_LINES = 9,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
    FUNCTION_LINE = 5,
};

struct writing {
    struct run *run;
    gzFile zipped;
    struct writer out, message, inner;
    struct index strings;
};

static _Noreturn void fail_to_write(void)
{
    fail("cannot write the output: %s", strerror(errno));
}

/* A message's fields may come in any order, so they need not be kept. */
static void write_batch(struct writing *writing)
{
    must(writing->out.failed ? NULL : writing->out.bytes);
    if (writing->out.size && !gzfwrite(writing->out.bytes, writing->out.size, 1, writing->zipped))
        fail_to_write();
    writing->out.size = 0;
}

/* The text's number in the table of strings, which must be UTF-8. */
static uint64_t string(struct writing *writing, const char *text)
{
    size_t count = writing->strings.count;
    uint32_t number = index_add(&writing->strings, hash_text(0, text), count);
    if (number == count) {
        json_t *valid = json_text(text);
        protobuf_bytes(&writing->out, PROFILE_STRING, json_string_value(valid),
                       json_string_length(valid));
        json_decref(valid);
    }
    return number;
}

static uint64_t as_int64(double value)
{
    return (uint64_t)llround(fmax(-9e18, fmin(value, 9e18)));
}

static void put_type(struct writing *writing, const char *name, const char *unit)
{
    protobuf_number(&writing->message, TYPE_NAME, string(writing, name));
    protobuf_number(&writing->message, TYPE_UNIT, string(writing, unit));
    protobuf_nested(&writing->out, PROFILE_SAMPLE_TYPE, &writing->message);
}

static void put_head(struct writing *writing)
{
    const struct run *run = writing->run;
    string(writing, "");
    put_type(writing, "calls", "count");
    FOR_EACH (metric, run->metrics)
        put_type(writing, metric->name, metric->is_time ? "nanoseconds" : "count");
    protobuf_number(&writing->out, PROFILE_DEFAULT_TYPE,
                    string(writing, run->metrics.items[0].name));
    protobuf_number(&writing->out, PROFILE_START, as_int64(run->processes.items[0].start * 1e9));
    protobuf_number(&writing->out, PROFILE_DURATION, as_int64(run_wall_time(run) * 1e9));
    /* With these set, pprof does not look for the program to find names. */
    protobuf_number(&writing->message, ID, ONLY_MAPPING);
    protobuf_number(&writing->message, MAPPING_FILE, string(writing, run_fact(run, "executable")));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        protobuf_number(&writing->message, field, true);
    protobuf_nested(&writing->out, PROFILE_MAPPING, &writing->message);
}

static void put_label(struct writing *writing, struct writer *labels, const char *key, long value)
{
    char text[24];
    snprintf(text, sizeof text, "%ld", value);
    protobuf_number(&writing->inner, LABEL_KEY, string(writing, key));
    protobuf_number(&writing->inner, LABEL_TEXT, string(writing, text));
    protobuf_nested(labels, SAMPLE_LABEL, &writing->inner);
}

/* `thread` is NULL for a sum of threads. */
static void put_samples(struct writing *writing, const struct profile *profile,
                        const struct thread *thread)
{
    struct writer labels = {0};
    if (thread) {
        put_label(writing, &labels, "rank", process_node(thread->process));
        put_label(writing, &labels, "thread", thread->number);
    }
    for (struct stacks stacks = {.profile = profile}; next_stack(&stacks);) {
        FOR_EACH (region, stacks.regions)
            format_put_number(&writing->inner, *region + 1ULL);
        protobuf_nested(&writing->message, SAMPLE_LOCATIONS, &writing->inner);
        format_put_number(&writing->inner, stacks.calls);
        for (size_t m = 0; m < profile->metric_count; m++)
            format_put_number(&writing->inner,
                              as_int64(stacks.amounts[m].exclusive *
                                       (writing->run->metrics.items[m].is_time ? 1e9 : 1)));
        protobuf_nested(&writing->message, SAMPLE_VALUES, &writing->inner);
        if (labels.size)
            format_put_bytes(&writing->message, labels.bytes, labels.size);
        protobuf_nested(&writing->out, PROFILE_SAMPLE, &writing->message);
        if (writing->out.size > BATCH_BYTES)
            write_batch(writing);
    }
    format_writer_free(&labels);
}

static void put_region(struct writing *writing, const struct region *region, uint64_t id)
{
    protobuf_number(&writing->message, ID, id);
    protobuf_number(&writing->message, FUNCTION_NAME, string(writing, region->name));
    protobuf_number(&writing->message, FUNCTION_FILE, string(writing, region->file));
    protobuf_number(&writing->message, FUNCTION_LINE, region->line);
    protobuf_nested(&writing->out, PROFILE_FUNCTION, &writing->message);
    protobuf_number(&writing->message, ID, id);
    protobuf_number(&writing->message, LOCATION_MAPPING, ONLY_MAPPING);
    protobuf_number(&writing->inner, LINE_FUNCTION, id);
    protobuf_number(&writing->inner, LINE_NUMBER, region->line);
    protobuf_nested(&writing->message, LOCATION_LINE, &writing->inner);
    protobuf_nested(&writing->out, PROFILE_LOCATION, &writing->message);
}

static void write_pprof(struct run *run, FILE *out)
{
    struct writing writing = {.run = run, .zipped = gzdopen(dup(fileno(out)), "wb")};
    if (!writing.zipped)
        fail_to_write();
    struct profile profile = {0};
    put_head(&writing);
    if (run->threads.count > MOST_LABELLED_THREADS) {
        thread_list threads = all_threads(run);
        profile = merge_threads(run, &threads);
        put_samples(&writing, &profile, NULL);
        free(threads.items);
    } else {
        FOR_EACH (thread, run->threads) {
            profile_load(&profile, run, thread);
            put_samples(&writing, &profile, thread);
        }
    }
    for (size_t i = 0; i < run->regions.count; i++)
        if (run->regions.items[i].kind != KIND_EVENT)
            put_region(&writing, &run->regions.items[i], i + 1);

    write_batch(&writing);
    if (gzclose(writing.zipped) != Z_OK)
        fail_to_write();
    profile_free(&profile);
    index_free(&writing.strings);
    format_writer_free(&writing.out);
    format_writer_free(&writing.message);
    format_writer_free(&writing.inner);
}

static const struct exporter pprof = {"pprof", "gzipped profile.proto, for Google's pprof",
                                      .write_stream = write_pprof, .default_path = "profile.pb.gz"};
REGISTER(exporter, pprof);
