/* The calls by which a program loses its way to PROF_DIR. */
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "runtime/core/storage.h"

static void keep_file_if(bool is_confining)
{
    int error = errno;
    if (is_confining)
        profrt_storage_keep_file();
    errno = error;
}

static bool gives_up_root(uid_t effective)
{
    return effective && effective != (uid_t)-1 && !geteuid();
}

/* The C library's are looked up at load, since a child of vfork may call these. */
#define CONFINING(name, is_confining, parameters, ...)         \
    static __typeof__(name) *hidden_##name;                    \
    __attribute__((constructor)) static void find_##name(void) \
    {                                                          \
        hidden_##name = dlsym(RTLD_NEXT, #name);               \
    }                                                          \
    __attribute__((weak)) int name parameters                  \
    {                                                          \
        if (!hidden_##name)                                    \
            find_##name();                                     \
        keep_file_if(is_confining);                            \
        return hidden_##name(__VA_ARGS__);                     \
    }

CONFINING(chroot, true, (const char *path), path)
CONFINING(setuid, gives_up_root(user), (uid_t user), user)
CONFINING(seteuid, gives_up_root(user), (uid_t user), user)
CONFINING(setreuid, gives_up_root(user), (uid_t real, uid_t user), real, user)
CONFINING(setresuid, gives_up_root(user), (uid_t real, uid_t user, uid_t saved), real, user, saved)
