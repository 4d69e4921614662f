#include "shapes.h"

int describe(int sides)
{
    return perimeter(sides) + area(sides);
}
