/* Does what the kernel allows only to a process with one thread, and says how that went. */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    usleep(20000);
    printf("%d\n", unshare(CLONE_VM) ? errno : 0);
    printf("%d\n", unshare(CLONE_NEWUSER) ? errno : 0);
}
