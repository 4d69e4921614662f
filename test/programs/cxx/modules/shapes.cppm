module;
#include <cstdlib>
export module shapes;
export import :parts;

export int pyramid(int height);

export template <class Number> Number twice(Number value)
{
    return static_cast<Number>(std::atoi("2")) * value;
}

export {
    constexpr int factorial(int n)
    {
        int product = 1;
        while (n)
            product *= n--;
        return product;
    }
}

export namespace solid {
struct Pile {
    explicit Pile(int height) : balls(pyramid(height))
    {
    }
    int balls;
};
}
