/* Loops with known answers. After "=>" come the verdict and a text that the report must have. */
/* clang-format off */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 600
#define LONG 1500000
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define APART __attribute__((noinline))

struct point {
    double x, y, z, w;
};
struct node {
    struct node *next;
    double value;
};

double a[N], b[N], c[N], grid[40][40], total, scratch[8];
int order[N], twice[N], bins[16], cursor;
char text[N];
struct point points[N];

APART static double scaled(double x)
{
    double parts[4];
    for (int k = 0; k < 4; k++)
        parts[k] = x * k;
    return parts[(int)x & 3] + parts[1];
}

static void add_to_total(double x) { total += x; }
static double share_of_total(double x) { return x / (1 + total); }
APART static void fill(double *to, double x) { to[0] = x, to[1] = -x; }
APART static double by_scratch(double x) { fill(scratch, x); return scratch[0] * scratch[1]; }
APART static struct point moved(struct point p) { p.x += p.y; p.z += p.w; return p; }
static double at_cursor(void) { return a[cursor]; }
static int next_number(void) { static int number; return number++; }

void shift(int n, double *to, const double *from)
{
    for (int i = 0; i < n; i++) /* => carried flow dependence on to, distance 1 */
        to[i] = from[i] + 1;
}

void scale(int n, double *to, const double *from)
{
    for (int i = 0; i < n; i++) /* => independent #pragma omp parallel for$ */
        to[i] = 2 * from[i];
}

double independent(void)
{
    int i;
    register int j;
    double t, last = 0, pair[2];
    for (i = 0; i < N; i++) /* => independent */
        a[i] = b[i] + c[i];
    for (i = 0; i < N; i++) { /* => independent private(t) */
        t = a[i] * a[i];
        b[i] = t + sqrt(t);
    }
    for (i = 0; i < 40; i++)     /* => independent private(j) */
        for (j = 0; j < 40; j++) /* => independent */
            grid[i][j] = i - j;
    for (i = 0; i < N; i++) /* => independent */
        a[order[i]] += b[i];
    for (i = 1; i < N; i += 2) /* => independent */
        a[i] = a[i - 1];
    for (i = 0; i < N / 2; i++) /* => independent */
        a[i] = a[i + N / 2];
    for (i = 0; i < N; i++) /* => independent */
        c[i] = scaled(a[i]);
    for (i = 0; i < N; i++) { /* => independent private(pair) */
        fill(pair, a[i]);
        c[i] = pair[0] * pair[1];
    }
    for (i = 0; i < N; i++) { /* => independent lastprivate(last) */
        last = a[i] + 1;
        c[i] = last;
    }
    for (i = 0; i < N; i++) { /* => independent */
        double *room = malloc(64);
        fill(room, a[i]);
        c[i] = room[1];
        free(room);
    }
    for (i = 0; i < N; i++) /* => independent */
        text[i] = (char)('a' + i % 26);
    for (i = 0; i < N; i++) { /* => independent private(t) */
        if (i % 3)
            t = 1;
        else
            t = a[i];
        c[i] = t;
    }
    for (i = 0; i < N; i++) /* => independent */
        points[i] = moved(points[i]);
    for (double *p = c; p < c + N; p++) /* => independent */
        *p = exp(-fabs(*p));
    i = 0;
    while (i < N) { /* => independent a plain counted loop */
        c[i] += 1;
        i++;
    }
    return last;
}

double reductions(void)
{
    double sum = 0, product = 1, most = 0, least = 0;
    int count = 0;
    for (int i = 0; i < N; i++) /* => reduction reduction(+:sum) */
        sum += a[i] * b[i];
    for (int i = 0; i < N; i++) /* => reduction reduction(*:product) */
        product = product * (1 + c[i] / N);
    for (int i = 0; i < N; i++) /* => reduction reduction(max:most) */
        most = MAX(most, a[i]);
    for (int i = 0; i < N; i++) /* => reduction reduction(min:least) */
        if (a[i] < least)
            least = a[i];
    for (int i = 0; i < N; i++) /* => reduction reduction(+:count) */
        if (a[i] > 3)
            count++;
    for (int i = 0; i < N; i++) /* => reduction reduction(+:bins) */
        bins[order[i] % 16]++;
    for (int i = 0; i < N; i++) /* => reduction reduction(+:total) */
        total = total - a[i] + b[i];
    for (int i = 0; i < N; i++) /* => reduction element of total (+) */
        add_to_total(a[i]);
    return sum + product + most + least + count;
}

