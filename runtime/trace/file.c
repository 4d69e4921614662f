#include "runtime/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/mutex.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"
#include "runtime/trace/compress.h"
#include "runtime/trace/window.h"

enum {
    WORTH_WRITING = 256 * 1024,
    /* A failure may pass, as when the program has used up its descriptors for a moment. */
    MOST_WAITING = 16 * 1024 * 1024,
    ROOM_FOR_THE_END = 1024,
    LARGEST_MARGIN = 8 * 1024 * 1024,
};

static struct {
    struct prof_mutex lock;
    struct writer waiting;
    size_t next_attempt; /* the size of `waiting` at which to write it */
    uint64_t written;
    const struct prof_region *last_region;
    const char *directory; /* of `path`; NULL until the file exists */
    char path[PATH_MAX];
    enum trace_stop stop;
    bool drops_chunks, has_warned;
} file;

static void end_block(size_t mark, enum trace_block type)
{
    format_end_block(&file.waiting, mark, (enum block_type)type);
}

static void put_numbers(enum trace_block type, const uint64_t *numbers, size_t count)
{
    size_t block = format_begin_block(&file.waiting);
    format_put_numbers(&file.waiting, numbers, count);
    end_block(block, type);
}

void trace_file_start(void)
{
    format_writer_free(&file.waiting);
    memset(&file, 0, sizeof file);
    file.next_attempt = WORTH_WRITING;
    struct file_header header = {TRACE_MAGIC, TRACE_VERSION};
    format_put_bytes(&file.waiting, &header, sizeof header);
    const uint64_t start[] = {profrt_process.identity, (uint64_t)profrt_clock.start_monotonic,
                              (uint64_t)profrt_clock.start_unix};
    put_numbers(TRACE_BLOCK_START, start, sizeof start / sizeof *start);
}

/* Gives the file its name, or takes it along when the process has joined another run. */
static bool follow_run_directory(void)
{
    static char wanted[PATH_MAX];
    const char *directory = profrt_run_directory();
    if (directory == file.directory)
        return true;
    profrt_format(wanted, sizeof wanted, TRACE_FILE_FORMAT, directory, profrt_process.id,
                  profrt_process.identity);
    if (!profrt_make_run_directory())
        return false;
    if (file.written && strcmp(wanted, file.path) != 0) {
        /* Across file systems it stays where it is, and the process's record says where. */
        if (!profrt_rename(file.path, wanted))
            return true;
        profrt_remove_directory(file.directory);
    }
    memcpy(file.path, wanted, sizeof wanted);
    file.directory = directory;
    return true;
}

/* Writing at a known offset means that a failed attempt can simply be repeated. */
static bool write_waiting(void)
{
    errno = ENOMEM;
    if (file.waiting.failed || !follow_run_directory())
        return false;
    int descriptor = profrt_open(file.path, O_WRONLY | (file.written ? 0 : O_CREAT));
    if (descriptor < 0 && errno == ENOENT && !file.written && profrt_make_run_directory())
        descriptor = profrt_open(file.path, O_WRONLY | O_CREAT);
    if (descriptor < 0)
        return false;
    bool written = profrt_write_at(descriptor, file.written, file.waiting.bytes, file.waiting.size);
    if (syscall(SYS_close, descriptor) || !written)
        return false;
    file.written += file.waiting.size;
    file.waiting.size = 0;
    return true;
}

static void stop(enum trace_stop cause)
{
    file.stop = file.stop ? file.stop : cause;
    file.drops_chunks |= cause == TRACE_STOPPED_BY_ERROR;
    trace_window_stop();
}

static void warn_of_failure(void)
{
    if (!file.has_warned)
        profrt_warn("cannot write the trace to %s: %s; it stops early", profrt_run_directory(),
                    profrt_error_text(errno));
    file.has_warned = true;
}

/* The pair of clocks lets a reader turn ticks into time even if the process is then killed. */
static void put_progress(int64_t complete_ticks)
{
    int64_t ticks = profrt_ticks() - profrt_clock.start_ticks;
    const uint64_t progress[] = {
        (uint64_t)ticks,
        (uint64_t)((double)ticks * profrt_nanoseconds_per_tick()),
        complete_ticks > profrt_clock.start_ticks && !file.drops_chunks
            ? (uint64_t)(complete_ticks - profrt_clock.start_ticks)
            : 0,
    };
    put_numbers(TRACE_BLOCK_PROGRESS, progress, sizeof progress / sizeof *progress);
}

static void put_new_regions(void)
{
    const struct prof_region *region = file.last_region ? file.last_region->next : profrt_regions;
    if (!region)
        return;
    size_t block = format_begin_block(&file.waiting);
    for (const char *previous_file = NULL; region; region = region->next) {
        profrt_encode_region(&file.waiting, region, previous_file);
        previous_file = region->file;
        file.last_region = region;
    }
    end_block(block, TRACE_BLOCK_REGIONS);
}

