"""Calls MPI through ctypes, so that it needs no mpi4py. Rank 1 is late."""
import ctypes
import time

library = ctypes.CDLL("./ranks.so")


def work(rank):
    end = time.thread_time() + 0.3 * rank
    while time.thread_time() < end:
        sum(range(20000))


def exchange():
    library.meet()


work(library.begin())
exchange()
library.end()
