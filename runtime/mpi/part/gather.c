/* The file streams up the tree in pieces of a fixed size, already in the order of ranks, and only
   rank 0 writes. So no rank's memory grows with the job, and no shared file system is needed. */
#include "runtime/mpi/part/gather.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/mpi/part/names.h"
#include "runtime/mpi/part/node_file.h"
#include "runtime/mpi/part/slots.h"
#include "runtime/mpi/part/state.h"
#include "runtime/mpi/part/team.h"
#include "runtime/output/run_directory.h"
#include "runtime/output/storage.h"
#include "runtime/record/warning.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    PIECE = 1 << 20, /* a shorter one is a rank's last */
    /* Room for what a record gains after MPI_Finalize; one that gains more is appended. */
    SPARE_BYTES = 512,
};

static struct {
    unsigned char bytes[PIECE];
    size_t size;
    int file, error; /* on rank 0 */
} stream;

static void flush(void)
{
    if (profrt_process.rank)
        profrt_mpi_send_to(parent_rank(), stream.bytes, stream.size);
    else if (!stream.error && !profrt_write_all(stream.file, stream.bytes, stream.size))
        stream.error = errno;
    stream.size = 0;
}

/* Zeros, if `bytes` is NULL. */
static void put(const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done < PIECE - stream.size ? size - done : PIECE - stream.size;
        if (bytes)
            memcpy(stream.bytes + stream.size, (const char *)bytes + done, part);
        else
            memset(stream.bytes + stream.size, 0, part);
        if ((stream.size += part) == PIECE)
            flush();
    }
}

static void put_empty_block(enum block_type type, size_t whole_size)
{
    struct block_header header = format_block_header(type, "", whole_size - sizeof header);
    put(&header, sizeof header);
    put(NULL, header.size);
}

static void put_descendants(void)
{
    static unsigned char piece[PIECE];
    FOR_EACH_CHILD (child) {
        size_t size;
        do {
            size = profrt_mpi_receive_from(child, piece, PIECE);
            put(piece, size);
        } while (size == PIECE);
    }
}

/* On rank 0. Returns 0, or why there is no file. */
static int close_file(const char *temporary, const char *path)
{
    if (stream.file >= 0 && (close(stream.file) || (!stream.error && rename(temporary, path))))
        stream.error = stream.error ? stream.error : errno;
    if (stream.error && stream.file >= 0)
        unlink(temporary);
    return stream.error;
}

/* Returns 0, or on all ranks why there is no file. */
static int write_file(const struct writer *head, const struct writer *record,
                      const struct slot_pair *slots)
{
    char temporary[PATH_MAX];
    profrt_format(temporary, sizeof temporary, "%s.new", slots->path);
    if (!profrt_process.rank) {
        stream.file =
            profrt_make_run_directory() ? profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL) : -1;
        stream.error = stream.file < 0 ? errno : head->failed ? ENOMEM : 0;
    }
    put(head->bytes, head->size);
    if (slots->capacity) {
        put(record->bytes, record->size);
        put_empty_block(BLOCK_PADDING, slots->capacity - record->size);
        put_empty_block(BLOCK_PADDING, slots->capacity);
    }
    put_descendants();
    if (!profrt_process.rank)
        put_empty_block(BLOCK_END, sizeof(struct block_header));
    flush();
    int error = profrt_process.rank ? 0 : close_file(temporary, slots->path);
    profrt_mpi_broadcast(&error, sizeof error);
    return error;
}

void profrt_mpi_gather(enum process_state state)
{
    static struct slot_pair slots = {.spare = 1};
    struct writer head = {0}, record = {0};
    /* A rank may have moved to a fallback directory of its own. */
    profrt_format(slots.path, sizeof slots.path, "%s/job-%016lx" FORMAT_SUFFIX,
                  profrt_run_directory(), profrt_mpi_job.identity);
    profrt_mpi_broadcast(slots.path, sizeof slots.path);
    if (!profrt_process.rank)
        format_put_file_header(&head);
    slots.shared_regions = profrt_mpi_share_names(&head);

    profrt_begin_work();
    profrt_encode_process(&(struct prof_encoding){
        .out = &record, .state = state, .shared_regions = slots.shared_regions});
    profrt_end_work();
    slots.capacity = record.failed ? 0 : record.size + record.size / 32 + SPARE_BYTES;
    slots.offset = head.size + profrt_mpi_sum_before(head.size + 2 * slots.capacity);

    int error = write_file(&head, &record, &slots);
    format_writer_free(&head);
    format_writer_free(&record);
    if (error) {
        profrt_warn_once_per_job("cannot write %s: %s; each rank saves its own profile", slots.path,
                                 profrt_error_text(error));
        profrt_save(state, 0);
        return;
    }
    profrt_mpi_move_to_slots(&slots);
    profrt_storage_remove_own_file(); /* which also waits for a snapshot that is under way */
    profrt_mpi_barrier();
    profrt_mpi_remove_node_file();
}
