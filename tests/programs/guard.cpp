// Small enough to lose each of its values and blocks in turn: a clean-up and a handler.
struct Guard {
  ~Guard();
};
int risky(int);

int guarded(int n) {
  try {
    Guard guard;
    return n > 0 ? risky(n) : risky(-n) + 1;
  } catch (int code) {
    return risky(code);
  }
}
