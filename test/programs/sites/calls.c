/* Valid as C and as C++. A "site" comment gives the callee and the count for its line. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pair {
    int first, second;
};

static int evaluated;
static const int *kept;

static int next(void) { return ++evaluated; }
static struct pair lib_pair(int a, int b) { struct pair p = {a, b}; return p; }
static void lib_keep(const int *value) { kept = value; }
static double lib_half(double x) { return x / 2; }

int main(void)
{
    double (*lib_pointer)(double) = lib_half;
    errno = 0;
    long big = strtol("99999999999999999999", NULL, 10); /* site strtol 1 */
    printf("%d %d\n", big > 0, errno == ERANGE);
    if (close(-1) < 0 && errno == EBADF) /* site close 1 */
        printf("%d\n", lib_pair(next(), next()).first); /* site lib_pair 1 */
    for (int i = 0; i < 3; i++)
        printf("%g\n", lib_half(lib_half(i))); /* site lib_half 6 */
    printf("%g %d\n", lib_pointer(1), (int)sizeof lib_half(next())); /* site lib_pointer 1 */
    div_t parts = div(next() + 10, 4); /* site div 1 */
#ifndef __cplusplus
    lib_keep(&(int){42});
#else
    lib_keep(&parts.quot);
#endif
    evaluated > 0 ? lib_keep(kept) : (void)0; /* site lib_keep 1 */
    printf("%d %d %d\n", parts.rem, *kept, evaluated);
    return 0;
}
