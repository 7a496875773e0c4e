// What src_a returns reaches only sink_a, and what src_b returns only sink_b.
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

extern "C" {
void *src_a();
void *src_b();
void sink_a(void *);
void sink_b(void *);
}

namespace {
struct Pair { void *a, *b; };
struct Sink {
  virtual void take(void *) = 0;
  virtual ~Sink() = default;
};
struct SinkA : Sink { void take(void *p) override { sink_a(p); } };
struct SinkB : Sink { void take(void *p) override { sink_b(p); } };
struct Getter {
  void *first, *second;
  Getter(void *a, void *b) : first(a), second(b) {}
  virtual void *get() { return first; }
};
struct SecondGetter : Getter {
  using Getter::Getter;
  void *get() override { return second; }
};
[[gnu::noinline]] void give(Sink &sink, void *p) { sink.take(p); }
[[gnu::noinline]] void *ask(Getter &getter) { return getter.get(); }
[[gnu::noinline]] void run(const std::function<void(void *)> &f, void *p) { f(p); }
[[gnu::noinline]] std::optional<void *> maybe(void *p) {
  if (p) return p;
  return std::nullopt;
}
[[gnu::noinline]] std::unique_ptr<Pair> pair(void *a, void *b) {
  return std::make_unique<Pair>(Pair{a, b});
}
struct Base {
  virtual void take(void *p) { sink_a(p); }
  virtual ~Base() = default;
};
struct Derived : Base { void take(void *p) override { sink_b(p); } };
struct Box {
  void *value;
  void set(void *p) { value = p; }
  void *get() const { return value; }
};
template <class F> void call(F f) { f(); }
}

extern "C" {
void unique() {
  auto a = std::make_unique<void *>(src_a()), b = std::make_unique<void *>(src_b());
  sink_a(*a);
  sink_b(*b);
}
void unique_moved() {
  auto made = pair(src_a(), src_b());
  auto moved = std::move(made);
  sink_a(moved->a);
  sink_b(moved->b);
}
void lambda_by_value() {
  void *a = src_a(), *b = src_b();
  call([=] { sink_a(a); sink_b(b); });
}
void lambda_by_reference() {
  void *a, *b;
  call([&] { a = src_a(); b = src_b(); });
  sink_a(a);
  sink_b(b);
}
void function_argument() {
  run([](void *p) { sink_a(p); }, src_a());
  run([](void *p) { sink_b(p); }, src_b());
}
void function_pointer() {
  std::function<void(void *)> a = sink_a, b = sink_b;
  a(src_a());
  b(src_b());
}
void function_capture() {
  void *a = src_a(), *b = src_b();
  std::function<void *()> first = [a] { return a; }, second = [b] { return b; };
  sink_a(first());
  sink_b(second());
}
void optional() {
  auto a = maybe(src_a()), b = maybe(src_b());
  if (a) sink_a(*a);
  sink_b(b.value_or(nullptr));
}
void vector() {
  std::vector<void *> a, b;
  a.push_back(src_a());
  b.push_back(src_b());
  for (void *p : a) sink_a(p);
  sink_b(b[0]);
}
void vector_of_pairs(int count) {
  std::vector<Pair> pairs;
  for (int i = 0; i < count; i++) pairs.push_back({src_a(), src_b()});
  for (auto &each : pairs) { sink_a(each.a); sink_b(each.b); }
}
void virtual_argument() {
  SinkA a;
  SinkB b;
  give(a, src_a());
  give(b, src_b());
}
void virtual_result() {
  Getter first(src_a(), nullptr);
  SecondGetter second(nullptr, src_b());
  sink_a(ask(first));
  sink_b(ask(second));
}
void overridden() {
  std::unique_ptr<Base> a = std::make_unique<Base>(), b = std::make_unique<Derived>();
  a->take(src_a());
  b->take(src_b());
}
void setter() {
  Box box;
  box.set(src_a());
  sink_a(box.get());
  box.set(src_b());
  sink_b(box.get());
}
void virtual_on_the_heap() {
  std::unique_ptr<Sink> a = std::make_unique<SinkA>(), b = std::make_unique<SinkB>();
  give(*a, src_a());
  give(*b, src_b());
}
}
