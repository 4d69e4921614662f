/* Counts the primes below a limit twice: by trial division, and with a sieve. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static int count_by_division(int limit)
{
    int count = 0;
    for (int number = 2; number < limit; number++)
        count += is_prime(number);
    return count;
}

static void strike_multiples(bool *composite, int prime, int limit)
{
    for (long multiple = (long)prime * prime; multiple < limit; multiple += prime)
        composite[multiple] = true;
}

static int count_by_sieve(int limit)
{
    bool *composite = calloc((size_t)limit, sizeof *composite);
    int count = 0;
    for (int number = 2; composite && number < limit; number++) {
        if (!composite[number]) {
            count++;
            strike_multiples(composite, number, limit);
        }
    }
    free(composite);
    return count;
}

int main(void)
{
    int limit = 3000000;
    printf("%d primes by division\n", count_by_division(limit));
    printf("%d primes by the sieve\n", count_by_sieve(limit));
    return 0;
}
