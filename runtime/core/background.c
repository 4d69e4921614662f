/* The thread is made with clone, behind the C library's back. After pthread_create, malloc, stdio
   and std::shared_ptr would leave their single-thread fast paths for good, and a program that ends
   by calling pthread_exit would wait for this thread for ever. */
#include "runtime/core/background.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/pages.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/record/identity.h"
#include "runtime/record/tree.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/system/system.h"
#include "runtime/system/tools.h"

enum {
    STACK_SIZE = 256 * 1024,
    TLS_MARGIN = 64 * 1024,
    UNSHARE_WHILE_CLOSING = 2, /* CLOSE_RANGE_UNSHARE */
};

/* A sanitizer's own. The plain name would lead to the runtime's. */
extern __typeof__(pthread_create) __interceptor_pthread_create __attribute__((weak));

static int run(void *body)
{
    /* Probes in a routine that the program has replaced, such as strlen, must do nothing here. */
    profrt_current = &profrt_no_node;
    profrt_clock_asks_kernel = true;
    profrt_begin_endless_work();
    prctl(PR_SET_NAME, "prof watcher");
#ifdef SYS_close_range
    /* With descriptors of its own, it neither takes a number that the program expects to get nor
       loses a file when the program closes everything. */
    syscall(SYS_close_range, 0, ~0U, UNSHARE_WHILE_CLOSING);
#endif
    ((void (*)(void))body)();
    return 0;
}

static void *run_as_pthread(void *body)
{
    run(body);
    return NULL;
}

#if defined(__x86_64__) || defined(__aarch64__)
static size_t distance(const void *a, const void *b)
{
    return a > b ? (uintptr_t)a - (uintptr_t)b : (uintptr_t)b - (uintptr_t)a;
}

static bool start_unseen(void (*body)(void))
{
    /* Zeroed thread-local storage on both sides of the thread pointer, wide enough for errno and
       for this library's variables. Only the pages that are touched cost memory. */
    void *own_pointer;
#if defined(__x86_64__)
    __asm__("mov %%fs:0, %0" : "=r"(own_pointer));
#else
    own_pointer = __builtin_thread_pointer();
#endif
    size_t reach = distance(own_pointer, &errno) + distance(own_pointer, &profrt_busy);
    reach = (reach + (size_t)2 * TLS_MARGIN) & ~(size_t)(TLS_MARGIN - 1);
    static char *memory;
    pages_free(memory, STACK_SIZE + 2 * reach);
    if (!(memory = pages_new(STACK_SIZE + 2 * reach)))
        return false;
    void **pointer = (void **)(memory + STACK_SIZE + reach);
    *pointer = pointer; /* all that the ABI of x86-64 asks of a thread's control block */
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_SETTLS;
    return clone(run, memory + STACK_SIZE, flags, (void *)body, NULL, pointer, NULL) > 0;
}
#endif

bool profrt_can_have_background_thread(void)
{
    return !profrt_is_under_valgrind() && !(profrt_process.forked && profrt_has_sanitizer());
}

bool profrt_start_background_thread(void (*body)(void))
{
    uint64_t mask = profrt_block_signals();
    bool started;
#if defined(__x86_64__) || defined(__aarch64__)
    /* A sanitizer's hooks work only on threads that it knows. */
    if (!profrt_has_sanitizer()) {
        profrt_restore_signals(UINT64_MAX);
        started = start_unseen(body);
    } else
#endif
    {
        pthread_t thread;
        started = !(__interceptor_pthread_create ?: pthread_create)(&thread, NULL, run_as_pthread,
                                                                    (void *)body);
        if (started)
            pthread_detach(thread);
    }
    profrt_restore_signals(mask);
    return started;
}

/* Reads the real, effective and saved identity after a label of /proc/self/status. */
static void copy_identity(const char *status, const char *label, long call)
{
    const char *at = scan_past(status, label);
    uint64_t numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = scan_field(&at, 10);
    if (numbers[1])
        syscall(call, numbers[0], numbers[1], numbers[2]);
}

void profrt_follow_credentials(void)
{
    char status[1024];
    if (geteuid() == 0 && read_small_file("/proc/self/status", status, sizeof status)) {
        copy_identity(status, "\nGid:\t", SYS_setresgid);
        copy_identity(status, "\nUid:\t", SYS_setresuid);
    }
}
