/* An extension for Python's ctypes. */
#include <math.h>

void laplacian(const double *in, double *out, int size);
double energy(const double *field, int count);

__attribute__((noinline)) static void row(const double *in, double *out, int size)
{
    for (int j = 1; j < size - 1; j++)
        out[j] = 4.01 * in[j] - in[j - 1] - in[j + 1] - in[j - size] - in[j + size];
}

void laplacian(const double *in, double *out, int size)
{
    for (int i = 1; i < size - 1; i++)
        row(in + (long)i * size, out + (long)i * size, size);
}

double energy(const double *field, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum = fabs(sum + field[i]) / (1 + 1e-9 * sum);
    return sum;
}
