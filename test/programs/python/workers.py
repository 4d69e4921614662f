"""The same work in threads, in threads that leave the interpreter, or in processes."""
import multiprocessing
import sys
import threading
import time


def compute():
    end = time.thread_time() + 0.15
    while time.thread_time() < end:
        for _ in range(50000):
            pass


def doze():
    time.sleep(0.2)


if __name__ == "__main__":
    if sys.argv[1] in ("compute", "doze"):
        workers = [threading.Thread(target=globals()[sys.argv[1]]) for _ in range(3)]
    else:
        workers = [multiprocessing.get_context(how).Process(target=compute) for how in sys.argv[1:]]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
