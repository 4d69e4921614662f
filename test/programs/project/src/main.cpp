#include <cstdio>

#include "shapes.h"

int main()
{
    std::printf("%d\n", describe(4) + perimeter(3) + area(2));
}
