/* Each array has its own size. */
#include <cstdlib>
#include <cstring>
#include <vector>

static double table[2000000];
void *volatile kept;

static void *fill(void *block, size_t size)
{
    return kept = memset(block, 1, size);
}

static __attribute__((noinline)) void *checked_allocation(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    kept = block;
    return block;
}

struct grid {
    std::vector<double> cells;
    int *owners;
};

int main()
{
    grid mesh;
    mesh.cells.resize(3000000);
    mesh.owners = new int[1000000];
    std::vector<char> left(5000000), right(6000000);
    char *halo = (char *)checked_allocation(7000000);
    char *spare = (char *)checked_allocation(90000000);
    void *aligned;
    int error = posix_memalign(&aligned, 64, 9000000);
    fill(table, sizeof table), fill(mesh.owners, 4000000), fill(halo, 7000000);
    fill(aligned, 9000000), fill(spare, 1), fill(left.data(), 1), fill(right.data(), 1);
    free(spare);
    return error;
}
