#ifndef SHAPES_H
#define SHAPES_H

#ifdef __cplusplus
inline int perimeter(int sides)
{
    volatile int sum = 0;
    for (int i = 0; i < sides; i++)
        sum = sum + 2;
    return sum;
}

int describe(int sides);

extern "C"
#endif
    int
    area(int side);

#endif
