#include "analysis/analyses/statistics.h"

#include <math.h>

#include "instrumentor/support/memory.h"

struct sample sample_of(const double *values, size_t count, size_t stride)
{
    double sum = 0, squares = 0, min = INFINITY, max = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        sum += values[i * stride];
        min = fmin(min, values[i * stride]);
        max = fmax(max, values[i * stride]);
    }
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i * stride] - mean) * (values[i * stride] - mean);
    return (struct sample){count, mean, count > 1 ? sqrt(squares / (double)(count - 1)) : NAN, min,
                           max};
}

/* Simpson's rule for the integral of sin^power from 0. */
static double sine_power_integral(double power, double end)
{
    enum {
        STEPS = 256
    };
    double sum = 0;
    for (int i = 0; i <= STEPS; i++)
        sum += (i == 0 || i == STEPS ? 1 : i % 2 ? 4 : 2) * pow(sin(end * i / STEPS), power);
    return sum * end / STEPS / 3;
}

/* With t = sqrt(freedom) / tan(x), Student's density becomes a power of sin(x). */
static double student_tails(double t, double freedom)
{
    return sine_power_integral(freedom - 1, atan2(sqrt(freedom), fabs(t))) /
           sine_power_integral(freedom - 1, M_PI_2);
}

double chance_of_difference(struct sample a, struct sample b)
{
    if (a.count < 2 && b.count < 2)
        return NAN;
    double of_a = pow(a.count > 1 ? a.deviation : b.deviation, 2) / (double)a.count;
    double of_b = pow(b.count > 1 ? b.deviation : a.deviation, 2) / (double)b.count;
    if (!(of_a + of_b > 0))
        return a.mean == b.mean;
    double freedom = a.count < 2 || b.count < 2
                         ? (double)(a.count + b.count - 2)
                         : pow(of_a + of_b, 2) / (of_a * of_a / (double)(a.count - 1) +
                                                  of_b * of_b / (double)(b.count - 1));
    return student_tails((a.mean - b.mean) / sqrt(of_a + of_b), fmax(1, freedom));
}

static int rising(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double discovery_limit(double *chances, size_t count, double rate)
{
    if (count)
        qsort(chances, count, sizeof *chances, rising);
    for (size_t rank = count; rank; rank--)
        if (chances[rank - 1] <= rate * (double)rank / (double)count)
            return chances[rank - 1];
    return -1;
}

double correlation(const double *x, const double *y, size_t count)
{
    struct sample of_x = sample_of(x, count, 1), of_y = sample_of(y, count, 1);
    if (count < 3 || !(of_x.deviation > 1e-9 * of_x.mean && of_y.deviation > 1e-9 * of_y.mean))
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (x[i] - of_x.mean) * (y[i] - of_y.mean);
    return sum / (double)(count - 1) / of_x.deviation / of_y.deviation;
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}
