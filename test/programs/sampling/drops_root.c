/* Gives up root, and succeeds once none of its threads has it, the toolkit's included. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    char command[96];
    snprintf(command, sizeof command, "grep -q '^Uid:.0' /proc/%d/task/*/status", getpid());
    if (setuid(65534))
        return 2;
    unsetenv("LD_PRELOAD");
    for (int tries = 0; tries < 200; tries++) {
        if (system(command))
            return 0;
        usleep(100000);
    }
    return 1;
}
