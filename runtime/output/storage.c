#include "runtime/output/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/output/early_snapshots.h"
#include "runtime/output/kept_binaries.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/identity.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/mutex.h"
#include "runtime/system/reserve.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

bool (*_Atomic profrt_job_saver)(enum process_state state, int detail);
bool profrt_leaves_no_record;

static char own_file[PATH_MAX]; /* empty until it has been written */
static struct prof_mutex saving;
static bool final_record_saved;

/* The process's own file, held open for when its path is out of reach. */
static struct {
    bool is_wanted, is_open;
    int descriptor;
    struct stat status;
} kept_file;

void profrt_storage_forked(void)
{
    profrt_job_saver = NULL;
    *own_file = '\0';
    profrt_early_snapshots_forked();
    saving = (struct prof_mutex){.holder = NULL};
    final_record_saved = false;
    kept_file.is_wanted = kept_file.is_open = false;
}

static bool replace_own_file(const struct writer *content, bool durably, bool keep_old_if_moved)
{
    static char path[PATH_MAX];
    profrt_format(path, sizeof path, "%s/%d-%016lx" FORMAT_SUFFIX, profrt_run_directory(),
                  profrt_process.id, profrt_process.identity);
    if (!profrt_replace_in_run(path, content->bytes, content->size, durably))
        return false;
    if (strcmp(own_file, path) != 0 && !keep_old_if_moved)
        profrt_remove_from_run(own_file);
    profrt_format(own_file, sizeof own_file, "%s", path);
    return true;
}

static bool replace_with(void *content)
{
    return replace_own_file(content, false, false);
}

static void keep_own_file(void)
{
    kept_file.descriptor = profrt_move_aside(profrt_open(own_file, O_WRONLY));
    kept_file.is_open = !syscall(SYS_fstat, kept_file.descriptor, &kept_file.status);
}

/* The program may have closed it, and given its number to another file. */
static bool overwrite(int descriptor, const struct writer *content)
{
    struct stat status;
    return !syscall(SYS_fstat, descriptor, &status) && status.st_ino == kept_file.status.st_ino &&
           status.st_dev == kept_file.status.st_dev &&
           profrt_write_at(descriptor, 0, content->bytes, content->size) &&
           !syscall(SYS_ftruncate, descriptor, content->size);
}

static bool overwrite_kept_file(const struct writer *content)
{
    if (!kept_file.is_open)
        return false;
    bool is_written = overwrite(kept_file.descriptor, content);
#ifdef SYS_pidfd_getfd
    /* The watcher has descriptors of its own. */
    if (!is_written && !profrt_this_thread) {
        int process = (int)syscall(SYS_pidfd_open, profrt_process.id, 0);
        int copy = (int)syscall(SYS_pidfd_getfd, process, kept_file.descriptor, 0);
        is_written = overwrite(copy, content);
        profrt_close(copy);
        profrt_close(process);
    }
#endif
    return is_written;
}

static void save_own_file(enum process_state state, int detail)
{
    struct writer out = {0};
    format_put_file_header(&out);
    profrt_encode_process(&(struct prof_encoding){.out = &out, .state = state, .detail = detail});
    format_end_block(&out, format_begin_block(&out), BLOCK_END);
    errno = ENOMEM;
    /* A snapshot must reach the disk to outlive its node, and only the watcher waits for that. */
    bool saved = !out.failed && (overwrite_kept_file(&out) ||
                                 replace_own_file(&out, state == STATE_RUNNING, false));
    if (saved && kept_file.is_wanted && !kept_file.is_open)
        keep_own_file();
    if (!saved && errno == EMFILE)
        saved = profrt_with_free_descriptor(replace_with, &out);
    if (!saved && state != STATE_RUNNING) {
        const char *cause = profrt_error_text(errno), *wanted = profrt_run_directory();
        if (!out.failed && profrt_fall_back() && replace_own_file(&out, false, true))
            profrt_warn("cannot write to %s: %s; the profile is in %s", wanted, cause,
                        profrt_run_directory());
        else
            profrt_warn("cannot write the profile to %s: %s", wanted, cause);
    }
    format_writer_free(&out);
}

void profrt_storage_remove_own_file(void)
{
    profrt_begin_work();
    if (profrt_mutex_take(&saving)) {
        profrt_remove_from_run(own_file);
        profrt_remove_early_snapshots();
        profrt_mutex_release(&saving);
    }
    profrt_end_work();
}

struct ending {
    enum process_state state;
    int detail;
    bool is_scheduled;
};

static void save(void *data)
{
    const struct ending *ending = data;
    enum process_state state = ending->state;
    if (!profrt_mutex_take(&saving))
        return;
    profrt_begin_racing();
    bool (*job_saver)(enum process_state, int) = profrt_job_saver;
    bool is_done = state == STATE_RUNNING && final_record_saved;
    if (!is_done && !kept_file.is_wanted)
        is_done = (job_saver && job_saver(state, ending->detail)) ||
                  (ending->is_scheduled && profrt_spool_snapshot());
    if (!is_done)
        save_own_file(state, ending->detail);
    if (state != STATE_RUNNING)
        profrt_flush_spool(false);
    /* One rank does it for the job, and not while it may yet move to the job's run. */
    if (profrt_process.has_samples && profrt_process.rank <= 0 &&
        (state != STATE_RUNNING || !profrt_process.ranks || job_saver))
        profrt_keep_binaries();
    profrt_end_racing();
    final_record_saved |= state == STATE_FINISHED || state == STATE_ABORTED;
    profrt_mutex_release(&saving);
}

void profrt_save(enum process_state state, int detail)
{
    profrt_begin_work();
    if (state != STATE_RUNNING)
        profrt_release_memory();
    profrt_with_ample_stack(save, &(struct ending){state, detail, false});
    profrt_end_work();
}

void profrt_take_snapshot(void)
{
    save(&(struct ending){STATE_RUNNING, 0, true});
}

void profrt_finish_snapshot(void)
{
    if (profrt_mutex_take(&saving)) {
        profrt_flush_spool(true);
        profrt_mutex_release(&saving);
    }
}

void profrt_storage_keep_file(void)
{
    if (kept_file.is_wanted || !profrt_has_record() || profrt_leaves_no_record)
        return;
    kept_file.is_wanted = true;
    profrt_save(STATE_RUNNING, 0);
}

int64_t profrt_next_snapshot(int64_t now)
{
    double seconds = profrt_settings.snapshot > 0 ? profrt_settings.snapshot : 1e9;
    double age = (double)(now - profrt_clock.start_monotonic) / 1e9;
    if (profrt_settings.snapshot > 0 && age + 1 < seconds)
        seconds = age < 1 ? 1 : age; /* a run that is killed young leaves something too */
    return now + (int64_t)(seconds * 1e9);
}
