/* Loads a library twice, and each time makes its indirect function hot. */
#include <dlfcn.h>

#ifdef LIBRARY
static void plain(void)
{
}

static void *resolve(void)
{
    return plain;
}

void chosen(void) __attribute__((ifunc("resolve")));
#else
int main(void)
{
    for (int load = 0; load < 2; load++) {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        void (*chosen)(void) = (void (*)(void))dlsym(library, "chosen");
        for (int i = 0; i < 5000000; i++)
            chosen();
        dlclose(library);
    }
}
#endif
