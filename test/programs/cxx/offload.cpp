// Routines that may be compiled for a device must hold no probe. The others have "host" in their names.
#include <cstdio>

#pragma omp declare target
static int in_block(int n) { int s = 0; for (int i = 0; i < n; i++) s += i; return s; }
int declared_in_block(int n);
#pragma omp end declare target
int declared_in_block(int n) { return n; }

static int indirectly(int n) { return n + 1; }
static int listed(int n) { return indirectly(n); }
#pragma omp declare target(listed)

#pragma acc routine seq
static int for_openacc(int n) { return n * 2; }

static int implicitly(int n) { return n * 3; }
static int host_helper(int n) { return n * 4; }

int main()
{
    int sum = host_helper(1) + for_openacc(1);
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum)
    for (int i = 0; i < 10; i++)
        for (int j = 0; j < 2; j++)
            sum += in_block(i) + declared_in_block(i) + listed(i) + implicitly(i);
    std::printf("%d\n", sum);
}
