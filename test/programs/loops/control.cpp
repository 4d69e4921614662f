// What translated code must survive: exceptions, threads, signals, jumps, forks, libraries, and
// code that changes.
#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static volatile sig_atomic_t ticks;
static jmp_buf back;

static void tick(int)
{
    ticks = 1;
}

__attribute__((noinline)) static void leave(int how)
{
    if (how)
        longjmp(back, 1);
    throw std::runtime_error("thrown");
}

__attribute__((noinline)) static void accumulate(double *sum, int count)
{
    for (int i = 0; i < count; i++)
        *sum = *sum * 0.5 + i;
}

static int ask(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW);
    int answer = reinterpret_cast<int (*)()>(dlsym(handle, "answer"))();
    dlclose(handle);
    return answer;
}

static int run_made_code(unsigned char result)
{
    static void *page =
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const unsigned char returns_result[] = {0xB8, result, 0, 0, 0, 0xC3};
    memcpy(page, returns_result, sizeof returns_result);
    return reinterpret_cast<int (*)()>(page)();
}

int main()
{
    for (unsigned char result : {1, 2, 1, 3})
        printf("%d\n", run_made_code(result));
    signal(SIGVTALRM, tick);
    itimerval often = {{0, 1000}, {0, 1000}};
    setitimer(ITIMER_VIRTUAL, &often, nullptr);
    try {
        leave(0);
    } catch (const std::exception &error) {
        puts(error.what());
    }
    if (!setjmp(back))
        leave(1);
    double sums[4] = {};
    std::vector<std::thread> threads;
    for (double &sum : sums)
        threads.emplace_back(accumulate, &sum, 1000000);
    for (std::thread &thread : threads)
        thread.join();
    std::vector<double> values;
    for (int i = 0; i < 50000; i++)
        values.push_back(std::sin(i) * std::exp(i % 5) + std::sqrt((long double)i));
    std::sort(values.begin(), values.end());
    while (!ticks) {
    }
    int first = ask("./one.so"), second = ask("./two.so"), status;
    printf("%.17g %.17g %d %d\n", sums[3], values[777], first, second);
    fflush(stdout);
    if (!fork())
        _exit(system("echo child") + 7);
    wait(&status);
    return WEXITSTATUS(status);
}
