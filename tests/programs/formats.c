int printf(const char *, ...);

void show(long a, long double b, __SIZE_TYPE__ c, long long d, char e, float f, void *p) {
  printf("%ld %Lf %zu %lld %c %f %p\n", a, b, c, d, e, f, p);
}
