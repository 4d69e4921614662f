/* Has routines of its own in place of the C library's, which the runtime calls too. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

size_t strlen(const char *text)
{
    const volatile char *end = text;
    while (*end)
        end++;
    return (size_t)(end - text);
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

pid_t getpid(void)
{
    return 42;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){1, 0};
    return 0;
}

static void nap(void)
{
    usleep(200000);
}

int main(void)
{
    char copy[8];
    memcpy(copy, "abc", 4);
    size_t length = strlen(copy);
    nap();
    printf("%zu %d\n", length, getpid());
    return 0;
}
