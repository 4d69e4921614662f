/* Writes its id to the file "ready", and prints how many real-time signals, which queue, then came.
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, 40);
    sigprocmask(SIG_BLOCK, &one, NULL);
    FILE *ready = fopen("ready", "w");
    fprintf(ready, "%d\n", getpid());
    fclose(ready);
    int count = sigtimedwait(&one, NULL, &(struct timespec){20, 0}) > 0;
    while (sigtimedwait(&one, NULL, &(struct timespec){0, 300000000}) > 0)
        count++;
    printf("%d\n", count);
    return 0;
}
