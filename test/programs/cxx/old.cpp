// Valid from C++98 on. Constructors whose initialisers do the work, or throw.
#include <cstdio>
#include <string>
#include <vector>

#if __cplusplus >= 201103L
#define CONSTEXPR constexpr
#else
#define CONSTEXPR
#endif

CONSTEXPR int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); } // calls factorial(int): 4
#if __cplusplus >= 201103L
constexpr const char *nothing() { return 0; }
static_assert(factorial(3) == 6 && !nothing(), "still a constant");
#endif

static int checked(int n) // calls checked(int): 6
{
    for (int i = 0; i < 3; i++)
        if (n == -i)
            throw n;
    return n;
}

struct Shared {
    int id;
    explicit Shared(int n) : id(n) {} // calls Shared::Shared(int): 2
};

struct Base : virtual Shared {
    std::vector<double> values;
    const char *label;
    explicit Base(int n) : Shared(checked(n + 9)), values(checked(n), 0.5), label(0) {} // calls Base::Base(int): 2
};

struct Derived : Base {
    std::string name;
    Derived(int n, const char *text) : Shared(checked(n + 20)), Base(n), name(text, checked(2)) {} // calls Derived::Derived(int, const char *): 2
};

int main(int argc, char **) // calls main: 1
{
    int total = factorial(argc + 3) + checked(5);
    for (int n = 3; n >= 0; n -= 3) {
        try {
            total += int(Derived(n, "abc").values.size());
        } catch (int) {
            total += 100;
        }
    }
    std::printf("%d\n", total);
}
