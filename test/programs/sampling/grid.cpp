#include <ctime>
#include <vector>

namespace mesh
{
struct Grid {
    std::vector<double> cells = std::vector<double>(50000, 1.0);
    template <typename T> __attribute__((noinline)) T refine(int steps)
    {
        for (std::size_t i = 1; i < cells.size(); i++)
            cells[i] = cells[i - 1] / steps + 1;
        return cells.back();
    }
};
} // namespace mesh

int main(int argc, char **)
{
    mesh::Grid grid;
    double sum = 0;
    while (std::clock() < CLOCKS_PER_SEC / 6)
        sum += grid.refine<double>(argc + 1);
    return sum < 0;
}
