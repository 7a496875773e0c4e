// Linked with library.cpp.
extern "C" int printf(const char *, ...);
struct Guard { ~Guard(); };
int scale(int x, int unused);
int sum(int n);

template <class T> inline __attribute__((noinline)) T twice(T x, int) { return x + x; }

static __attribute__((noinline)) int report(int n) {
  Guard guard;
  return printf("%d %d %d\n", scale(n, 1), sum(n), twice(n, 2));
}
int main(int count, char **) {
  report(count + 3);
  report(count + 4);
}
