// Exceptions, virtual calls and templates. It includes no header, so it compiles for any target.
extern "C" int printf(const char *, ...);

struct Error {
  const char *what;
  virtual ~Error();
};
struct Guard {
  int &depth;
  explicit Guard(int &d) : depth(d) { ++depth; }
  ~Guard() { --depth; }
};
struct Text {
  char *data;
  Text(const char *);
  Text(const Text &);
  ~Text();
};
struct Named {
  virtual Text name(bool brief) const { return Text(brief ? "n" : "named"); }
  virtual ~Named() {}
};
struct Shape {
  virtual double area() const = 0;
  virtual int log(const char *, int) const { return 0; }
  virtual ~Shape() {}
};
struct Square : virtual Named, Shape {
  double side;
  explicit Square(double s);
  double area() const override;
  Text name(bool) const override { return Text("square"); }
};
Square::Square(double s) : side(s) {
  if (s < 0) throw Error();
}
double Square::area() const { return side * side; }

template <class T, int N> struct Ring {
  T items[N];
  int used = 0;
  void push(T item) { items[used++ % N] = item; }
  template <class F> void each(F visit) {
    for (int i = 0; i < used && i < N; ++i) visit(items[i]);
  }
};

void consume(Text by_value, Text another);
thread_local int depth;

double total(int count, double (Shape::*measure)() const) {
  static Text once("once");
  Ring<Shape *, 8> ring;
  double sum = 0;
  try {
    Guard guard(depth);
    for (int i = 0; i < count; ++i) ring.push(new Square(i - 2));
    ring.each([&](Shape *shape) {
      sum += (shape->*measure)();
      if (auto *named = dynamic_cast<Named *>(shape)) consume(named->name(true), once);
      delete shape;
    });
  } catch (const Error &error) {
    try {
      printf("%s\n", error.what);
    } catch (int) {
      throw;
    }
  } catch (...) {
    return -1;
  }
  return sum;
}
