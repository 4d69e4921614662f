#include "runtime/fatal/seccomp.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

static bool holds(uint16_t test, uint32_t value, uint32_t operand)
{
    return test == BPF_JEQ   ? value == operand
           : test == BPF_JGT ? value > operand
           : test == BPF_JGE ? value >= operand
                             : (value & operand) != 0;
}

/* It knows the instructions that libseccomp and people write, and takes any other for a refusal. */
static bool allows(const struct sock_fprog *filter, const struct seccomp_data *call)
{
    uint32_t value = 0;
    for (size_t at = 0; at < filter->len; at++) {
        struct sock_filter step = filter->filter[at];
        if (step.code == (BPF_LD | BPF_W | BPF_ABS) && step.k <= sizeof *call - sizeof value)
            memcpy(&value, (const char *)call + step.k, sizeof value);
        else if (step.code == (BPF_ALU | BPF_AND | BPF_K))
            value &= step.k;
        else if (step.code == (BPF_JMP | BPF_JA))
            at += step.k;
        else if (BPF_CLASS(step.code) == BPF_JMP && BPF_SRC(step.code) == BPF_K)
            at += holds(BPF_OP(step.code), value, step.k) ? step.jt : step.jf;
        else
            return step.code == (BPF_RET | BPF_K) && step.k == SECCOMP_RET_ALLOW;
    }
    return false;
}

bool profrt_filter_allows_runtime(const struct sock_fprog *filter)
{
    static const int calls[] = {
        SYS_openat,
        SYS_read,
        SYS_pread64,
        SYS_write,
        SYS_lseek,
        SYS_close,
        SYS_fcntl,
        SYS_fdatasync,
        SYS_newfstatat,
        SYS_getdents64,
        SYS_mkdirat,
        SYS_renameat2,
        SYS_linkat,
        SYS_unlinkat,
        SYS_mmap,
        SYS_mremap,
        SYS_munmap,
        SYS_futex,
        SYS_nanosleep,
        SYS_clock_gettime,
        SYS_getpid,
        SYS_gettid,
        SYS_geteuid,
        SYS_getrusage,
        SYS_rt_sigaction,
        SYS_rt_sigprocmask,
        SYS_rt_sigreturn,
        SYS_sigaltstack,
        SYS_tgkill,
        SYS_timer_create,
        SYS_timer_settime,
        SYS_timer_delete,
        SYS_perf_event_open,
        SYS_process_vm_readv,
        SYS_clone,
        SYS_prctl,
#ifdef SYS_mkdir
        SYS_mkdir,
        SYS_readlink,
#endif
#ifdef SYS_close_range
        SYS_close_range,
#endif
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        struct seccomp_data call = {.nr = calls[i], .arch = ARCHITECTURE};
        call.args[2] = calls[i] == SYS_openat ? O_WRONLY | O_CREAT : 0;
        if (!allows(filter, &call))
            return false;
    }
    return true;
}
