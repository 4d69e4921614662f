"""Every way into a function. With the argument cProfile, prints that profiler's counts."""
import asyncio
import sys


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def squares(count):
    for i in range(count):
        yield i * i


def catcher():
    while True:
        try:
            yield
        except ValueError:
            pass


def fails(depth):
    if depth:
        fails(depth - 1)
    raise KeyError(depth)


def traced(function):
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


class Solver:
    """
def misleading():
    """

    class Cell:
        def __init__(self, value):
            self.value = value

        @property
        def größe(self):
            return self.value

    @traced
    def step(self, i):
        return Solver.Cell(i).größe

    def __getitem__(self, i):
        return i


async def worker(rounds):
    for _ in range(rounds):
        await asyncio.sleep(0)


async def workers():
    await asyncio.gather(worker(3), worker(4))


def main():
    solver = Solver()
    total = fibonacci(22) + sum(squares(1000))
    for i in range(50000):
        total += solver.step(i) + solver[i]
    total += sorted(range(100), key=lambda x: -x)[0]
    caught = catcher()
    next(caught)
    for _ in range(5):
        caught.throw(ValueError())
        try:
            fails(3)
        except KeyError:
            pass
    caught.close()
    asyncio.run(workers())
    return total


if sys.argv[1:] == ["cProfile"]:
    import cProfile

    profile = cProfile.Profile()
    profile.runcall(main)
    for entry in profile.getstats():
        if getattr(entry.code, "co_filename", "") == __file__:
            print(entry.code.co_firstlineno, entry.callcount)
else:
    print(main())
