CFLAGS = -O2 -g
LDLIBS = -lm

all: primes heat
