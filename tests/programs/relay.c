// Hands one pointer through a struct copy and a variadic call, and another beside it.
#include <stdarg.h>

void publish(const char *);
void discard(const char *);

struct envelope {
  const char *cover, *letter, *spare;
};

__attribute__((noinline)) static void post(int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--)
    publish(va_arg(list, const char *));
  va_end(list);
}

__attribute__((noinline)) static void unpack(const struct envelope *original) {
  struct envelope copy = *original;
  discard(copy.cover);
  post(1, copy.letter);
}

void relay(const char *secret, const char *harmless) {
  struct envelope envelope = {harmless, secret, 0};
  unpack(&envelope);
}
