"""Computes in each kind of function and in ./extension.so, and prints how long two took."""
import asyncio
import ctypes
import time

import prof

UNIT = 0.05
extension = ctypes.CDLL("./extension.so")


class Solver:
    def step(self):
        end = time.thread_time() + 6 * UNIT
        while time.thread_time() < end:
            total = sum(range(20000))  # the hot line
        return total


def assemble(units=2):
    end = time.thread_time() + units * UNIT
    while time.thread_time() < end:
        sum(range(20000))


def produce():
    yield assemble_for_others()


def assemble_for_others():
    end = time.thread_time() + UNIT
    while time.thread_time() < end:
        sum(range(20000))


async def serve():
    await asyncio.sleep(0)
    assemble_for_others()


def called_back():
    assemble_for_others()


def compute():
    extension.drive(ctypes.CFUNCTYPE(None)(called_back), ctypes.c_double(UNIT))


def rest():
    time.sleep(2 * UNIT)


def main():
    with prof.phase("solve"):
        start = time.perf_counter()
        Solver().step()
        print(time.perf_counter() - start)
        compute()
    start = time.perf_counter()
    assemble()
    print(time.perf_counter() - start)
    list(produce())
    asyncio.run(serve())
    rest()


main()
