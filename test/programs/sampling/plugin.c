/* With -DNAME, a library whose one routine has that name. Without, a program that loads each
   library in turn, so that they come to lie at one address. */
#include <dlfcn.h>
#include <time.h>

#ifdef NAME
static volatile double sink;

__attribute__((noinline)) static void NAME(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink += i;
}

void work(void)
{
    NAME();
    sink = 0;
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "work"))();
        dlclose(library);
    }
    return 0;
}
#endif