double carried(struct node *list, double *large)
{
    double previous = 0, running = 0, found = 0;
    int k = 0;
    for (int i = 1; i < N; i++) /* => carried flow dependence on a, distance 1: written at line 141, then read at line 141 */
        a[i] = a[i - 1] / 2 + b[i];
    for (int i = 0; i < N - 3; i++) /* => carried anti dependence on b, distance 3 */
        b[i] = b[i + 3];
    for (int i = 0; i < N; i++) /* => carried output dependence on c */
        c[twice[i]] = i;
    for (int i = 0; i < N; i++) { /* => carried flow dependence on previous */
        c[i] = a[i] - previous;
        previous = a[i];
    }
    for (int i = 0; i < N; i++) { /* => carried flow dependence on running */
        running += a[i];
        c[i] = running;
    }
    for (int i = 0; i < N; i++) /* => carried flow dependence on running */
        running = running / 2 + a[i];
    for (int i = 0; i < N; i++) /* => carried flow dependence on k */
        if (i % 2)
            c[k++] = a[i];
    for (int i = 0; i < N; i++) /* => carried output dependence on found */
        if (order[i] % 7 == 1)
            found = i;
    for (int i = 1; i < 40; i++)     /* => carried flow dependence on grid */
        for (int j = 0; j < 40; j++) /* => independent */
            grid[i][j] += grid[i - 1][j];
    for (int i = 0; i < N; i++) /* => carried may leave the loop */
        if (a[i] > 1e30)
            break;
    for (struct node *at = list; at; at = at->next) /* => carried flow dependence on at */
        at->value = 1;
    for (int i = 0; i < 3; i++) /* => carried I/O */
        printf("%d\n", order[i]);
    for (int i = 0; i < N; i++) /* => carried calls rand */
        c[i] = rand() % 2;
    for (int i = 0; i < N; i++) /* => carried flow dependence on number */
        c[i] = next_number();
    for (int i = 0; i < N; i++) /* => carried a copy for each thread */
        c[i] = by_scratch(a[i]);
    for (int i = 0; i < N; i++) { /* => carried flow dependence on total */
        total += a[i];
        c[i] = share_of_total(a[i]);
    }
    for (int i = 1; i < 40; i++) /* => carried flow dependence on grid */
        memcpy(grid[i], grid[i - 1], 3 * sizeof(double));
    for (int i = 1; i < N; i++) /* => carried flow dependence on points */
        points[i] = moved(points[i - 1]);
    for (int i = 0; i < N; i++) /* => carried flow dependence on a, distance 599 */
        a[i] = i == N - 1 ? a[0] : 1;
    for (int i = 0; i < N; i++) { /* => carried flow dependence on i */
        c[i] = 0;
        i += order[i] % 2;
    }
    for (int i = 0; i < LONG; i++) /* => carried flow dependence on large, distance 1,400,000 */
        large[i] = (i >= 1400000 ? large[i - 1400000] : 0) + a[i % N] + b[i % N] + c[i % N];
    for (cursor = 0; cursor < N; cursor++) /* => carried output dependence on cursor */
        c[cursor] = at_cursor();
    for (int i = 0; i < N; i++) /* => unknown calls strtod */
        c[i] = strtod(text + i, NULL);
    return running + found;
}

double unnamed_memory(void)
{
    struct { double *at; } own = {calloc(N, sizeof(double))};
    double *row = calloc(N, sizeof *row), *end = row + N;
    for (int i = 0; i < N; i++) /* => carried flow dependence on own.at */
        own.at[0] = own.at[0] / 2 + a[i];
    for (double *p = row + 1; p < end; p++) /* => carried flow dependence on p */
        p[0] = p[-1] + 1;
    return own.at[0] + row[N - 1];
}

