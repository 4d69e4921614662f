#include "runtime/mpi/part/node_file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/own_io.h"
#include "runtime/format/pages.h"
#include "runtime/mpi/part/node.h"
#include "runtime/mpi/part/state.h"
#include "runtime/output/encode.h"
#include "runtime/output/run_directory.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    ALIGNMENT = 1 << 16 /* the largest size of a page */
};

static char *node_file_path(char path[PATH_MAX])
{
    return profrt_format(path, PATH_MAX, "%s/node-%016lx-%d" FORMAT_SUFFIX, profrt_run_directory(),
                         profrt_mpi_job.identity, profrt_mpi_node.board->leaders_rank);
}

static uint64_t aligned(uint64_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* In a new place, so that a rank that is killed meanwhile leaves its earlier record whole. */
static bool store(int board_file, const struct writer *record)
{
    struct node_board *board = profrt_mpi_node.board;
    struct node_member *self = profrt_mpi_node.self;
    uint64_t offset = board->end ?: aligned(sizeof *board);
    uint64_t old_offset = self->offset, old_size = self->size;
    board->end = offset + aligned(record->size);
    if (!profrt_write_at(board_file, offset, record->bytes, record->size))
        return false;
    self->offset = offset;
    self->size = record->size;
    board->stored++;
    if (old_size)
        syscall(SYS_fallocate, board_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, old_offset,
                aligned(old_size));
    return true;
}

bool profrt_mpi_store_record(enum process_state state, int detail)
{
    struct writer record = {0};
    profrt_encode_process(
        &(struct prof_encoding){.out = &record, .state = state, .detail = detail});
    int board_file = record.failed ? -1 : profrt_mpi_lock_node();
    bool is_stored = board_file >= 0 && store(board_file, &record);
    if (board_file >= 0)
        profrt_unlock_and_close(board_file);
    format_writer_free(&record);
    return is_stored;
}

static void put_record(struct writer *out, int board_file, const struct node_member *member)
{
    void *bytes = member->size ? pages_new(member->size) : NULL;
    if (bytes && own_read_at(board_file, bytes, member->size, member->offset) == (long)member->size)
        format_put_bytes(out, bytes, member->size);
    else
        out->failed |= member->size > 0;
    pages_free(bytes, member->size);
}

/* A record must reach the disk to outlive its node. */
static bool write_and_close(int file, struct writer *out)
{
    bool is_written = file >= 0 && !out->failed && profrt_write_all(file, out->bytes, out->size);
    if (is_written)
        syscall(SYS_fdatasync, file);
    format_writer_free(out);
    return file >= 0 && !syscall(SYS_close, file) && is_written;
}

static bool write_whole(int board_file)
{
    static char path[PATH_MAX];
    struct node_board *board = profrt_mpi_node.board;
    if (board->flushed == board->stored)
        return true;
    struct writer out = {0};
    format_put_file_header(&out);
    for (unsigned i = 0; i < member_count(board); i++)
        put_record(&out, board_file, &board->members[i]);
    format_end_block(&out, format_begin_block(&out), BLOCK_END);
    bool is_written =
        !out.failed && profrt_replace_in_run(node_file_path(path), out.bytes, out.size, true);
    format_writer_free(&out);
    if (!is_written)
        return false;
    board->flushed = board->stored;
    return true;
}

static bool append_own(int board_file)
{
    static char path[PATH_MAX];
    int file = profrt_open(node_file_path(path), O_WRONLY | O_APPEND);
    struct writer out = {0};
    put_record(&out, board_file, profrt_mpi_node.self);
    return write_and_close(file, &out) || write_whole(board_file);
}

static bool with_lock(bool (*write)(int board_file))
{
    int board_file = profrt_mpi_lock_node();
    if (board_file < 0)
        return false;
    bool is_written = write(board_file);
    profrt_unlock_and_close(board_file);
    return is_written;
}

bool profrt_mpi_write_node_file(void)
{
    return with_lock(write_whole);
}

bool profrt_mpi_add_to_node_file(void)
{
    return with_lock(append_own);
}

void profrt_mpi_remove_node_file(void)
{
    char path[PATH_MAX];
    if (profrt_mpi_node.is_leader)
        profrt_remove_file(node_file_path(path));
}
