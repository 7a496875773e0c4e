// Prints a digest of a table for each of many moduli. `-O2` runs over 2,000 passes on it.
int printf(const char *, ...);

static unsigned table[32];

// The tests of `blame` turn this convention into `fastcc`, which C cannot ask for.
__attribute__((noinline, preserve_most)) unsigned pick(unsigned a, unsigned b) {
  return a > b ? a * 3 + 1 : b ^ 0x5bd1;
}

#define DIGEST(n)                                                                                  \
  __attribute__((noinline)) static unsigned digest##n(unsigned seed, int count) {                  \
    for (int i = 0; i < count; i++) {                                                              \
      seed = pick(seed % (n * 97), table[i]) + seed * n;                                           \
      if (seed % n == 1)                                                                           \
        table[i] += seed % 1000;                                                                   \
    }                                                                                              \
    return seed;                                                                                   \
  }
#define SHOW(n) printf("%d: %u\n", n, digest##n(n, count));
#define EACH(DO)                                                                                   \
  DO(3) DO(5) DO(7) DO(11) DO(13) DO(17) DO(19) DO(23) DO(29) DO(31) DO(37) DO(41) DO(43) DO(47)   \
  DO(53) DO(59) DO(61) DO(67) DO(71) DO(73)

EACH(DIGEST)

int main(int count, char **arguments) {
  count = count % 2 + 30;
  for (int i = 0; i < count; i++)
    table[i] = i * i;
  EACH(SHOW)
  return 0;
}
