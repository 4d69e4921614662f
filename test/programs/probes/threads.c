/* Thread N makes 1000 N calls of `counted`, and a million times N of `muted` if N is odd. Then a
   child process makes 7. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int counted(int x);
void muted(int n);

static pthread_key_t key;

__attribute__((no_instrument_function)) static void last(void *unused)
{
    (void)unused;
    counted(0);
}

__attribute__((no_instrument_function)) static void *run(void *number)
{
    long n = (long)number;
    pthread_setspecific(key, &key);
    for (int i = 1; i < 1000 * n; i++)
        counted(i);
    for (int i = 0; i < 1000000 * n * (n % 2); i++)
        muted(1);
    return NULL;
}

int main(void)
{
    pthread_t threads[3];
    pthread_key_create(&key, last);
    counted(0);
    for (long n = 1; n <= 3; n++)
        pthread_create(&threads[n - 1], NULL, run, (void *)n);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    if (!fork()) {
        usleep(30000);
        for (int i = 0; i < 7; i++)
            counted(i);
        exit(0);
    }
    wait(NULL);
}
