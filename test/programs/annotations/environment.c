/* Asks for the variables that prof answers, without being a library that loads a tool. Its own
   library asks from a resolver and from a constructor, and another may define getenv and
   gprof's hook. */
#include <stdio.h>
#include <stdlib.h>

#if defined(OWN_GETENV)
char *getenv(const char *name)
{
    return *name != 'E' ? NULL : "from the library's getenv";
}

void __gmon_start__(void)
{
    static int calls;
    if (!calls++)
        puts("the library's hook");
}
#elif defined(LIBRARY)
static int plain(void)
{
    return 0;
}

static void *resolve(void)
{
    return getenv("UNSET") ? NULL : plain;
}

static int chosen(void) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void begin(void)
{
    printf("%d %s\n", chosen(), getenv("EARLY") ?: "unset");
}
#else
int main(void)
{
    puts(getenv("KOKKOS_TOOLS_LIBS") ?: "unset");
    puts(getenv("INTEL_LIBITTNOTIFY64") ?: "unset");
    setenv("LATE", "set", 1);
    puts(getenv("LATE") ?: "unset");
    clearenv();
    puts(getenv("LATE") ?: "unset");
    puts(getenv("KOKKOS_PROFILE_LIBRARY") ?: "unset");
}
#endif
