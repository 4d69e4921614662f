/* Arrays that one line makes for several objects, and mappings. Each has its own size. */
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <vector>

void *volatile kept;

struct Matrix {
    char *data;
    explicit Matrix(size_t size) : data(new char[size])
    {
        kept = memset(data, 1, size);
    }
};

struct Mesh {
    std::vector<char> x, y;
    Matrix metric;
    explicit Mesh(size_t size)
        : x(size), y(2 * size), // the rest is on a line of its own
          metric(3 * size)
    {
        kept = this;
    }
};

struct table {
    void *rows;
};

static table *new_table(size_t size)
{
    table *made = new table;
    made->rows = malloc(size);
    kept = memset(made->rows, 1, size);
    return made;
}

static void *pages(size_t size)
{
    return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void fill_table(table &empty, size_t size);

int main()
{
    void *early = pages(9000000);
    munmap(memset(early, 1, 9000000), 9000000);
    Mesh mesh(1000000);
    Matrix left(4000000), right(5000000);
    table *index = new_table(6000000);
    void *pool = pages(1000000);
    memset(mremap(pool, 1000000, 30000000, MREMAP_MAYMOVE), 1, 30000000);
    for (int step = 0; step < 3; step++) {
        void *work = pages(20000000);
        munmap(memset(work, 1, 20000000), 20000000);
    }
    kept = index;
    table first, second;
    fill_table(first, 700000);
    fill_table(second, 800000);
}

void fill_table(table &empty, size_t size)
{
    empty.rows = malloc(size);
    kept = empty.rows;
}
