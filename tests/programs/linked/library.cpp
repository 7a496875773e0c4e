// Linked with main.cpp. Both files define `twice`.
struct Guard { ~Guard(); };
int released;
Guard::~Guard() { released++; }

template <class T> inline __attribute__((noinline)) T twice(T x, int) { return x + x; }

__attribute__((noinline)) int scale(int x, int unused) { return twice(x, 0) * 3; }
__attribute__((noinline)) int sum(int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += scale(i, 7);
  return total;
}
