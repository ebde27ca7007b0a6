struct Error { const char *what; };
struct Guard { Guard(); ~Guard(); };
struct Shape { virtual ~Shape() {} virtual double area() const = 0; };
template <int N> struct Polygon : Shape {
  double sides[N] = {};
  double area() const override {
    double sum = 0;
    for (double side : sides) sum += side * side;
    if (sum < 0) throw Error{"negative"};
    return sum;
  }
};
enum class Kind : unsigned char { three, five };
static Guard global;

double measure(Kind kind, double (Shape::*method)() const) {
  static Guard once;
  Guard guard;
  Shape *shape = kind == Kind::three ? (Shape *)new Polygon<3> : new Polygon<5>;
  auto twice = [&](auto x) { return x + (shape->*method)(); };
  try { return twice(1.5f); } catch (const Error &) { delete shape; } catch (...) { throw; }
  return dynamic_cast<Polygon<3> *>(shape) ? 1 : __builtin_nan("");
}
