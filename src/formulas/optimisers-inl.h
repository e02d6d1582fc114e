// The optimisers' step.

/// A parameter and the optimiser's memory of it.
template <class V>
struct Learned {
  V parameter;
  V first_moment;
  V second_moment;
};

template <class V, class T>
SALTUS_FORMULA V running_mean(V mean, T decay, V value) {
  return MulAdd(like(mean, decay), mean, like(mean, 1 - decay) * value);
}

/// The amount by which a parameter falls. It moves the moments that `kind` keeps.
template <Optimizer kind, class V, class T>
SALTUS_FORMULA V fall(const Rule<T>& rule, Learned<V>& x, V gradient) {
  if constexpr (kind == Optimizer::sgd) {
    const V plain = like(gradient, rule.rate) * gradient;
    if (rule.momentum == 0) return plain;
    const V momentum = like(gradient, rule.momentum);
    x.first_moment = MulAdd(momentum, x.first_moment, plain);
    return rule.nesterov ? MulAdd(momentum, x.first_moment, plain) : x.first_moment;
  } else {
    x.second_moment = running_mean(x.second_moment, rule.beta2, gradient * gradient);
    if constexpr (kind == Optimizer::adam)
      gradient = x.first_moment = running_mean(x.first_moment, rule.momentum, gradient);
    return like(gradient, rule.rate) * gradient /
           (Sqrt(x.second_moment) + like(gradient, rule.epsilon));
  }
}

/// `kind` is adam for adamw too: they differ only in their Rule.
template <Optimizer kind, class V, class T>
SALTUS_FORMULA Learned<V> descend(const Rule<T>& rule, Learned<V> x, V gradient) {
  const V whole =
      MulAdd(like(gradient, rule.l2), x.parameter, like(gradient, rule.gradient_scale) * gradient);
  const V amount = fall<kind>(rule, x, whole);
  x.parameter = MulSub(like(gradient, rule.shrink), x.parameter, amount);
  return x;
}
