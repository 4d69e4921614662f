#include "runtime/core/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/mutex.h"
#include "runtime/core/process.h"
#include "runtime/core/reserve.h"
#include "runtime/core/settings.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/run_name.h"

enum {
    LARGE_JOB = 256
};

bool (*_Atomic profrt_job_saver)(enum process_state state, int detail);

static const char *_Atomic run_directory = "";
static const char *fallback_directory;
static char own_file[PATH_MAX]; /* empty until it has been written */
static struct prof_mutex saving;
static bool final_record_saved;

const char *profrt_run_directory(void)
{
    return run_directory;
}

static bool make_directories(char *path)
{
    if (!syscall(SYS_mkdirat, AT_FDCWD, path, 0777) || errno == EEXIST)
        return true;
    char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || slash == path)
        return false;
    *slash = '\0';
    bool made = make_directories(path);
    *slash = '/';
    return made && (!syscall(SYS_mkdirat, AT_FDCWD, path, 0777) || errno == EEXIST);
}

bool profrt_make_run_directory(void)
{
    char path[PATH_MAX];
    return make_directories(profrt_format(path, sizeof path, "%s", run_directory));
}

static bool can_write_in(char *directory)
{
    /* The dot makes a plain file of that name fail. */
    char inside[PATH_MAX];
    profrt_format(inside, sizeof inside, "%s/.", directory);
    return !access(inside, W_OK | X_OK) ||
           (errno == ENOENT && make_directories(directory) && !access(inside, W_OK | X_OK));
}

static void use_directory(const char *parent, const char *name)
{
    char path[PATH_MAX];
    profrt_storage_join(profrt_format(path, sizeof path, "%s/%s", parent, name));
}

/* Moves the run to a private directory among the temporary files. Another user may have planted
   one of that name, so its owner is checked. */
static bool fall_back(void)
{
    struct stat status;
    if (!fallback_directory ||
        !strncmp(run_directory, fallback_directory, strlen(fallback_directory)))
        return false;
    syscall(SYS_mkdirat, AT_FDCWD, fallback_directory, 0700);
    if (lstat(fallback_directory, &status) || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
        return false;
    use_directory(fallback_directory, strrchr(run_directory, '/') + 1);
    return true;
}

/* The note is a link named for the process, whose target is START/RUN. The process's start, which
   exec leaves as it is, tells a note from one that an earlier owner of the number left. */
static char *note_path(char path[PATH_MAX])
{
    return profrt_format(path, PATH_MAX, "%.*s/.exec-%d",
                         (int)(strrchr(run_directory, '/') - run_directory), run_directory,
                         profrt_process.id);
}

static char *start_of_process(char text[64])
{
    char status[1024];
    profrt_read_file("/proc/self/stat", status, sizeof status);
    const char *field = strrchr(status, ')');
    for (int i = 2; field && i < 22; i++)
        field = strchr(field + 1, ' ');
    return profrt_format(text, 64, "%.*s/", field ? (int)strcspn(field + 1, " ") : 0,
                         field ? field + 1 : "");
}

void profrt_storage_hand_over(bool leaving)
{
    char path[PATH_MAX], start[64], target[NAME_MAX + sizeof start];
    if (*profrt_settings.run)
        return;
    syscall(SYS_unlinkat, AT_FDCWD, note_path(path), 0);
    if (leaving)
        syscall(SYS_symlinkat,
                profrt_format(target, sizeof target, "%s%s", start_of_process(start),
                              strrchr(run_directory, '/') + 1),
                AT_FDCWD, path);
}

static void follow_note(const char *parent)
{
    char path[PATH_MAX], start[64], target[NAME_MAX + sizeof start] = "";
    if (*profrt_settings.run || readlink(note_path(path), target, sizeof target - 1) <= 0)
        return;
    profrt_storage_hand_over(false);
    size_t length = strlen(start_of_process(start));
    if (!strncmp(target, start, length) && !strchr(target + length, '/'))
        use_directory(parent, target + length);
}

void profrt_storage_choose(void)
{
    char parent[PATH_MAX] = "", name[RUN_NAME_SIZE];
    const char *temporary = secure_getenv("TMPDIR");
    profrt_format(parent, sizeof parent, "%s/prof-runs-%u",
                  temporary && *temporary == '/' ? temporary : "/tmp", geteuid());
    fallback_directory = profrt_copy_text(parent, strlen(parent));

    /* Absolute, because the program may change directory. */
    const char *wanted = profrt_settings.dir;
    size_t length = *wanted != '/' && getcwd(parent, sizeof parent) ? strlen(parent) : 0;
    profrt_format(parent + length, sizeof parent - length, "%s%s", length ? "/" : "", wanted);
    if (!*profrt_settings.run)
        format_run_name(name, profrt_clock.start_unix, profrt_process.identity);
    use_directory(parent, *profrt_settings.run ? profrt_settings.run : name);

    if (can_write_in(parent)) {
        follow_note(parent);
        return;
    }
    const char *cause = profrt_error_text(errno);
    if (fall_back())
        profrt_warn_once_per_job("cannot write to %s: %s; the profile goes to %s", parent, cause,
                                 run_directory);
    else
        profrt_warn_once_per_job("cannot write to %s: %s; set PROF_DIR", parent, cause);
}

void profrt_storage_join(const char *directory)
{
    const char *copy = profrt_copy_text(directory, strlen(directory));
    if (copy)
        run_directory = copy;
}

void profrt_storage_forked(void)
{
    profrt_job_saver = NULL;
    *own_file = '\0';
    saving = (struct prof_mutex){.holder = NULL};
    final_record_saved = false;
}

/* Removes the run's directory too, if that leaves one that the process has moved out of. */
static void remove_own_file(void)
{
    if (!*own_file)
        return;
    syscall(SYS_unlinkat, AT_FDCWD, own_file, 0);
    *strrchr(own_file, '/') = '\0';
    if (strcmp(own_file, run_directory) != 0)
        syscall(SYS_unlinkat, AT_FDCWD, own_file, AT_REMOVEDIR);
    *own_file = '\0';
}

static bool move_into_run(const char *from, const char *to)
{
    return (*own_file && !syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0)) ||
           (profrt_make_run_directory() &&
            !syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0));
}

