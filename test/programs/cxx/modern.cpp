// C++20 that a probe could break. Each "calls" comment gives a name in the profile and its count.
#include <algorithm>
#include <array>
#include <compare>
#include <concepts>
#include <coroutine>
#include <cstdio>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>
#ifndef __clang__
#include <ranges>
#endif

struct Numbers {
    struct promise_type {
        int value = 0;
        Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int next) { value = next; return {}; } // calls Numbers::promise_type::yield_value(int): 4
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
    ~Numbers() { handle.destroy(); } // calls Numbers::~Numbers(): 1
};

static int square(int x) { return x * x; } // calls square(int): 4

static Numbers squares(int count)
{
    for (int i = 0; i < count; i++)
        co_yield square(i);
}

consteval int while_compiling(int x) { return x + 1; }

constexpr int sum_to(int n) // calls sum_to(int): 1
{
    int sum = 0;
    for (int i = 1; i <= n; i++)
        sum += i;
    return sum;
}

struct Literal {
    int value;
    constexpr Literal(int x) : value(sum_to(x)) {}
    constexpr ~Literal() {}
    auto operator<=>(const Literal &) const = default;
};
static_assert(Literal(3) < Literal(4) && sum_to(while_compiling(2)) == 6);
constinit int early = sum_to(4);

namespace mesh {
namespace {
template <std::integral T> requires(sizeof(T) > 1) T halve(T x) { return x / 2; } // calls mesh::halve(T): 2
}

template <class T> struct Grid {
    std::vector<T> cells;
    explicit Grid(int size) : cells(size) {} // calls mesh::Grid::Grid(int): 1
    template <class F> void each(F &&f) { for (T &cell : cells) f(cell); } // calls mesh::Grid::each(F &&): 1
    friend int count_of(const Grid &grid) { return int(grid.cells.size()); } // calls mesh::count_of(const Grid<T> &): 1
    explicit operator bool() const { return !cells.empty(); } // calls mesh::Grid::operator bool(): 1
};
template struct Grid<long>;
}

static int many(const std::vector<std::string> &, const std::vector<double> &, double *, double *, double *) { return 1; } // calls many(const std::vector &, const std::vector &, ...): 1
int operator""_dozen(unsigned long long n) { return int(12 * n); } // calls operator""_dozen(unsigned long long): 1
static auto global = [](int x) { return x + 1; }; // calls lambda@74: 1

int main(int argc, char **) // calls main: 1
{
    int total = early + sum_to(argc + 2) + 2_dozen + global(1) + many({}, {}, nullptr, nullptr, nullptr);
    Numbers numbers = squares(4);
    for (numbers.handle.resume(); !numbers.handle.done(); numbers.handle.resume())
        total += numbers.handle.promise().value;

    mesh::Grid<int> grid(5);
    grid.each([n = 0](auto &cell) mutable { cell = ++n; }); // calls main::lambda@84: 5
    total += count_of(grid) + bool(grid) + mesh::halve(8) + int(mesh::halve(8L));

    struct Local {
        static int twice(int x) { return 2 * x; } // calls main::Local::twice(int): 1
    };
    auto outer = [&]<class T>(T x) { // calls main::lambda@90: 1
        auto inner = [&] { return Local::twice(x); }; // calls main::lambda@91: 1
        return inner();
    };
    total += outer(3) + std::apply([](int a, int b) { return a * b; }, std::tuple(2, 3)); // calls main::lambda@94: 1
    std::array<int, [] { return 3; }()> three{};
#ifdef __clang__
    for (int x : grid.cells)
#else
    for (int x : grid.cells | std::views::take(5) | std::views::transform([](int y) { return y; }))
#endif
        total += [&](int y) noexcept -> int { return y + three[0]; }(x); // calls main::lambda@101: 5
    std::printf("%d\n", total);
}
