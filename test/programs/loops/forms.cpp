// Each loop is followed by how it walks through memory.
#include <array>
#include <cassert>
#include <list>
#include <stddef.h>
#include <vector>
// clang-format off
using Values = std::vector<double>;
struct Point { double x, y, near[4]; };
struct Node { double value; Node *next; };
struct Matrix {
    int n;
    Values data;
    double &operator()(int i, int j) { assert(i < n); return data[i * n + j]; }
    double *operator[](int i) { return &data[i * n]; }
};
struct Mesh {
    Values m_x;
    std::vector<int> m_corners;
    double &x(int i) { return m_x[i]; }
    int *corners(int zone) { return &m_corners[4 * zone]; }
};
static void work(Values &a, int i) { a[i] += 1; a[0] += 1; }

int main(int argc, char **)
{
    int n = 63 + argc;
    Values a(4 * n);
    std::vector<Point> points(n);
    std::vector<int> order(4 * n);
    std::vector<Values> rows(n, a);
    static std::array<std::array<double, 64>, 64> grid;
    std::list<double> list(n);
    Matrix m{n, Values(n * n)};
    Mesh mesh{a, order}, *far = &mesh;
    Node last{1, nullptr}, first{1, &last};
    double *p = a.data();
    void *raw = p;

    for (double &x : a) x += 1; // unit stride
    for (auto &point : points) point.x += 1; // constant stride
    for (int i : order) a[i] += 1; // indirect
    for (double x : list) a[0] += x; // indirect
    for (auto it = a.begin(); it != a.end(); ++it) *it += 1; // unit stride
    for (auto it = list.begin(); it != list.end(); ++it) *it += 1; // indirect
    for (int i = 0; i < n; i++) a.at(i) += a.data()[i + 1]; // unit stride
    for (int i = 0; i < n; i++) a[static_cast<size_t>(i)] += a[size_t(i)] + a[(long)i]; // unit stride
    for (int i = 0; i < n; i++) a[i + (n < 9 ? n : 9) + a.size() / 2] += 1; // unit stride
    for (int i = 0; i < n; i++) m(1, i) += 1; // unit stride
    for (int i = 0; i < n; i++) m(i, 1) += 1; // constant stride
    for (int i = 0; i < n; i++) m[1][i] += 1; // unit stride
    for (int i = 0; i < n; i++) m[i][1] += 1; // constant stride
    for (int i = 0; i < n; i++) mesh.x(i) += far->x(i); // unit stride
    for (int i = 0; i < n; i++) { int *c = mesh.corners(i); mesh.x(c[0]) += 1; } // indirect
    for (int i = 0; i < n; i++) rows[1][i] += 1; // unit stride
    for (int i = 0; i < n; i++) rows[i][1] += 1; // indirect
    for (int i = 0; i < n; i++) grid[i][1] += 1; // constant stride
    for (int i = 0; i < n; i++) points[i].near[2] += 1; // constant stride
    for (int i = 0; i < n; i++) { Point &point = points[i]; point.x += 1; } // constant stride
    for (Point *at = &points[0]; at != &points[0] + n; at++) at->x += 1; // constant stride
    for (Node *node = &first; node; node = node->next) node->value += 1; // indirect
    for (int i = 0; i < n; i++) *(p + i) += 1; // unit stride
    for (int i = 0; i < n; i++) *(p + 2 * i) += 1; // constant stride
    for (int i = 0; i < n; i++) ((double *)raw)[i] += 1; // unit stride
    for (int i = 0; i < n; i++) work(a, i); // unknown
}
