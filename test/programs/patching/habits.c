/* What programs do that a patched function must not disturb. It prints its results, and then lines
   of "NAME CALLS" after a line of dashes. */
#define _GNU_SOURCE
#include <complex.h>
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define KEPT static __attribute__((noipa))
#define HOT_CALLS 3000000
#define CHAIN 1000000

typedef double pair __attribute__((vector_size(16)));

KEPT double variadic(int count, ...)
{
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--)
        sum = 2 * sum + va_arg(list, double);
    va_end(list);
    return sum;
}

KEPT long on_stack(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

KEPT long double complex extended(long double x)
{
    return x / 3 + x * I;
}

KEPT pair vector(pair x)
{
    return x * x;
}

KEPT int fails(void)
{
    errno = EDOM;
    return -1;
}

KEPT long odd(long n);

KEPT long even(long n)
{
    return n ? odd(n - 1) : 1;
}

KEPT long odd(long n)
{
    return n ? even(n - 1) : 0;
}

KEPT long recursive(long n)
{
    volatile long own = n;
    return n ? recursive(n - 1) + own : 0;
}

KEPT void *asks_caller(void)
{
    return __builtin_return_address(0);
}

KEPT void *passes_on(void)
{
    return asks_caller();
}

static jmp_buf landing;

KEPT void leaps(void)
{
    longjmp(landing, 1);
}

KEPT void is_left(void)
{
    leaps();
    puts("never");
}

KEPT int catches(void)
{
    if (setjmp(landing))
        return 1;
    is_left();
    return 0;
}

KEPT long hot(long x)
{
    return x * 3 + 1;
}

KEPT void *works(void *sum)
{
    for (long i = 0; i < HOT_CALLS; i++)
        *(long *)sum += hot(i);
    return sum;
}

static _Atomic long alarms;

KEPT void in_handler(void)
{
    alarms++;
}

KEPT void on_alarm(int signal)
{
    (void)signal;
    in_handler();
}

static ucontext_t outer, inner;

KEPT void yields(void)
{
    swapcontext(&inner, &outer);
    putchar('y');
}

KEPT void coroutine(void)
{
    for (int i = 0; i < 3; i++)
        yields();
}

KEPT void resumes(void)
{
    swapcontext(&outer, &inner);
    putchar('r');
}

KEPT void in_child(void)
{
    _exit(7);
}

/* As a tail call. The library is found by this program's own search path. */
KEPT void *opens(const char *name)
{
    return dlopen(name, RTLD_NOW);
}

KEPT void *finds_next(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

KEPT int compares(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void pass_values(void)
{
    double sum = 0;
    for (int i = 0; i < 200; i++) {
        errno = 0;
        sum += variadic(10, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, (double)i);
        sum += (double)on_stack(1, 2, 3, 4, 5, 6, 7, 8, 9, i) + (double)cabsl(extended(i));
        sum += vector((pair){i, 2})[0] + sin(sum) + fails();
        sum += errno;
    }
    printf("%.17g %ld %ld\n", sum, even(CHAIN), recursive(20000));
}

static void run_threads(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    pthread_t threads[2];
    long sums[2] = {0};
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, works, &sums[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%ld %ld\n", sums[0], sums[1]);
}

static void switch_stacks(void)
{
    static char stack[1 << 17];
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    makecontext(&inner, coroutine, 0);
    for (int i = 0; i < 4; i++)
        resumes();
}

static void fork_child(void)
{
    fflush(stdout);
    int status;
    if (!fork())
        in_child();
    wait(&status);
    printf(" %d\n", WEXITSTATUS(status));
}

static void load_twice(void)
{
    for (int i = 0; i < 2; i++) {
        void *library = opens("libplugin.so");
        int (*run)(int) = library ? (int (*)(int))dlsym(library, "plugin_run") : NULL;
        printf("%d\n", run ? run(5) : -1);
        if (library)
            dlclose(library);
    }
}

int main(int argc, char **argv)
{
    pass_values();
    Dl_info direct, passed;
    dladdr(asks_caller(), &direct);
    dladdr(passes_on(), &passed);
    printf("%s %s\n", basename(direct.dli_fname), basename(passed.dli_fname));
    int caught = 0;
    for (int i = 0; i < 100; i++)
        caught += catches();
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compares);
    printf("%d %d %d\n", caught, numbers[0], finds_next("rand") == dlsym(RTLD_NEXT, "rand"));
    run_threads();
    switch_stacks();
    bool forks = argc < 2 || strcmp(argv[1], "no-fork") != 0;
    if (forks)
        fork_child();
    load_twice();
    printf(
        "--\nvariadic 200\non_stack 200\nextended 200\nvector 200\nfails 200\nsin 200\n"
        "even %d\nodd %d\nrecursive 20001\nasks_caller 2\npasses_on 1\nleaps 100\nis_left 100\n"
        "catches 100\nhot %d\nworks 2\nin_handler %ld\nyields 3\nresumes 4\nin_child %d\nopens 2\n"
        "qsort 1\npthread_create 2\ncompares 1\nplugin_run 2\nplugin_step 12\nplugin_start 2\n",
        CHAIN / 2 + 1, CHAIN / 2, 2 * HOT_CALLS, alarms, forks);
}
