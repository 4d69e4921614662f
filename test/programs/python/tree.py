"""Spends known amounts of CPU time in each kind of function. It needs ./extension.so."""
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
        Solver().step()
        compute()
    assemble()
    list(produce())
    asyncio.run(serve())
    rest()


main()
