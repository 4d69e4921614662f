/* Each cell waits for the one above it and the one to its left. The first one is slow. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    static int routes[4][4] = {[0][1] = 1};
#pragma omp parallel for ordered(2) schedule(static, 1) num_threads(2)
    for (int i = 1; i < 4; i++) {
        for (int j = 1; j < 4; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            if (i == 1 && j == 1)
                usleep(200000);
            routes[i][j] = routes[i - 1][j] + routes[i][j - 1];
#pragma omp ordered depend(source)
        }
    }
    printf("%d\n", routes[3][3]);
}