/* Trips that are too many to watch, of which a few differ. */
double rare_trips(const double *large)
{
    double found = 0;
    for (int i = 0; i < LONG; i++) /* => unknown changes found, in too few of the watched trips */
        if (large[i] + a[i % N] + b[i % N] + c[i % N] > 1e300 || i == 1234567)
            found = i;
    for (int i = 0; i < LONG; i++) /* => reduction reduction(+:total) */
        if (large[i] + a[i % N] + b[i % N] + c[i % N] > 1e300 || i > 1234567 * (1 + i % 1000))
            total += 1;
    for (int i = 0; i < LONG; i++) /* => carried I/O */
        if (large[i] + a[i % N] + b[i % N] + c[i % N] > 1e300 || i == 1234567)
            puts("rare");
    return found;
}

double sums_and_their_likes(const double *alias)
{
    int whole = 0;
    for (int i = 0; i < N; i++) /* => carried flow dependence on whole */
        whole += i % 3 - 0.9;
    for (int i = 0; i < N; i++) /* => reduction reduction(+:whole) */
        whole += (int)(i % 3 - 0.9);
    for (int i = 0; i < N; i++) /* => carried flow dependence on total */
        total += *alias / N;
    for (int i = 0; i < N; i++) /* => reduction element of points */
        points[0].x += points[i].y;
    double x = 0;
    for (int i = 0; i < N; i++) /* => reduction reduction(+:x) */
        x += points[i].x + (points + i)->x;
    for (int i = 0; i < N; i++) /* => carried flow dependence on whole */
        whole += i % whole;
    return whole + x;
}

double structures(void)
{
    struct { int count; double values[9]; } list = {9};
    double pair[2];
    struct { double *at; } view = {pair};
    for (int i = 0; i < list.count; i++) /* => independent #pragma omp parallel for$ */
        list.values[i] = i;
    for (int i = 0; i < list.count; i++) /* => carried flow dependence on list */
        list.count -= i % 2;
    for (int i = 0; i < N; i++) { /* => carried a copy for each thread */
        fill(pair, a[i]);
        c[i] = view.at[1];
    }
    return list.values[list.count];
}

void counters(void)
{
    for (int at = 9, i = 0; i < 99; at += 2, i++) /* => independent a plain counted loop */
        c[at] = a[i];
    for (int i = 0, at = 0; i < 20; i++, at += i) /* => carried flow dependence on */
        c[at] = a[i];
    for (int i = 0, at = 0; i < 99; i++, at++) /* => carried flow dependence on */
        at += order[i] % 2;
    for (int i = 1, at = 0; i < 99; i++, at++) /* => carried flow dependence on c */
        c[i] = c[at] / 2;
}

void known_routines(void)
{
    int exponent;
    char word[] = "abcdefgh";
    for (int i = 0; i < N; i++) { /* => independent private(exponent) */
        c[i] = frexp(a[i], &exponent);
        c[i] += exponent + strlen(word + i % 8);
    }
    for (int i = 7; i > 0; i--) /* => carried flow dependence on word */
        word[i] = (char)('a' + strlen(word + i));
    c[0] = word[1];
}

int main(void)
{
    static struct node nodes[3] = {{nodes + 1, 0}, {nodes + 2, 0}};
    for (int i = 0; i < N; i++) { /* => independent */
        order[i] = twice[i] = i * 7 % N;
        b[i] = c[i] = i % 5;
    }
    twice[400] = twice[100];
    double *large = malloc(LONG * sizeof *large);
    double sum = independent() + reductions() + unnamed_memory();
    scale(N, c, a);
    for (int step = 0; step < 3; step++) /* => carried output dependence */
        shift(N, c, b);
    shift(N - 1, c + 1, c);
    printf("%.6g\n", sum + carried(nodes, large) + large[LONG - 1] + points[9].x + bins[3]);
    counters();
    known_routines();
    printf("%.6g\n", rare_trips(large) + structures() + c[0]);
    printf("%.6g\n", sums_and_their_likes(&total));
    return 0;
}
