// The optimiser rewrites these signatures, splits the coroutine and outlines the loop.
#define KEPT __attribute__((noinline)) static
struct Big { long a, b, c, d; };
struct Guard { Guard(); ~Guard(); };
extern "C" void use(long);
extern "C" int pick();

KEPT long promoted(const Big *big, int, long *extra) { return big->a + big->c + *extra; }
KEPT long by_value(Big big, int) { use(big.a); return big.d; }
KEPT int dead_result(int x, const char *) { use(x); return 5; }
KEPT int variadic(int n, ...) { use(n); return n; }
KEPT Big make(long x) { return {x, x + 1, x + 2, x + 3}; }
static int even(int n, long *p);
KEPT int odd(int n, long *p) { return n ? even(n - 1, p) : *p; }
KEPT int even(int n, long *p) { return n ? odd(n - 1, p) : 1; }
static bool never_set;
static void store(int *p) { *p = 1; }
static int apply(int (*f)(int, const char *), int x) { return f(x, nullptr); }

long top(long x) {
  Big big = make(x);
  Guard guard;
  if (never_set) store(nullptr);
  dead_result(x, "s");
  variadic(x, 1, 2.0);
  return promoted(&big, 3, &x) + by_value(big, pick()) + odd(x, &x) + apply(dead_result, 2);
}

static long helper(long x) {
  Big big = make(x);
  return promoted(&big, 1, &x) + by_value(big, 2);
}

long sum(long count) {
  long total = 0;
  for (int i = 0; i < count; i++) total += helper(i);
  return total;
}

namespace std {
template <class R, class...> struct coroutine_traits { using promise_type = typename R::promise_type; };
template <class P = void> struct coroutine_handle {
  void *frame;
  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
  template <class Q> operator coroutine_handle<Q>() const noexcept { return {frame}; }
  void *address() const noexcept { return frame; }
};
} // namespace std
struct Pause {
  bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<>) noexcept {}
  void await_resume() noexcept {}
};
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    Pause initial_suspend() { return {}; }
    Pause final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
Task count_to(int n) {
  Guard guard;
  for (int i = 0; i < n; i++) {
    use(i);
    co_await Pause{};
  }
}

void twice(float *values, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) values[i] *= 2;
}
