export module shapes:parts;

export int triangle(int side)
{
    int area = 0;
    while (side)
        area += side--;
    return area;
}
