// The loss of one output, and its derivative.

/// A loss on the output's value, and its derivative by that value.
template <class V>
SALTUS_FORMULA Point<V> distance(const Objective& objective, V output, V target) {
  const V error = output - target;
  if (objective.loss == Loss::squared) return {like(error, 0.5) * error * error, error};
  if (objective.loss == Loss::huber) {
    const V slope = clamp(error, -objective.huber_delta, objective.huber_delta);
    return {slope * NegMulAdd(like(error, 0.5), slope, error), slope};
  }
  const bool is_even = objective.loss == Loss::absolute;
  const V over = like(error, is_even ? 1 : 1 - objective.quantile);
  const V under = like(error, is_even ? -1 : -objective.quantile);
  const V zero = like(error, 0);
  const V slope = IfThenElse(error > zero, over, IfThenElseZero(error < zero, under));
  return {slope * error, slope};
}

/// Cross-entropy of a sigmoid, from its sum, so that it stays finite when the sigmoid rounds to 1.
template <class V>
SALTUS_FORMULA Point<V> binary_cross_entropy(const Objective& objective, V sum, V label) {
  const double smoothing = objective.label_smoothing;
  const V target = MulAdd(label, like(sum, 1 - smoothing), like(sum, smoothing / 2));
  const Point<V> soft = softplus(sum);
  return {NegMulAdd(target, sum, soft.value), soft.slope - target};
}

/// Half the Poisson, gamma or Tweedie deviance of exp(sum).
template <class V>
SALTUS_FORMULA Point<V> deviance(const Objective& objective, V sum, V target) {
  const V log_target = Log(Max(target, like(sum, 1e-30)));
  if (objective.loss == Loss::poisson) {
    const V mean = exponential(sum).value;
    return {MulAdd(target, log_target - sum, mean - target), mean - target};
  }
  if (objective.loss == Loss::gamma) {
    const V slope = like(sum, 1) - exponential(log_target - sum).value;
    return {sum - log_target - slope, slope};
  }
  // The slope is mean^a - target × mean^b, and the loss its integral from the target.
  const double a = 2 - objective.tweedie_power;
  const double b = 1 - objective.tweedie_power;
  const V rise = exponential(sum * like(sum, a)).value;
  const V pull = target * exponential(sum * like(sum, b)).value;
  const V least = target * exponential(log_target * like(sum, b)).value * like(sum, 1 / (a * b));
  return {MulAdd(rise, like(sum, 1 / a), NegMulAdd(pull, like(sum, 1 / b), least)), rise - pull};
}

/// Whether the loss is computed from the output's sum, so that the output itself is not needed.
constexpr bool works_from_sums(Loss loss) {
  return loss == Loss::cross_entropy || has_log_link(loss);
}

/// For any output but a softmax, with the derivative by the sum. `output` is read only by the
/// losses that do not work from sums.
template <class V>
SALTUS_FORMULA Point<V> output_loss(const Objective& objective, V sum, Point<V> output, V target) {
  Point<V> loss = output;
  if (objective.loss == Loss::cross_entropy) {
    loss = binary_cross_entropy(objective, sum, target);
  } else if (has_log_link(objective.loss)) {
    loss = deviance(objective, sum, target);
  } else {
    loss = distance(objective, output.value, target);
    loss.slope = loss.slope * output.slope;
  }
  const auto is_given =
      target == target;  // NOLINT(misc-redundant-expression): NaN is a blank target
  return {poisoned(IfThenElseZero(is_given, loss.value), sum),
          IfThenElseZero(is_given, loss.slope)};
}

/// The probability that a softmax aims at for class `output`.
template <class V>
SALTUS_FORMULA V class_target(V label, V output, double smoothing, double classes) {
  const V other = like(label, smoothing / classes);
  return IfThenElse(label == output, other + like(label, 1 - smoothing), other);
}
