// By default only routines whose names hold "heavy" are started and stopped.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Point {
    double x, y;
    Point(double a, double b) : x(a), y(b) {}
    Point operator+(const Point &other) const { return Point(x + other.x, y + other.y); }
};

template <class T> struct Table {
    std::vector<T> cells = std::vector<T>(9);
    T &operator()(int row, int column) { return cells[index(row, column)]; }
    int index(int row, int column) const { return row * int(cells.size() / 3) + column; }
    T largest(int row) { return std::max((*this)(row, 0), T(1)); }
    void heavy_append(T value) { cells.push_back(value); }
};

struct Domain {
    std::vector<double> values{1, 2, 3};
    std::unique_ptr<std::array<int, 2>> pair{new std::array<int, 2>{{1, 2}}};
    std::map<int, int> sparse;
    Table<double> table;
    double &value(int i) { assert(i >= 0); return values[i]; }
    double norm(int i) { return std::sqrt(std::abs(value(i) * table(1, 1))) + (*pair)[0]; }
    double first() const { return *values.begin() + values.back(); }
    double guarded(int i)
    {
        if (i > 2)
            throw std::out_of_range("index " + std::to_string(i));
        return value(i);
    }
    int heavy_lookup(int i) { return sparse[i]; }
    virtual double virtual_one() { return 1; }
    double heavy_dispatch() { return virtual_one(); }
    std::string heavy_label() { return std::string("domain") + " one"; }
};

static std::complex<double> turn(std::complex<double> z) { return 2.0 * z * z + std::conj(z); }
static unsigned load(const char *bytes) { unsigned word; std::memcpy(&word, bytes, sizeof word); return word; }
static inline double corners(const double *x) { double s = 0; for (int i = 0; i < 3; ++i) for (int j = 0; j < 8; j++) s = s + x[i] * j; return s; }
static inline double heavy_sum(const double *x, int n) { double s = 0; for (int i = 0; i < n; i++) s = 1; return s + *x; }
static void heavy_report(int n) { std::printf("%d\n", n); }
static inline int hinted(int n) { if (__builtin_expect(n > 99, 0)) heavy_report(n); return n; }

int main()
{
    Domain domain;
    domain.table.heavy_append(1);
    double sum = domain.norm(1) + domain.first() + domain.guarded(0) + domain.heavy_lookup(1) +
                 domain.heavy_dispatch() + domain.heavy_label().size() + domain.table.largest(0) +
                 (Point(1, 2) + Point(3, 4)).x + turn({1, 2}).real() + load("\1\0\0\0") + hinted(1);
    heavy_report(int(sum + corners(domain.values.data()) + heavy_sum(&sum, 1)));
}
