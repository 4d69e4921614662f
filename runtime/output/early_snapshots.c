#include "runtime/output/early_snapshots.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "runtime/format/cursor.h"
#include "runtime/format/hash.h"
#include "runtime/format/launched_rank.h"
#include "runtime/format/own_io.h"
#include "runtime/format/pages.h"
#include "runtime/output/encode.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/identity.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define TIME_FOR_OTHERS (200 * MILLISECOND)

enum {
    MOST_TRIES = 3
};

/* Records follow it. It is as long as a file's header, so that both are read alike. */
struct spool_header {
    int64_t created, unused;
};

static char spool_path[PATH_MAX];   /* empty unless it may hold a snapshot of this process */
static char written_path[PATH_MAX]; /* empty unless this process has written the node's file */

void profrt_early_snapshots_forked(void)
{
    *spool_path = *written_path = '\0';
}

/* Each program has a file of its own, since it is removed when that program starts MPI. */
static uint64_t node_key(void)
{
    struct utsname system = {0};
    syscall(SYS_uname, &system);
    uint64_t hash = site_hash_text(text_key(profrt_run_directory()), system.nodename);
    return site_finish_key(site_hash_text(hash, (const char *)getauxval(AT_EXECFN)));
}

/* Whoever had the lock before may have removed the spool. */
static int lock_spool(int flags, struct stat *status)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        int spool = profrt_open_locked(spool_path, O_RDWR | O_NOFOLLOW | flags);
        if (spool < 0 || (!syscall(SYS_fstat, spool, status) && status->st_nlink))
            return spool;
        profrt_unlock_and_close(spool);
    }
    return -1;
}

static bool append_to_spool(const struct writer *record)
{
    struct stat status;
    int spool = lock_spool(O_CREAT, &status);
    if (spool < 0)
        return false;
    struct spool_header header = {.created = profrt_nanoseconds(CLOCK_MONOTONIC)};
    uint64_t end = (uint64_t)status.st_size ?: sizeof header;
    bool is_added = (status.st_size || profrt_write_at(spool, 0, &header, sizeof header)) &&
                    profrt_write_at(spool, end, record->bytes, record->size);
    if (!is_added && status.st_size)
        syscall(SYS_ftruncate, spool, end);
    else if (!is_added)
        profrt_remove_file(spool_path);
    profrt_unlock_and_close(spool);
    return is_added;
}

bool profrt_spool_snapshot(void)
{
    char name[32];
    if (profrt_process.rank < 0 || profrt_process.ranks == 1 || profrt_process.forked)
        return false;
    struct writer record = {0};
    profrt_encode_process(&(struct prof_encoding){.out = &record, .state = STATE_RUNNING});
    profrt_format(name, sizeof name, "early-%016lx", node_key());
    bool is_added =
        !record.failed && format_node_path(spool_path, name) && append_to_spool(&record);
    format_writer_free(&record);
    if (!is_added)
        *spool_path = '\0';
    return is_added;
}

struct record {
    const unsigned char *bytes;
    size_t size;
    uint64_t identity;
};

static bool next_record(struct cursor *in, struct record *record)
{
    struct block_header header;
    record->bytes = in->next;
    cursor_bytes(in, &header, sizeof header);
    if (header.type != BLOCK_PROCESS || header.size > cursor_left(in))
        return false;
    struct cursor sections = cursor_over(in->next, header.size), process = {0};
    const char *tag;
    cursor_section(&sections, &tag, &process);
    in->next += header.size;
    record->size = sizeof header + header.size;
    record->identity = cursor_number(&process);
    return true;
}

static bool has_record_of(struct cursor in, uint64_t identity)
{
    for (struct record record; next_record(&in, &record);)
        if (record.identity == identity)
            return true;
    return false;
}

/* Adds those records of a file that no later one replaces, in the file or in `newer`. */
static void put_latest(struct writer *out, struct cursor in, struct cursor newer)
{
    for (struct record record; next_record(&in, &record);)
        if (!has_record_of(in, record.identity) && !has_record_of(newer, record.identity))
            format_put_bytes(out, record.bytes, record.size);
}

struct records {
    unsigned char *bytes;
    size_t size;
    struct cursor in;
};

static struct records read_records(int file)
{
    long size = syscall(SYS_lseek, file, 0L, SEEK_END);
    struct records records = {.bytes = size > 0 ? pages_new((size_t)size) : NULL,
                              .size = (size_t)size};
    if (records.bytes && own_read_at(file, records.bytes, size, 0) == size) {
        records.in = cursor_over(records.bytes, records.size);
        cursor_bytes(&records.in, &(struct file_header){0}, sizeof(struct file_header));
    }
    return records;
}

/* A rank that is late for this round keeps its snapshot of the round before. */
static void merge_into_run(int spool)
{
    static char path[PATH_MAX];
    profrt_format(path, sizeof path, "%s/%s" FORMAT_SUFFIX, profrt_run_directory(),
                  basename(spool_path));
    int file = profrt_open(path, O_RDONLY);
    struct records older = read_records(file), newer = read_records(spool);
    profrt_close(file);
    struct writer out = {0};
    format_put_file_header(&out);
    put_latest(&out, older.in, newer.in);
    put_latest(&out, newer.in, (struct cursor){0});
    format_end_block(&out, format_begin_block(&out), BLOCK_END);
    if (!out.failed && profrt_replace_in_run(path, out.bytes, out.size, true))
        profrt_format(written_path, sizeof written_path, "%s", path);
    format_writer_free(&out);
    pages_free(older.bytes, older.size);
    pages_free(newer.bytes, newer.size);
}

void profrt_flush_spool(bool can_wait)
{
    struct stat status;
    int spool = *spool_path ? lock_spool(0, &status) : -1;
    if (spool < 0) {
        *spool_path = '\0';
        return;
    }
    struct spool_header header = {0};
    own_read_at(spool, &header, sizeof header, 0);
    if (!can_wait || profrt_nanoseconds(CLOCK_MONOTONIC) - header.created >= TIME_FOR_OTHERS) {
        merge_into_run(spool);
        profrt_remove_file(spool_path);
        *spool_path = '\0';
    }
    profrt_unlock_and_close(spool);
}

void profrt_remove_early_snapshots(void)
{
    if (*spool_path)
        profrt_remove_file(spool_path);
    profrt_remove_from_run(written_path);
    *spool_path = '\0';
}
