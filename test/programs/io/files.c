#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

static char data[100000];
static volatile size_t chunk = 4000;

static int posix(void)
{
    int file = open("raw.bin", O_CREAT | O_RDWR | O_TRUNC, 0644);
    struct iovec parts[] = {{data, 100}, {data, 200}};
    ssize_t bytes = write(file, data, 10000) + writev(file, parts, 2) + pwrite(file, data, 700, 0);
    lseek(file, 0, SEEK_SET);
    while (read(file, data, chunk) > 0)
        continue;
    int copy = creat("copy.bin", 0644);
    bytes += sendfile(copy, file, &(off_t){0}, 500);
    dup2(copy, file);
    bytes += write(file, data, 50);
    close(copy);
    close(file);
    return bytes != 11550;
}

static int streams(void)
{
    FILE *text = fopen("text.txt", "w");
    for (int i = 0; i < 1000; i++)
        fprintf(text, "%9d\n", i);
    fwrite(data, 1, sizeof data, text);
    putc_unlocked('!', text);
    text = freopen("text.txt", "r", text);
    while (getc_unlocked(text) != EOF)
        continue;
    return fclose(text);
}

/* They take the numbers that the files had. */
static int sockets(void)
{
    int pair[2];
    return socketpair(AF_UNIX, SOCK_STREAM, 0, pair) || write(pair[0], data, 9) != 9 ||
           read(pair[1], data, 9) != 9;
}

static int failures(void)
{
    return open("absent/file", O_RDONLY) != -1 || errno != ENOENT || write(99, data, 1) != -1 ||
           errno != EBADF;
}

int main(void)
{
    int failed = posix() || streams() || sockets() || failures();
    fputs("left to exit", fopen("unclosed.txt", "w"));
    puts("done");
    return failed;
}
