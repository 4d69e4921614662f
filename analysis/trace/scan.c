#include "analysis/trace/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/readers/native.h"

enum {
    CHUNK_PREFIX = 16, /* holds the numbers before a chunk's compressed records */
    LARGEST_CHUNK = 2 * TRACE_CHUNK_SIZE,
};

struct scan {
    struct trace *trace;
    struct trace_process *process;
    int file;
    uint64_t size, offset;
    struct index streams;
    struct cursor numbers; /* by which the process's record knows the file's regions */
};

int trace_open_file(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static bool read_at(const struct scan *scan, void *bytes, size_t size)
{
    return pread(scan->file, bytes, size, (off_t)scan->offset) == (ssize_t)size;
}

/* Small enough that sums and differences of a few cannot overflow. */
static int64_t read_time(struct cursor *in)
{
    return (int64_t)cursor_index(in, (uint64_t)1 << 62);
}

static void read_regions(struct scan *scan, struct cursor *in)
{
    struct glossary glossary = {0};
    native_read_regions(scan->trace->run, in, &glossary);
    FOR_EACH (region, glossary.regions) {
        uint32_t same = process_region(scan->process->process, cursor_number(&scan->numbers) - 1);
        APPEND(scan->process->regions, same == NONE ? *region : same);
    }
    free(glossary.regions.items);
}

static void read_communicator(struct trace *trace, struct cursor *in)
{
    size_t count = trace->communicators.count;
    if (index_add(&trace->communicator_index, cursor_number(in), count) != count)
        return;
    struct trace_communicator *communicator =
        APPEND(trace->communicators, (struct trace_communicator){0});
    uint64_t ranks = (uint64_t)trace->run->ranks;
    while (cursor_left(in)) {
        uint64_t rank = cursor_number(in), step = trace_unfold_sign(cursor_number(in));
        /* Members that another job started have no rank in this one. */
        for (uint64_t length = cursor_number(in);
             length && rank < ranks && communicator->ranks.count < ranks; length--, rank += step)
            APPEND(communicator->ranks, (uint32_t)rank);
    }
}

static void read_definition(struct scan *scan, uint32_t type, struct cursor *in)
{
    struct trace_clock *clock = &scan->process->clock;
    if (type == TRACE_BLOCK_START) {
        if (cursor_number(in) != scan->process->process->identity)
            cursor_fail(in);
        clock->start_monotonic = read_time(in);
        clock->start_unix = read_time(in);
    } else if (type == TRACE_BLOCK_REGIONS) {
        read_regions(scan, in);
    } else if (type == TRACE_BLOCK_COMMUNICATOR) {
        read_communicator(scan->trace, in);
    } else if (type == TRACE_BLOCK_ALIGNMENT) {
        size_t which = clock->alignment_count ? 1 : 0;
        clock->alignments[which].ticks = cursor_number(in);
        clock->alignments[which].first_rank_nanoseconds = read_time(in);
        clock->alignment_count = which + 1;
    } else if (type == TRACE_BLOCK_PROGRESS) {
        double ticks = (double)cursor_number(in), nanoseconds = (double)cursor_number(in);
        uint64_t complete = cursor_number(in);
        if (ticks > 0 && nanoseconds > 0)
            clock->nanoseconds_per_tick = nanoseconds / ticks;
        if (complete > scan->process->end_ticks)
            scan->process->end_ticks = complete;
    }
}

static bool scan_definition(struct scan *scan, const struct block_header *header)
{
    unsigned char *payload = NEW_ARRAY(unsigned char, header->size);
    struct cursor in = cursor_over(payload, header->size);
    if (read_at(scan, payload, header->size) &&
        format_checksum(payload, header->size) == header->payload_checksum)
        read_definition(scan, header->type, &in);
    else
        in.failed = true;
    if (header->type == TRACE_BLOCK_REGIONS)
        run_own(scan->trace->run, payload);
    else
        free(payload);
    return !in.failed;
}

/* Its checksum is tested when it is read. */
static bool scan_chunk(struct scan *scan, const struct block_header *header)
{
    unsigned char prefix[CHUNK_PREFIX];
    size_t size = header->size < sizeof prefix ? header->size : sizeof prefix;
    if (header->size > LARGEST_CHUNK || !read_at(scan, prefix, size))
        return false;
    struct cursor in = cursor_over(prefix, size);
    uint32_t device = (uint32_t)cursor_number(&in), number = (uint32_t)cursor_number(&in);
    bool has_messages = cursor_number(&in);
    if (in.failed)
        return false;
    struct trace *trace = scan->trace;
    size_t at = index_add(&scan->streams, (uint64_t)device << 32 | number, trace->streams.count);
    if (at == trace->streams.count)
        APPEND(
            trace->streams,
            (struct trace_stream){
                .owner = scan->process,
                .is_device = device,
                .device = device ? device - 1 : 0,
                .number = device ? number : process_thread_number(scan->process->process, number)});
    struct trace_stream *stream = &trace->streams.items[at];
    stream->has_messages |= has_messages && !device;
    trace->chunk_count++;
    APPEND(stream->chunks,
           (struct trace_chunk){scan->offset, (uint32_t)header->size, header->payload_checksum});
    return true;
}

/* Returns what is wrong with the file, or NULL. */
static const char *scan_file(struct scan *scan, uint64_t promised_size)
{
    struct file_header file_header;
    if (!read_at(scan, &file_header, sizeof file_header))
        return "is cut short";
    if (memcmp(file_header.magic, TRACE_MAGIC, sizeof file_header.magic) != 0)
        return "is not a trace";
    if (!file_header.version || file_header.version > TRACE_VERSION)
        return "is of a newer version, or damaged";
    scan->process->version = file_header.version;
    struct block_header header;
    for (scan->offset = sizeof file_header; read_at(scan, &header, sizeof header);
         scan->offset += header.size) {
        if (!native_header_is_sound(&header))
            return "is damaged, and is read up to the damage";
        scan->offset += sizeof header;
        if (scan->offset > scan->size || header.size > scan->size - scan->offset)
            break;
        if (!(header.type == TRACE_BLOCK_CHUNK ? scan_chunk : scan_definition)(scan, &header))
            return "is damaged, and is read up to the damage";
    }
    return scan->size < promised_size ? "is cut short, and is read as far as it goes" : NULL;
}

static char *path_of_file(const struct run *run, const struct process *process,
                          const char *recorded)
{
    struct stat status;
    char *directory = copy_text(run->path);
    bool is_directory = !stat(run->path, &status) && S_ISDIR(status.st_mode);
    char *path = format_text(TRACE_FILE_FORMAT, is_directory ? directory : dirname(directory),
                             process->id, process->identity);
    free(directory);
    if (!*recorded || !access(path, F_OK))
        return path;
    free(path);
    return copy_text(recorded);
}

static void note_early_stop(struct trace *trace, const struct process *process, uint64_t stop)
{
    char *name = trace_process_name(process);
    trace->is_partial |= stop != TRACE_NOT_STOPPED || process->state == STATE_RUNNING;
    if (stop == TRACE_STOPPED_AT_LIMIT)
        trace_note(trace, format_text("The trace of %s stops early, at PROF_TRACE_LIMIT.", name));
    else if (stop == TRACE_STOPPED_BY_ERROR)
        trace_note(trace, format_text("The trace of %s stops early: writing it failed.", name));
    free(name);
}

void trace_scan_process(struct trace *trace, const struct process *process)
{
    const struct section *section = process_section(process, SECTION_TRACE, NULL);
    if (!section)
        return;
    struct cursor in = section->content;
    note_early_stop(trace, process, cursor_number(&in));
    uint64_t promised_size = cursor_number(&in);
    char *path = path_of_file(trace->run, process, cursor_text(&in));

    struct scan scan = {.trace = trace, .file = trace_open_file(path), .numbers = in};
    struct stat status;
    if (scan.file < 0 || fstat(scan.file, &status)) {
        trace_note(trace, format_text("%s cannot be read: %s.", path, strerror(errno)));
        trace->is_partial = true;
        free(path);
    } else {
        /* Until the file says better, as it does after each write. */
        struct trace_clock clock = {.nanoseconds_per_tick = 1};
        scan.process =
            APPEND(trace->processes, (struct trace_process){process, path, .clock = clock});
        scan.size = (uint64_t)status.st_size;
        const char *problem = scan_file(&scan, promised_size);
        trace->is_partial |= problem != NULL;
        if (problem)
            trace_note(trace, format_text("%s %s.", path, problem));
        if (!scan.process->clock.start_unix)
            scan.process->clock.start_unix = (int64_t)fmin(process->start * 1e9, 0x1p62);
    }
    if (scan.file >= 0)
        close(scan.file);
    index_free(&scan.streams);
}
