// Each activation's value and derivative, side by side. All are finite for every finite input.

template <class V>
SALTUS_FORMULA V clamp(V x, double low, double high) {
  return Min(Max(x, like(x, low)), like(x, high));
}

template <class V>
struct Point {
  V value;
  V slope;
};

/// Slope 1 above zero, and `below` elsewhere.
template <class V>
SALTUS_FORMULA Point<V> rectify(V x, Point<V> below) {
  const auto is_below = x <= like(x, 0);  // false for NaN, which so reaches the loss
  return {IfThenElse(is_below, below.value, x), IfThenElse(is_below, below.slope, like(x, 1))};
}

template <class V>
SALTUS_FORMULA Point<V> relu(V x) {
  const auto is_below = x <= like(x, 0);
  return {IfThenZeroElse(is_below, x), IfThenZeroElse(is_below, like(x, 1))};
}

template <class V>
SALTUS_FORMULA Point<V> sigmoid(V x) {
  const V e = Exp(Neg(Abs(x)));
  const V high = like(x, 1) / (like(x, 1) + e);
  const V low = e * high;
  return {IfThenElse(x < like(x, 0), low, high), low * high};
}

template <class V>
SALTUS_FORMULA Point<V> tanh(V x) {
  const V value = Tanh(x);
  return {value, NegMulAdd(value, value, like(x, 1))};
}

template <class V>
SALTUS_FORMULA Point<V> elu(V x, double alpha) {
  const V below = like(x, alpha) * Expm1(clamp(x, -80, 0));
  return rectify(x, {below, below + like(x, alpha)});
}

template <class V>
SALTUS_FORMULA Point<V> selu(V x) {
  const V scale = like(x, 1.0507009873554805);
  const Point<V> unscaled = elu(x, 1.6732632423543772);
  const V largest = like(x, std::numeric_limits<Scalar<V>>::max());
  return {Min(largest, scale * unscaled.value), scale * unscaled.slope};
}

/// x × gate(x)
template <class V>
SALTUS_FORMULA Point<V> gated(V x, Point<V> gate) {
  return {x * gate.value, MulAdd(x, gate.slope, gate.value)};
}

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun (error < 7.5e-8).
template <class V>
SALTUS_FORMULA Point<V> normal_cdf(V x) {
  const V density = like(x, 0.3989422804014327) * Exp(like(x, -0.5) * x * x);
  const V t = like(x, 1) / MulAdd(like(x, 0.2316419), Abs(x), like(x, 1));
  V series = MulAdd(t, like(x, 1.330274429), like(x, -1.821255978));
  series = MulAdd(t, series, like(x, 1.781477937));
  series = MulAdd(t, series, like(x, -0.356563782));
  series = MulAdd(t, series, like(x, 0.319381530));
  const V tail = density * t * series;
  return {IfThenElse(x < like(x, 0), tail, like(x, 1) - tail), density};
}

template <class V>
SALTUS_FORMULA Point<V> softplus(V x) {
  const V excess = Log1p(Exp(Neg(Abs(x))));
  return {relu(x).value + excess, sigmoid(x).value};
}

/// tanh(softplus(x)), which is n / (n + 2) for n = e^x (e^x + 2).
template <class V>
SALTUS_FORMULA Point<V> mish_gate(V x) {
  const V e = Exp(Min(x, like(x, 20)));
  const V n = e * (e + like(x, 2));
  const V inverse = like(x, 1) / (n + like(x, 2));
  const V slope = like(x, 4) * e * inverse * (e + like(x, 1)) * inverse;
  const auto is_open = x > like(x, 20);
  return {IfThenElse(is_open, like(x, 1), n * inverse), IfThenZeroElse(is_open, slope)};
}

template <class V>
SALTUS_FORMULA Point<V> softsign(V x) {
  const V spread = like(x, 1) + Abs(x);
  return {x / spread, like(x, 1) / (spread * spread)};
}

template <class V>
SALTUS_FORMULA Point<V> hard_sigmoid(V x) {
  const V sixth = like(x, 1.0 / 6);
  return {clamp((x + like(x, 3)) * sixth, 0, 1), IfThenElseZero(Abs(x) < like(x, 3), sixth)};
}

template <class V>
SALTUS_FORMULA Point<V> hard_tanh(V x) {
  return {clamp(x, -1, 1), IfThenElseZero(Abs(x) < like(x, 1), like(x, 1))};
}

template <class V>
SALTUS_FORMULA Point<V> sine(V x) {
  // Sin and Cos are accurate to ±39,000. Beyond that, whole turns come off first, as well as they
  // can.
  constexpr double kTurn = 2 * std::numbers::pi;
  const V wrapped = NegMulAdd(Round(x * like(x, 1 / kTurn)), like(x, kTurn), x);
  const V near = IfThenElse(Abs(x) < like(x, 39000), x, clamp(wrapped, -kTurn, kTurn));
  return {Sin(near), Cos(near)};
}

template <class V>
SALTUS_FORMULA Point<V> exponential(V x) {
  const V value = Exp(Min(x, like(x, sizeof(Scalar<V>) == 4 ? 80 : 700)));
  return {value, value};
}

template <Activation kind, class V>
SALTUS_FORMULA Point<V> point(V x, V leak) {
  using A = Activation;
  if constexpr (kind == A::sigmoid) return sigmoid(x);
  if constexpr (kind == A::tanh) return tanh(x);
  if constexpr (kind == A::relu || kind == A::prelu) return relu(x);  // prelu's layer is blended
  if constexpr (kind == A::leaky_relu) return rectify(x, {leak * x, leak});
  if constexpr (kind == A::elu) return elu(x, 1);
  if constexpr (kind == A::selu) return selu(x);
  if constexpr (kind == A::gelu) return gated(x, normal_cdf(x));
  if constexpr (kind == A::silu) return gated(x, sigmoid(x));
  if constexpr (kind == A::mish) return gated(x, mish_gate(x));
  if constexpr (kind == A::softplus) return softplus(x);
  if constexpr (kind == A::softsign) return softsign(x);
  if constexpr (kind == A::hard_sigmoid) return hard_sigmoid(x);
  if constexpr (kind == A::hard_tanh) return hard_tanh(x);
  if constexpr (kind == A::hard_swish) return gated(x, hard_sigmoid(x));
  if constexpr (kind == A::sine) return sine(x);
  if constexpr (kind == A::exp) return exponential(x);
  return {x, like(x, 1)};
}

/// z + amount × (f(z) - z), given f at the sum z.
template <class V>
SALTUS_FORMULA Point<V> blend(V sum, Point<V> f, V amount) {
  const V one = like(sum, 1);
  return {MulAdd(amount, f.value - sum, sum), MulAdd(amount, f.slope - one, one)};
}

/// `value`, or NaN if the sum behind it is not finite, which a clamp could hide.
template <class V>
SALTUS_FORMULA V poisoned(V value, V sum) {
  return MulAdd(sum, like(sum, 0), value);
}
