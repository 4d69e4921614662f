// Loops with known answers. After "=>" come the verdict and a text that the report must have.
// clang-format off
#include <algorithm>
#include <array>
#include <atomic>
#include <complex>
#include <cstdio>
#include <list>
#include <stdexcept>
#include <vector>

struct Shape {
    virtual double area(double scale) const { return scale * scale; }
    virtual ~Shape() {}
};

class Matrix {
    std::vector<double> data;
    int columns;

public:
    double norm = 0;
    Matrix(int rows, int n) : data(rows * n, 1.0), columns(n) {}
    double &operator()(int i, int j) { return data[i * columns + j]; }
    void measure()
    {
        for (size_t i = 0; i < data.size(); i++) // => reduction element of norm
            norm += data[i];
    }
};

template <class T> T dot(const std::vector<T> &x, const std::vector<T> &y)
{
    T sum = 0;
    for (size_t i = 0; i < x.size(); i++) // => reduction reduction(+:sum)
        sum += x[i] * y[i];
    return sum;
}

template <class Array> void accumulate(Array &x, int n)
{
    for (int i = 1; i < n; i++) // => carried flow dependence
        x[i] += x[i - 1];
}

__attribute__((noinline)) static void advance(double &x, const int &by) { x += by; }

__attribute__((noinline)) static void rescale(std::vector<double> &x, const double &by)
{
    for (size_t i = 0; i < x.size(); i++) // => carried flow dependence
        x[i] /= by;
}

static void check(int i)
{
    if (i == 5)
        throw std::range_error("five");
}

int main(int count, char **)
{
    const int n = 499 + count;
    std::vector<double> x(n, 1.0), y(n, 2.0), kept, work(4);
    std::list<double> chain(20, 1.0);
    std::array<double, 3> near;
    std::atomic<int> ticket(0);
    std::complex<double> z, phase(0, 1);
    Matrix m(30, 30);
    Shape *shape = new Shape;
    double most = 0, position = 0;
    for (double &value : x) // => independent #pragma omp parallel for$
        value *= 2;
    for (auto at = y.begin(); at != y.end(); ++at) // => independent
        *at += 1;
    for (int i = 0; i < n; i++) // => independent
        y[i] = shape->area(x[i] + i);
    for (int i = 0; i < n; i++) // => independent
        advance(x[i], i);
    for (int i = 0; i < n; i++) { // => independent
        std::vector<double> own(8, x[i]);
        own[3] += 1;
        y[i] = own[i % 8];
    }
    for (int i = 0; i < n; i++) { // => independent firstprivate(near)
        near.fill(x[i]);
        y[i] = near[i % 3];
    }
    auto twice = [&](int i) { return 2 * x[i]; };
    for (int i = 0; i < n; i++) // => independent
        y[i] = twice(i);
    for (int i = 0; i < 30; i++)     // => independent
        for (int j = 1; j < 30; j++) // => carried flow dependence
            m(i, j) = m(i, j - 1) + 1;
    for (int i = 0; i < n; i++) // => reduction reduction(max:most)
        most = std::max(most, y[i]);
    for (int i = 0; i < n; i++) // => reduction element of z
        z += phase * x[i];
    for (int i = 0; i < n; i++) // => carried flow dependence on kept
        kept.push_back(x[i]);
    for (int i = 0; i < n; i++) { // => carried flow dependence on position
        advance(position, i);
        y[i] = position;
    }
    for (int i = 0; i < n; i++) { // => carried a copy for each thread
        work[i % 2] = work[1 - i % 2] = x[i];
        y[i] = work[i / n];
    }
    for (int i = 0; i < n - 1; i++) // => carried flow dependence on x
        std::swap(x[i], x[i + 1]);
    for (int i = 0; i < n; i++) // => carried flow dependence on ticket
        y[i] = ticket++;
    for (double &value : chain) // => carried
        value += 1;
    try {
        for (int i = 0; i < n; i++) // => unknown
            check(i);
    } catch (const std::exception &) {
    }
    accumulate(x, n);
    rescale(x, x[3]);
    m.measure();
    std::printf("%.6g\n", dot(x, y) + most + z.imag() + m.norm + kept[7] + chain.back());
    delete shape;
}
