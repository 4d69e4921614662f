#include <vector>

struct point {
    double x, y, z;
};

template <class Body> void for_all(int count, Body body)
{
    for (int i = 0; i < count; i++)
        body(i);
}

void move(std::vector<point> &at, std::vector<point> &speed, double step)
{
    for (std::size_t i = 0; i < at.size(); i++)
        at[i] = {at[i].x + speed[i].x * step, at[i].y + speed[i].y * step,
                 at[i].z + speed[i].z * step};
}

void sum_columns(const double *__restrict rows, double *__restrict sums, int count)
{
    for_all(count, [=](int column) {
        double sum = 0;
        for (int row = 0; row < 16; row++)
            sum += rows[row * count + column];
        sums[column] = sum;
    });
}
