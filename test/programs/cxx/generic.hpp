#include "generic_parts.hpp"

template <class Left, class Right> struct Sum {
    const Left &left;
    const Right &right;
    inline double at(int i) const
    {
        return left.at(i) + right.at(i);
    }
};

template <class Left, class Right> Sum<Left, Right> plus(const Left &left, const Right &right)
{
    return {left, right};
}

template <class Target, class Source> inline void store(Target &target, const Source &source, int i)
{
    double value = source.at(i);
    target.put(i, value);
}

template <class Target, class Source> void heavy_assign(Target &target, const Source &source, int n)
{
    for (int i = 0; i < n; i++)
        store(target, source, i);
}
