#include "runtime/core/run_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/arena.h"
#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/run_name.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"

static const char *_Atomic run_directory = "";
static const char *fallback_directory;

const char *profrt_run_directory(void)
{
    return run_directory;
}

char *profrt_beside_run(char path[PATH_MAX], const char *name)
{
    const char *run = run_directory;
    return profrt_format(path, PATH_MAX, "%.*s%s", (int)(basename(run) - run), run, name);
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
    profrt_join_run(profrt_format(path, sizeof path, "%s/%s", parent, name));
}

/* Another user may have planted a directory of that name, so its owner is checked. */
bool profrt_fall_back(void)
{
    struct stat status;
    if (!fallback_directory || scan_has_prefix(run_directory, fallback_directory))
        return false;
    syscall(SYS_mkdirat, AT_FDCWD, fallback_directory, 0700);
    if (lstat(fallback_directory, &status) || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
        return false;
    use_directory(fallback_directory, basename(run_directory));
    return true;
}

/* The note is a link named for the process, whose target is START/RUN. The process's start, which
   exec leaves as it is, tells a note from one that an earlier owner of the number left. */
static char *note_path(char path[PATH_MAX])
{
    char name[32];
    return profrt_beside_run(path, profrt_format(name, sizeof name, ".exec-%d", profrt_process.id));
}

static char *start_of_process(char text[64])
{
    char status[1024];
    read_small_file("/proc/self/stat", status, sizeof status);
    const char *field = strrchr(status, ')');
    for (int i = 2; field && i < 22; i++)
        field = strchr(field + 1, ' ');
    return profrt_format(text, 64, "%.*s/", field ? (int)strcspn(field + 1, " ") : 0,
                         field ? field + 1 : "");
}

void profrt_hand_run_over(bool leaving)
{
    char path[PATH_MAX], start[64], target[NAME_MAX + sizeof start];
    if (*profrt_settings.run)
        return;
    profrt_remove_file(note_path(path));
    if (leaving)
        syscall(SYS_symlinkat,
                profrt_format(target, sizeof target, "%s%s", start_of_process(start),
                              basename(run_directory)),
                AT_FDCWD, path);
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
    if (profrt_fall_back())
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
