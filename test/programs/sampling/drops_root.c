/* Gives up root, and succeeds once none of its threads has it, the toolkit's included. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NOBODY = 65534
};

/* Of the threads that are known to be nobody's, and of all. */
static size_t count_threads(size_t *all)
{
    glob_t files;
    if (glob("/proc/self/task/*/status", 0, NULL, &files))
        exit(3);
    size_t dropped = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *status = fopen(files.gl_pathv[i], "r");
        for (char line[256]; status && fgets(line, sizeof line, status);)
            dropped += !strcmp(line, "Uid:\t65534\t65534\t65534\t65534\n");
        if (status)
            fclose(status);
    }
    *all = files.gl_pathc;
    globfree(&files);
    return dropped;
}

int main(void)
{
    if (setuid(NOBODY))
        return 2;
    for (int tries = 0; tries < 200; tries++) {
        size_t all, dropped = count_threads(&all);
        if (dropped == all)
            return 0;
        usleep(100000);
    }
    return 1;
}
