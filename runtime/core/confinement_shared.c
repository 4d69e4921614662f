/* The calls by which a program loses its way to PROF_DIR. */
#include <dlfcn.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/core/watcher.h"
#include "runtime/output/storage.h"

/* The watcher is made anew afterwards, so that it keeps no rights that the program has given up.
   Returns whether it must be. */
static bool before_call(bool is_confining)
{
    if (!is_confining)
        return false;
    profrt_begin_work();
    profrt_storage_keep_file();
    bool has_stopped = profrt_has_record() && profrt_watcher_stop();
    profrt_end_work();
    return has_stopped;
}

static int after_call(bool has_stopped, int status)
{
    if (has_stopped) {
        profrt_begin_work();
        profrt_watcher_start();
        profrt_end_work();
    }
    return status;
}

static bool gives_up_root(uid_t effective)
{
    return effective && effective != (uid_t)-1 && !geteuid();
}

/* The C library's are looked up at load, since a child of vfork may call these. */
#define CONFINING(name, is_confining, parameters, ...)              \
    static __typeof__(name) *hidden_##name;                         \
    __attribute__((constructor)) static void find_##name(void)      \
    {                                                               \
        hidden_##name = dlsym(RTLD_NEXT, #name);                    \
    }                                                               \
    __attribute__((weak)) int name parameters                       \
    {                                                               \
        if (!hidden_##name)                                         \
            find_##name();                                          \
        bool has_stopped = before_call(is_confining);               \
        return after_call(has_stopped, hidden_##name(__VA_ARGS__)); \
    }

CONFINING(chroot, true, (const char *path), path)
CONFINING(setuid, gives_up_root(user), (uid_t user), user)
CONFINING(seteuid, gives_up_root(user), (uid_t user), user)
CONFINING(setreuid, gives_up_root(user), (uid_t real, uid_t user), real, user)
CONFINING(setresuid, gives_up_root(user), (uid_t real, uid_t user, uid_t saved), real, user, saved)
