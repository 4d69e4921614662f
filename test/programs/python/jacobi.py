"""mpi4py: Jacobi's iteration on strips, of which each rank's is wider than the last one's."""
import sys
import time

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
above, below = (world.rank - 1) % world.size, (world.rank + 1) % world.size


def exchange(strip):
    world.Sendrecv(strip[1], above, recvbuf=strip[-1], source=below)
    world.Sendrecv(strip[-2], below, recvbuf=strip[0], source=above)


def relax(strip):
    return 0.25 * (strip[:-2, 1:-1] + strip[2:, 1:-1] + strip[1:-1, :-2] + strip[1:-1, 2:])


def change(strip, relaxed):
    return float(numpy.square(relaxed - strip[1:-1, 1:-1]).sum())


def boundary(strip, step):
    for i in range(len(strip)):
        strip[i, 0] = (i * step) % 7


def iterate(strip, step):
    boundary(strip, step)
    exchange(strip)
    relaxed = relax(strip)
    error = change(strip, relaxed)
    strip[1:-1, 1:-1] = relaxed
    return world.allreduce(error)


start = time.perf_counter()
strip = numpy.zeros((100 + 50 * world.rank, 256))
for step in range(1000 * int(sys.argv[1])):
    iterate(strip, step)
if world.rank == 0:
    print(time.perf_counter() - start)
