#include "runtime/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/thread.h"
#include "runtime/format/scan.h"
#include "runtime/format/tracked_events.h"
#include "runtime/system/text.h"

enum {
    KEPT_DESCRIPTORS = 1 << 20, /* a higher one is looked up at each use */
    SEPARATE_FILES = 10000,     /* later ones count under their directories */
    MOST_FILES = 11000,
};

static const struct io_file *_Atomic by_descriptor[KEPT_DESCRIPTORS];
static atomic_uint descriptors_end;
static const struct io_file untracked;

/* Under the lock, as is the path, which would not fit on a small signal stack. */
static struct prof_map by_name;
static char path[PATH_MAX + 2];

static const struct prof_region *event_name(const char *measure, const char *file)
{
    static char name[sizeof path + 64];
    profrt_format(name, sizeof name, "%s" EVENT_FILE_OPENING "%s>", measure, file);
    return profrt_named_region(KIND_EVENT, name);
}

const struct io_file *profrt_file_named(const char *name)
{
    uint64_t key = text_key(name);
    struct io_file *file = profrt_map_find(&by_name, key);
    if (file)
        return file;
    profrt_lock();
    if (!(file = profrt_map_find(&by_name, key)) && (file = profrt_allocate(sizeof *file))) {
        *file = (struct io_file){
            {event_name(EVENT_READ_SECONDS, name), event_name(EVENT_WRITE_SECONDS, name),
             event_name(EVENT_OTHER_SECONDS, name)},
            {event_name(EVENT_BYTES_READ, name), event_name(EVENT_BYTES_WRITTEN, name)},
            {event_name(EVENT_READ_BANDWIDTH, name), event_name(EVENT_WRITE_BANDWIDTH, name)}};
        profrt_map_add(&by_name, key, file);
    }
    profrt_unlock();
    return file;
}

static bool has_room_for(const char *name, size_t limit)
{
    return by_name.count < limit || profrt_map_find(&by_name, text_key(name));
}

static const char *name_of_path(void)
{
    scan_cut_suffix(path, DELETED_SUFFIX);
    /* Libraries read hundreds of these as they start. */
    if (scan_has_prefix(path, "/proc/") || scan_has_prefix(path, "/sys/"))
        return path[1] == 'p' ? "/proc/*" : "/sys/*";
    if (!has_room_for(path, SEPARATE_FILES))
        memcpy(strrchr(path, '/'), "/*", sizeof "/*");
    return has_room_for(path, MOST_FILES) ? path : "(other files)";
}

/* NULL if it is not tracked. */
static const char *name_of(int descriptor, ssize_t length)
{
    static const char *const standard[] = {"(standard input)", "(standard output)",
                                           "(standard error)"};
    if (length <= 0)
        return "(unknown files)";
    path[length] = '\0';
    if (descriptor <= STDERR_FILENO && (*path != '/' || scan_has_prefix(path, "/dev/pts/")))
        return standard[descriptor];
    if (*path == '/')
        return name_of_path();
    return scan_has_prefix(path, "pipe:") ? "(pipes)" : NULL;
}

static const struct io_file *look_up(int descriptor)
{
    char link[40];
    profrt_format(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    profrt_lock();
    const struct io_file *file = NULL;
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    if (length > 0 || fcntl(descriptor, F_GETFD) >= 0) {
        const char *name = name_of(descriptor, length);
        file = name ? profrt_file_named(name) : &untracked;
    }
    if (descriptor < KEPT_DESCRIPTORS) {
        by_descriptor[descriptor] = file;
        if ((unsigned)descriptor >= descriptors_end)
            descriptors_end = (unsigned)descriptor + 1;
    }
    profrt_unlock();
    return file;
}

static const struct io_file *kept_entry(int descriptor)
{
    return (unsigned)descriptor < KEPT_DESCRIPTORS ? by_descriptor[descriptor] : NULL;
}

const struct io_file *profrt_known_file(int descriptor)
{
    const struct io_file *file = kept_entry(descriptor);
    return file == &untracked ? NULL : file;
}

const struct io_file *profrt_file_of(int descriptor)
{
    const struct io_file *file = kept_entry(descriptor);
    if (!file && descriptor >= 0)
        file = look_up(descriptor);
    return file == &untracked ? NULL : file;
}

void profrt_forget_descriptors(unsigned first, unsigned last)
{
    for (unsigned each = first; each <= last && each < descriptors_end; each++)
        by_descriptor[each] = NULL;
}
