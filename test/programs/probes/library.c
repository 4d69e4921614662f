/* A routine that is only counted, and one that is muted, for threads that call nothing else. */
static volatile int sink;

int counted(int x)
{
    int y = 3 * x + 1;
    y ^= y >> 3;
    return y * 5 - x;
}

void muted(int n)
{
    for (int i = 0; i < n; i++)
        sink = i;
}
