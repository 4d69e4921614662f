#include "shapes.h"

int area(int side)
{
    volatile int sum = 0;
    for (int i = 0; i < side; i++)
        sum += side;
    return sum;
}