void trace_file_add_numbers(enum trace_block type, const uint64_t *numbers, size_t count)
{
    if (!profrt_mutex_take(&file.lock))
        return;
    put_numbers(type, numbers, count);
    profrt_mutex_release(&file.lock);
}

void trace_file_add_communicator(uint64_t identity, const int *world_ranks, int size)
{
    if (!profrt_mutex_take(&file.lock))
        return;
    if (!file.stop) {
        size_t block = format_begin_block(&file.waiting);
        format_put_number(&file.waiting, identity);
        /* As runs with a constant step, or every rank would store a list as long as the job. */
        for (int first = 0, end; first < size; first = end) {
            int64_t step =
                first + 1 < size ? (int64_t)world_ranks[first + 1] - world_ranks[first] : 0;
            for (end = first + 1; end < size && world_ranks[end] == world_ranks[end - 1] + step;)
                end++;
            format_put_number(&file.waiting, (uint32_t)world_ranks[first]);
            format_put_number(&file.waiting, trace_fold_sign((uint64_t)step));
            format_put_number(&file.waiting, (uint32_t)(end - first));
        }
        end_block(block, TRACE_BLOCK_COMMUNICATOR);
    }
    profrt_mutex_release(&file.lock);
}

/* Recording stops short of the limit, to leave room for what the threads' buffers still hold. */
static bool fits(size_t size)
{
    double limit = profrt_settings.trace_limit * 1024 * 1024;
    double total = (double)(file.written + file.waiting.size + size + ROOM_FOR_THE_END);
    double margin = limit / 8 < LARGEST_MARGIN ? limit / 8 : LARGEST_MARGIN;
    if (limit <= 0 || total <= limit - margin)
        return true;
    if (!file.stop)
        profrt_warn_once_per_job("the trace has reached PROF_TRACE_LIMIT, and stops here; "
                                 "the profile goes on");
    stop(TRACE_STOPPED_AT_LIMIT);
    file.drops_chunks = total > limit;
    return !file.drops_chunks;
}

static void put_chunk(struct stream_name name, bool has_messages, const void *bytes, size_t size)
{
    put_new_regions();
    if (!fits(size))
        return;
    size_t block = format_begin_block(&file.waiting);
    format_put_number(&file.waiting, name.device);
    format_put_number(&file.waiting, name.number);
    format_put_number(&file.waiting, has_messages);
    format_put_bytes(&file.waiting, bytes, size);
    end_block(block, TRACE_BLOCK_CHUNK);
    if (file.waiting.size < file.next_attempt && !file.waiting.failed)
        return;
    put_progress(0);
    if (!write_waiting() && (file.waiting.size > MOST_WAITING || file.waiting.failed)) {
        warn_of_failure();
        stop(TRACE_STOPPED_BY_ERROR);
    }
    file.next_attempt = 2 * file.waiting.size + WORTH_WRITING;
}

void trace_file_add_chunk(struct stream_name name, bool has_messages, const void *records,
                          size_t size)
{
    struct compressor *compressor = compressor_borrow();
    const void *compressed = compressor ? compressor_run(compressor, records, &size) : NULL;
    if (profrt_mutex_take(&file.lock)) {
        if (!compressed) {
            errno = ENOMEM;
            warn_of_failure();
            stop(TRACE_STOPPED_BY_ERROR);
        } else if (!file.drops_chunks) {
            put_chunk(name, has_messages, compressed, size);
        }
        profrt_mutex_release(&file.lock);
    }
    if (compressor)
        compressor_return(compressor);
}

void trace_file_save(struct prof_encoding *encoding, int64_t ticks)
{
    bool written = false;
    if (profrt_mutex_take(&file.lock)) {
        put_progress(ticks);
        written = write_waiting();
        if (!written && encoding->state != STATE_RUNNING)
            warn_of_failure();
        profrt_mutex_release(&file.lock);
    }
    size_t section = format_begin_section(encoding->out, SECTION_TRACE);
    format_put_number(encoding->out, written ? file.stop : TRACE_STOPPED_BY_ERROR);
    format_put_number(encoding->out, file.written);
    format_put_text(encoding->out,
                    file.directory && file.directory != profrt_run_directory() ? file.path : "");
    /* Readers give some of the record's regions better names, which the trace should share. */
    for (const struct prof_region *region = profrt_regions; region; region = region->next)
        format_put_number(encoding->out,
                          region->excluded ? 0 : 1 + profrt_encoded_region(encoding, region));
    format_end_section(encoding->out, section);
}
