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
    numpy.add(strip[:-2, 1:-1], strip[2:, 1:-1], out=relaxed)
    numpy.add(relaxed, strip[1:-1, :-2], out=relaxed)
    numpy.add(relaxed, strip[1:-1, 2:], out=relaxed)
    numpy.multiply(relaxed, 0.25, out=relaxed)


def change(strip):
    numpy.subtract(relaxed, strip[1:-1, 1:-1], out=difference)
    return float(numpy.square(difference, out=difference).sum())


def boundary(strip, step):
    for i in range(len(strip)):
        strip[i, 0] = (i * step) % 7


def iterate(strip, step):
    boundary(strip, step)
    exchange(strip)
    relax(strip)
    error = change(strip)
    strip[1:-1, 1:-1] = relaxed
    return world.allreduce(error)


start = time.perf_counter()
strip = numpy.ones((300 + 100 * world.rank, 256))
relaxed, difference = strip[1:-1, 1:-1].copy(), strip[1:-1, 1:-1].copy()
for step in range(1000 * int(sys.argv[1])):
    iterate(strip, step)
if world.rank == 0:
    print(time.perf_counter() - start)
