#include "runtime/output/run_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/run_name.h"
#include "runtime/format/scan.h"
#include "runtime/output/launch.h"
#include "runtime/record/identity.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/arena.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define NOTES ".exec"

static const char *_Atomic run_directory = "";
static const char *temporary_directory;

const char *profrt_run_directory(void)
{
    return run_directory;
}

char *profrt_beside_run(char path[PATH_MAX], const char *name)
{
    const char *run = run_directory;
    return profrt_format(path, PATH_MAX, "%.*s%s", (int)(basename(run) - run), run, name);
}

/* The program's umask may shut out even the owner. */
static bool make_directory(const char *path, unsigned mode)
{
    struct stat status;
    if (syscall(SYS_mkdirat, AT_FDCWD, path, mode))
        return errno == EEXIST;
    if (!syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) && (status.st_mode & 0700) != 0700)
        syscall(SYS_fchmodat, AT_FDCWD, path, (status.st_mode & 07777) | 0700);
    return true;
}

bool profrt_make_directories(char *path)
{
    if (make_directory(path, 0777))
        return true;
    char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || slash == path)
        return false;
    *slash = '\0';
    bool made = profrt_make_directories(path);
    *slash = '/';
    return made && make_directory(path, 0777);
}

bool profrt_make_run_directory(void)
{
    char path[PATH_MAX];
    return profrt_make_directories(profrt_format(path, sizeof path, "%s", run_directory));
}

bool profrt_replace_in_run(const char *path, const void *bytes, size_t size, bool durably)
{
    /* Beside the run, so that a run's directory is never left without a profile in it. */
    static char temporary[PATH_MAX];
    char name[32];
    profrt_beside_run(temporary,
                      profrt_format(name, sizeof name, ".%016lx.new", profrt_process.identity));
    int file = profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0 && errno == ENOENT && profrt_make_run_directory())
        file = profrt_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return false;
    bool is_written = profrt_write_all(file, bytes, size) &&
                      (!durably || !syscall(SYS_fdatasync, file) || errno == EINVAL);
    int error = errno;
    /* A network file system may report a full disk only at close. */
    if (!syscall(SYS_close, file) && is_written &&
        (profrt_rename(temporary, path) ||
         (profrt_make_run_directory() && profrt_rename(temporary, path))))
        return true;
    error = is_written ? errno : error;
    profrt_remove_file(temporary);
    errno = error;
    return false;
}

void profrt_remove_from_run(char *path)
{
    if (!*path)
        return;
    profrt_remove_file(path);
    *strrchr(path, '/') = '\0';
    if (strcmp(path, run_directory) != 0)
        profrt_remove_directory(path);
    *path = '\0';
}

static bool can_write_in(char *directory)
{
    /* The dot makes a plain file of that name fail. */
    char inside[PATH_MAX];
    profrt_format(inside, sizeof inside, "%s/.", directory);
    return !access(inside, W_OK | X_OK) ||
           (errno == ENOENT && profrt_make_directories(directory) && !access(inside, W_OK | X_OK));
}

static void use_directory(const char *parent, const char *name)
{
    char path[PATH_MAX];
    profrt_join_run(profrt_format(path, sizeof path, "%s/%s", parent, name));
}

/* Another user may have planted a directory of that name, so its owner is checked. */
bool profrt_fall_back(void)
{
    struct stat status;
    char fallback_directory[PATH_MAX];
    profrt_format(fallback_directory, sizeof fallback_directory, "%s/prof-runs-%u",
                  temporary_directory ?: "/tmp", geteuid());
    if (scan_has_prefix(run_directory, fallback_directory))
        return false;
    make_directory(fallback_directory, 0700);
    if (lstat(fallback_directory, &status) || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
        return false;
    use_directory(fallback_directory, basename(run_directory));
    return true;
}

/* The note is a link named for the process, whose target is START/RUN. The process's start, which
   exec leaves as it is, tells a note from one that an earlier owner of the number left. Notes have
   a directory of their own, whose absence a node's cache knows once one rank has looked. */
static char *note_path(char path[PATH_MAX])
{
    char name[32];
    return profrt_beside_run(path,
                             profrt_format(name, sizeof name, NOTES "/%d", profrt_process.id));
}

static char *start_of_process(char text[64])
{
    return profrt_format(text, 64, "%lu/", format_process_field(profrt_getpid(), FIELD_START));
}

void profrt_hand_run_over(bool leaving)
{
    char path[PATH_MAX], start[64], target[NAME_MAX + sizeof start];
    if (*profrt_settings.run)
        return;
    profrt_remove_file(note_path(path));
    if (!leaving) {
        profrt_remove_directory(profrt_beside_run(path, NOTES));
        return;
    }
    profrt_format(target, sizeof target, "%s%s", start_of_process(start), basename(run_directory));
    /* Another process may remove the directory in between. */
    for (int tries = 0; tries < 8 && make_directory(profrt_beside_run(path, NOTES), 0777); tries++)
        if (!syscall(SYS_symlinkat, target, AT_FDCWD, note_path(path)) || errno != ENOENT)
            break;
}

static void follow_note(const char *parent)
{
    char path[PATH_MAX], start[64], target[NAME_MAX + sizeof start] = "";
    if (*profrt_settings.run || readlink(note_path(path), target, sizeof target - 1) <= 0)
        return;
    profrt_hand_run_over(false);
    size_t length = strlen(start_of_process(start));
    if (!strncmp(target, start, length) && !strchr(target + length, '/'))
        use_directory(parent, target + length);
}

void profrt_choose_run(void)
{
    char parent[PATH_MAX] = "", name[NAME_MAX + 1];
    const char *temporary = secure_getenv("TMPDIR");
    if (temporary && *temporary == '/')
        temporary_directory = profrt_copy_text(temporary, strlen(temporary));

    /* Absolute, because the program may change directory. */
    const char *wanted = profrt_settings.dir;
    size_t length = *wanted != '/' && getcwd(parent, sizeof parent) ? strlen(parent) : 0;
    profrt_format(parent + length, sizeof parent - length, "%s%s", length ? "/" : "", wanted);
    if (*profrt_settings.run)
        profrt_format(name, sizeof name, "%s", profrt_settings.run);
    else
        format_run_name(name, profrt_clock.start_unix, profrt_process.identity);

    bool can_write = can_write_in(parent);
    const char *cause = profrt_error_text(errno);
    profrt_find_run_of_job(parent, name, *profrt_settings.run);
    use_directory(parent, name);
    if (can_write)
        follow_note(parent);
    else if (profrt_fall_back())
        profrt_warn_once_per_job("cannot write to %s: %s; the profile goes to %s", parent, cause,
                                 run_directory);
    else
        profrt_warn_once_per_job("cannot write to %s: %s; set PROF_DIR", parent, cause);
}

void profrt_join_run(const char *directory)
{
    const char *copy = profrt_copy_text(directory, strlen(directory));
    if (copy)
        run_directory = copy;
}
