/* Has no OpenMP of its own, and opens each library privately. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        int (*count_team)(void) = (int (*)(void))dlsym(dlopen(argv[i], RTLD_NOW), "count_team");
        printf("%d\n", count_team());
    }
    return 0;
}
