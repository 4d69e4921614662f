/* One line for each way of writing an access. */
#include <stdlib.h>
/* clang-format off */
struct point { double x, y; };
static double grid[64][64], line[8192], *rows[64];
static struct point points[64];
static int order[64];

int main(int argc, char **argv)
{
    int n = 63 + argc, k = 0;
    (void)argv;
    for (int i = 0; i < n; i++) rows[i] = grid[i];
    for (int i = n - 1; i >= 0; --i) line[n - i] = 1;
    for (int i = 0; i < n; i += 2) line[i + 1] = 1;
    for (int i = 0; i < n; i++) grid[i][3] = 1;
    for (int i = 0; i < n; i++) rows[i][3] = 1;
    for (int i = 0; i < n; i++) rows[3][i] = 1;
    for (int i = 0; i < n; i++) points[i].x = 1;
    for (int i = 0; i < n; i++) { int at = order[i]; line[at] = 1; }
    for (int i = 0; i < n; i++) line[rand() % 64] = 1;
    for (int i = 0; i < n; i++) line[i * i] = 1;
    for (int i = 0; i < n; i++) if (order[i]) line[k++] = 1;
    for (double *p = line; p < line + n; p++) *p = 2;
    while (k < n) { line[(size_t)k] = 1; k++; }
    return 0;
}
