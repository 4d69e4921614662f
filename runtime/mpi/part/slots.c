#include "runtime/mpi/part/slots.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/pages.h"
#include "runtime/output/encode.h"
#include "runtime/system/system.h"

enum {
    PAGE = 4096,
    LOCK_TRIES = 400,
};

static struct slot_pair *_Atomic in_job_file;

static bool pad(int file, uint64_t offset, uint64_t size)
{
    struct block_header header = format_block_header(BLOCK_PADDING, NULL, size - sizeof header);
    return profrt_write_at(file, offset, &header, sizeof header);
}

static bool is_on_nfs(const char *path)
{
    struct statfs system;
    return !syscall(SYS_statfs, path, &system) && system.f_type == NFS_SUPER_MAGIC;
}

/* On NFS an append is atomic only under a lock. Closing the file frees it. */
static bool lock(int file)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (!syscall(SYS_fcntl, file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}))
            return true;
        if (errno != EAGAIN && errno != EACCES)
            break;
        profrt_sleep(5000000);
    }
    return false;
}

/* Appends zeros, which readers pass over, so a rank that dies here harms nobody. */
static bool claim(struct slot_pair *slots, int file, size_t record_size, bool needs_lock)
{
    uint64_t capacity = (record_size + record_size / 2 + PAGE) / PAGE * PAGE + PAGE;
    void *zeros = pages_new(2 * capacity);
    bool is_claimed = zeros && (!needs_lock || lock(file)) &&
                      !syscall(SYS_fcntl, file, F_SETFL, O_APPEND) &&
                      profrt_write_all(file, zeros, 2 * capacity);
    pages_free(zeros, 2 * capacity);
    long end = syscall(SYS_lseek, file, 0L, SEEK_CUR);
    if (!is_claimed || end < 0 || syscall(SYS_fcntl, file, F_SETFL, 0))
        return false;
    slots->offset = (uint64_t)end - 2 * capacity;
    slots->capacity = capacity;
    slots->spare = 0;
    return pad(file, slots->offset + capacity, capacity);
}

/* The slot reads as padding until its header is written, last. */
static bool fill(struct slot_pair *slots, int file, const struct writer *record, bool is_final)
{
    size_t header = sizeof(struct block_header);
    uint64_t slot = slots->offset + slots->spare * slots->capacity;
    if (!pad(file, slot, slots->capacity) ||
        !profrt_write_at(file, slot + header, record->bytes + header, record->size - header) ||
        !pad(file, slot + record->size, slots->capacity - record->size) ||
        !profrt_write_at(file, slot, record->bytes, header))
        return false;
    slots->spare ^= 1;
    /* Readers would only decode the older record and drop it. */
    if (is_final)
        pad(file, slots->offset + slots->spare * slots->capacity, slots->capacity);
    return true;
}

static bool store(struct slot_pair *slots, const struct writer *record, bool is_final)
{
    /* Otherwise NFS may write back a whole cached page, with a stale copy of a neighbour's slot. */
    bool on_nfs = is_on_nfs(slots->path);
    int file = profrt_open(slots->path, O_RDWR | (on_nfs ? O_DSYNC : 0));
    if (file < 0)
        return false;
    bool is_stored = (record->size + sizeof(struct block_header) <= slots->capacity ||
                      claim(slots, file, record->size, on_nfs)) &&
                     fill(slots, file, record, is_final);
    return !syscall(SYS_close, file) && is_stored;
}

bool profrt_mpi_save_in_slot(enum process_state state, int detail)
{
    struct slot_pair *slots = in_job_file;
    if (!slots)
        return false;
    struct writer record = {0};
    profrt_encode_process(&(struct prof_encoding){
        .out = &record, .state = state, .detail = detail, .shared_regions = slots->shared_regions});
    bool is_saved = !record.failed && store(slots, &record, state == STATE_FINISHED);
    format_writer_free(&record);
    return is_saved;
}

void profrt_mpi_move_to_slots(struct slot_pair *slots)
{
    in_job_file = slots;
}
