// Two files in one. -DCALLER gives the caller, and -DWIDE a struct too large for registers.
#ifdef WIDE
struct Pair { long a, b, spare; };
#else
struct Pair { long a, b; };
#endif

#ifndef CALLER
struct Pair make(int a) { return (struct Pair){a, a + 1}; }
long total(long base, struct Pair pair, long factor) { return base + (pair.a + 2 * pair.b) * factor; }
struct Pair swap(struct Pair pair) { return (struct Pair){pair.b, pair.a}; }
#else
int printf(const char *, ...);
struct Pair make(int a);
long total(long base, struct Pair pair, long factor);
struct Pair swap(struct Pair pair);

int main(void) {
  struct Pair pair = swap(make(3));
  printf("%ld %ld %ld\n", pair.a, total(100, pair, 2), total(0, swap(swap(make(5))), 1));
  return 0;
}
#endif
