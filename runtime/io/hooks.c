/* Every byte is counted where it goes to or comes from the kernel, and so only once. Fortran units
   and C++ streams call the POSIX functions. stdio does not, but it reaches the kernel through a
   table of functions in each stream, which is hooked instead; a buffered call then costs nothing.
 */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/uio.h>

#include "runtime/core/part.h"
#include "runtime/interpose/callers.h"
#include "runtime/interpose/rebind.h"
#include "runtime/io/calls.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

#define UNWRAP(...) __VA_ARGS__

/* Runs `call` as the region `shown`, leaving `measured` and `result`. */
#define MEASURE(shown, call)                               \
    static struct io_function function = {.name = #shown}; \
    struct io_call measured = profrt_io_enter(&function);  \
    __auto_type result = call;                             \
    profrt_io_exit(&measured)

static const struct io_file *tracked_file(int descriptor)
{
    return profrt_io_is_wanted() ? profrt_file_of(descriptor) : NULL;
}

/* X(symbol, region, operation, result type, parameters, arguments, descriptor) */
#define TRANSFER(X, name, shown, operation, more_parameters, more_arguments)                     \
    X(name, shown, operation, ssize_t, (int fd, void *data, size_t size UNWRAP more_parameters), \
      (fd, data, size UNWRAP more_arguments), fd)
#define TRANSFERS(X, verb, operation)                                    \
    TRANSFER(X, verb, verb, operation, (), ())                           \
    TRANSFER(X, p##verb, p##verb, operation, (, off_t at), (, at))       \
    TRANSFER(X, verb##v, verb##v, operation, (), ())                     \
    TRANSFER(X, p##verb##v, p##verb##v, operation, (, off_t at), (, at)) \
    TRANSFER(X, p##verb##v2, p##verb##v, operation, (, off_t at, int how), (, at, how))
#define POSIX_CALLS(X)                                                                  \
    TRANSFERS(X, read, IO_READ)                                                         \
    TRANSFERS(X, write, IO_WRITE)                                                       \
    TRANSFER(X, __read_chk, read, IO_READ, (, size_t room), (, room))                   \
    TRANSFER(X, __pread_chk, pread, IO_READ, (, off_t at, size_t room), (, at, room))   \
    TRANSFER(X, __pread64_chk, pread, IO_READ, (, off_t at, size_t room), (, at, room)) \
    X(lseek, lseek, IO_OTHER, off_t, (int fd, off_t to, int from), (fd, to, from), fd)  \
    X(ftruncate, ftruncate, IO_OTHER, int, (int fd, off_t size), (fd, size), fd)        \
    X(fsync, fsync, IO_OTHER, int, (int fd), (fd), fd)                                  \
    X(fdatasync, fdatasync, IO_OTHER, int, (int fd), (fd), fd)
#define STREAM_CALLS(X)                                                                    \
    X(_IO_file_read, read, IO_READ, ssize_t, (FILE * stream, void *data, ssize_t size),    \
      (stream, data, size), stream->_fileno)                                               \
    X(_IO_file_write, write, IO_WRITE, ssize_t, (FILE * stream, void *data, ssize_t size), \
      (stream, data, size), stream->_fileno)                                               \
    X(_IO_file_seek, lseek, IO_OTHER, off_t, (FILE * stream, off_t to, int from),          \
      (stream, to, from), stream->_fileno)

#define DESCRIPTOR_HOOK(name, shown, operation, type, parameters, arguments, descriptor) \
    static type(*real_##name) parameters;                                                \
    static type hook_##name parameters                                                   \
    {                                                                                    \
        const struct io_file *file = tracked_file(descriptor);                           \
        if (!file)                                                                       \
            return real_##name arguments;                                                \
        MEASURE(shown, real_##name arguments);                                           \
        profrt_io_record(&measured, file, operation, result);                            \
        return result;                                                                   \
    }
POSIX_CALLS(DESCRIPTOR_HOOK)
STREAM_CALLS(DESCRIPTOR_HOOK)

/* The kernel copies from one file to another. Each is given half of the time. */
#define COPIES(X)                                                                              \
    X(sendfile, (int to, int from, off_t *at, size_t size), (to, from, at, size))              \
    X(copy_file_range, (int from, off_t *at, int to, off_t *to_at, size_t size, unsigned how), \
      (from, at, to, to_at, size, how))                                                        \
    X(splice, (int from, off_t *at, int to, off_t *to_at, size_t size, unsigned how),          \
      (from, at, to, to_at, size, how))

#define COPY_HOOK(name, parameters, arguments)                                         \
    static ssize_t(*real_##name) parameters;                                           \
    static ssize_t hook_##name parameters                                              \
    {                                                                                  \
        const struct io_file *source = tracked_file(from), *target = tracked_file(to); \
        if (!source && !target)                                                        \
            return real_##name arguments;                                              \
        MEASURE(name, real_##name arguments);                                          \
        measured.ticks /= source && target ? 2 : 1;                                    \
        profrt_io_record(&measured, source, IO_READ, result);                          \
        profrt_io_record(&measured, target, IO_WRITE, result);                         \
        return result;                                                                 \
    }
COPIES(COPY_HOOK)

static void forget(int descriptor)
{
    profrt_forget_descriptors((unsigned)descriptor, (unsigned)descriptor);
}

static void record_opening(const struct io_call *call, int descriptor)
{
    forget(descriptor);
    profrt_io_record(
        call, descriptor < 0 ? profrt_file_named("(failed opens)") : profrt_file_of(descriptor),
        IO_OTHER, 0);
}

/* A variadic mode arrives where a named one would. X(symbol, type, parameters, arguments) */
#define OPENINGS(X)                                                                            \
    X(open, int, (const char *path, int how, int mode), (path, how, mode))                     \
    X(openat, int, (int in, const char *path, int how, int mode), (in, path, how, mode))       \
    X(creat, int, (const char *path, int mode), (path, mode))                                  \
    X(__open_2, int, (const char *path, int how), (path, how))                                 \
    X(__open64_2, int, (const char *path, int how), (path, how))                               \
    X(__openat_2, int, (int in, const char *path, int how), (in, path, how))                   \
    X(__openat64_2, int, (int in, const char *path, int how), (in, path, how))                 \
    X(fopen, FILE *, (const char *path, const char *how), (path, how))                         \
    X(freopen, FILE *, (const char *path, const char *how, FILE *stream), (path, how, stream)) \
    X(freopen64, FILE *, (const char *path, const char *how, FILE *stream), (path, how, stream))

static int same_descriptor(int descriptor)
{
    return descriptor;
}

static int stream_descriptor(FILE *stream)
{
    return stream ? stream->_fileno : -1;
}

#define DESCRIPTOR_OF(opened) \
    _Generic(opened, int : same_descriptor, FILE * : stream_descriptor)(opened)

#define OPENING_HOOK(name, type, parameters, arguments)   \
    static type(*real_##name) parameters;                 \
    static type hook_##name parameters                    \
    {                                                     \
        if (!profrt_io_is_wanted()) {                     \
            __auto_type opened = real_##name arguments;   \
            forget(DESCRIPTOR_OF(opened));                \
            return opened;                                \
        }                                                 \
        MEASURE(open, real_##name arguments);             \
        record_opening(&measured, DESCRIPTOR_OF(result)); \
        return result;                                    \
    }
OPENINGS(OPENING_HOOK)

/* Another thread may be given the number as soon as the kernel has closed it. */
#define CLOSING_HOOK(name, type)                                               \
    static int (*real_##name)(type);                                           \
    static int hook_##name(type closed)                                        \
    {                                                                          \
        const struct io_file *file = profrt_known_file(DESCRIPTOR_OF(closed)); \
        forget(DESCRIPTOR_OF(closed));                                         \
        if (!file || !profrt_io_is_wanted())                                   \
            return real_##name(closed);                                        \
        MEASURE(close, real_##name(closed));                                   \
        profrt_io_record(&measured, file, IO_OTHER, 0);                        \
        return result;                                                         \
    }
CLOSING_HOOK(close, int)
CLOSING_HOOK(_IO_file_close, FILE *)
CLOSING_HOOK(_IO_proc_close, FILE *)

/* Not measured, but they change what descriptors mean.
   X(symbol, parameters, arguments, first descriptor, last) */
#define REPLACEMENTS(X)                                                              \
    X(dup2, (int from, int to), (from, to), to, to)                                  \
    X(dup3, (int from, int to, int how), (from, to, how), to, to)                    \
    X(close_range, (unsigned from, unsigned to, int how), (from, to, how), from, to) \
    X(closefrom, (int from), (from), from, INT_MAX)                                  \
    X(closedir, (DIR * stream), (stream), stream ? dirfd(stream) : -1, first)

#define REPLACEMENT_HOOK(name, parameters, arguments, from, to)   \
    static int(*real_##name) parameters;                          \
    static int hook_##name parameters                             \
    {                                                             \
        unsigned first = (unsigned)(from), last = (unsigned)(to); \
        int result = real_##name arguments;                       \
        profrt_forget_descriptors(first, last);                   \
        return result;                                            \
    }
REPLACEMENTS(REPLACEMENT_HOOK)

/* The C library's own threads carry these out, by calls that cannot be hooked. */
#define ASYNCHRONOUS_CALLS(X) X(aio_read) X(aio_write) X(lio_listio)

static void mark_as_partial(void)
{
    static atomic_flag is_marked = ATOMIC_FLAG_INIT;
    if (profrt_io_is_wanted() && !atomic_flag_test_and_set(&is_marked))
        profrt_warn_once_per_job("the I/O figures are partial: they leave out asynchronous I/O");
}

#define ASYNCHRONOUS_HOOK(name)                                    \
    static int (*real_##name)(size_t, size_t, size_t, size_t);     \
    static int hook_##name(size_t a, size_t b, size_t c, size_t d) \
    {                                                              \
        mark_as_partial();                                         \
        return real_##name(a, b, c, d);                            \
    }
ASYNCHRONOUS_CALLS(ASYNCHRONOUS_HOOK)

#define PLAIN(name, ...) REBINDING(name, 0),
#define IN_TABLES(name, ...) REBINDING(name, REBIND_IN_TABLES),
/* clang-format off */
static struct rebinding rebindings[] = {
    POSIX_CALLS(PLAIN) COPIES(PLAIN) OPENINGS(PLAIN) REPLACEMENTS(PLAIN) PLAIN(close)
    ASYNCHRONOUS_CALLS(PLAIN)
    STREAM_CALLS(IN_TABLES) IN_TABLES(_IO_file_close) IN_TABLES(_IO_proc_close)
};
/* clang-format on */

static bool start(void)
{
    profrt_follow_callers();
    profrt_rebind(rebindings, sizeof rebindings / sizeof *rebindings);
    if (!rebindings->is_bound || !real__IO_file_write)
        profrt_warn_once_per_job("the I/O figures are partial: not all of the C library's "
                                 "functions could be hooked");
    return true;
}

/* exit is about to flush the streams in just this way, but after the last record. */
static void flush_streams(void)
{
    fcloseall();
}

struct prof_part profrt_part = {.start = start, .finish_last = flush_streams};