static bool replace_own_file(const struct writer *content, bool durably, bool keep_old_if_moved)
{
    static char path[PATH_MAX], temporary[PATH_MAX];
    profrt_format(path, sizeof path, "%s/%d-%016lx" FORMAT_SUFFIX, run_directory, profrt_process.id,
                  profrt_process.identity);
    /* Beside the run, so that a run's directory is never left without a profile in it. */
    profrt_format(temporary, sizeof temporary, "%.*s/.%016lx.new",
                  (int)(strrchr(run_directory, '/') - run_directory), run_directory,
                  profrt_process.identity);
    int descriptor = profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0 && errno == ENOENT && profrt_make_run_directory())
        descriptor = profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return false;
    /* A network file system may report a full disk only at close. */
    bool written = profrt_write_all(descriptor, content->bytes, content->size) &&
                   (!durably || !syscall(SYS_fdatasync, descriptor) || errno == EINVAL);
    int error = errno;
    if (syscall(SYS_close, descriptor) || !written || !move_into_run(temporary, path)) {
        error = written ? errno : error;
        syscall(SYS_unlinkat, AT_FDCWD, temporary, 0);
        errno = error;
        return false;
    }
    if (strcmp(own_file, path) != 0 && !keep_old_if_moved)
        remove_own_file();
    profrt_format(own_file, sizeof own_file, "%s", path);
    return true;
}

static bool replace_with(void *content)
{
    return replace_own_file(content, false, false);
}

static void save_own_file(enum process_state state, int detail)
{
    struct writer out = {0};
    format_put_file_header(&out);
    profrt_encode_process(&(struct prof_encoding){.out = &out, .state = state, .detail = detail});
    format_end_block(&out, format_begin_block(&out), BLOCK_END);
    errno = ENOMEM;
    /* A snapshot must reach the disk to outlive its node, and only the watcher waits for that. */
    bool saved = !out.failed && replace_own_file(&out, state == STATE_RUNNING, false);
    if (!saved && errno == EMFILE)
        saved = profrt_with_free_descriptor(replace_with, &out);
    if (!saved && state != STATE_RUNNING) {
        const char *cause = profrt_error_text(errno), *wanted = run_directory;
        if (!out.failed && fall_back() && replace_own_file(&out, false, true))
            profrt_warn("cannot write to %s: %s; the profile is in %s", wanted, cause,
                        run_directory);
        else
            profrt_warn("cannot write the profile to %s: %s", wanted, cause);
    }
    format_writer_free(&out);
}

void profrt_storage_remove_own_file(void)
{
    profrt_begin_work();
    if (profrt_mutex_take(&saving)) {
        remove_own_file();
        profrt_mutex_release(&saving);
    }
    profrt_end_work();
}

struct ending {
    enum process_state state;
    int detail;
};

static void save(void *data)
{
    const struct ending *ending = data;
    enum process_state state = ending->state;
    if (!profrt_mutex_take(&saving))
        return;
    profrt_begin_racing();
    bool (*job_saver)(enum process_state, int) = profrt_job_saver;
    if (!(final_record_saved && state == STATE_RUNNING) &&
        !(job_saver && job_saver(state, ending->detail)))
        save_own_file(state, ending->detail);
    profrt_end_racing();
    final_record_saved |= state == STATE_FINISHED || state == STATE_ABORTED;
    profrt_mutex_release(&saving);
}

void profrt_save(enum process_state state, int detail)
{
    profrt_begin_work();
    if (state != STATE_RUNNING)
        profrt_release_memory();
    profrt_with_ample_stack(save, &(struct ending){state, detail});
    profrt_end_work();
}

int64_t profrt_next_snapshot(int64_t now)
{
    double seconds = profrt_settings.snapshot > 0 ? profrt_settings.snapshot : 1e9;
    double age = (double)(now - profrt_clock.start_monotonic) / 1e9;
    int ranks = profrt_process.ranks;
    if (ranks > LARGE_JOB && age < seconds / 2)
        seconds *=
            0.5 + 0.5 * profrt_process.rank / ranks; /* so that they do not all write at once */
    else if (ranks <= LARGE_JOB && profrt_settings.snapshot > 0 && age + 1 < seconds)
        seconds = age < 1 ? 1 : age; /* a run that is killed young leaves something too */
    return now + (int64_t)(seconds * 1e9);
}
