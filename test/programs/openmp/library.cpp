// Waits made inside the C++ library, and a region in a template.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

template <class T> static T sum_to(T limit)
{
    T sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
    for (int i = 0; i < int(limit); i++)
        sum += T(i);
    return sum;
}

int main()
{
    std::mutex mutex;
    std::condition_variable changed;
    bool is_ready = false;
    std::unique_lock<std::mutex> held(mutex);
    std::thread other([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        std::lock_guard<std::mutex> guard(mutex);
        is_ready = true;
        changed.notify_one();
    });
    while (!is_ready)
        changed.wait(held);
    held.unlock();
    other.join();
    std::printf("%d %g\n", sum_to(10), sum_to(20.0));
}
