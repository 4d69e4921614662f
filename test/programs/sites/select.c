#include <stdio.h>

static volatile int sink;

static int tiny(int x) { return x + 1; }
static void sort_small(int *values) { for (int i = 0; i < 2; i++) sink = values[i]; }
static void sort_large(int *values) { for (int i = 0; i < 3; i++) sink = values[i]; }
static const char *label(void) { for (int i = 0; i < 3; i++) sink = i; return "done"; }

static double multiply(void)
{
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 5; j++)
            for (int k = 0; k < 6; k++)
                sink = k;
    return 1;
}

int main(void)
{
    int values[] = {3, 1, 2};
    for (int step = 0; step < 3; step++) {
        int first = tiny(step);
        sort_small(values);
        sort_large(values);
        sink = first;
    }
    switch (values[0]) {
    case 3:
        sink = (int)multiply();
        break;
    default:
        break;
    }
    puts(label());
    return 0;
}
