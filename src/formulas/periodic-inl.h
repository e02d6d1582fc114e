// The cosine of the periodic embedding.

/// cos(2π turns) and its derivative, from a Chebyshev fit that is within 2e-8 of the cosine.
template <class V>
SALTUS_FORMULA Point<V> cosine_of_turns(V turns) {
  constexpr std::array kTerms = {6.527705962902734,  -25.966884612550658, 60.16742979194585,
                                 -85.45011342750767, 64.93911592834692,   -19.739204466576158,
                                 0.9999999889445765};
  const V near = turns - Round(turns);
  const V square = near * near;
  V value = like(turns, kTerms[0]);
  V slope = like(turns, 12 * kTerms[0]);
  SALTUS_UNROLL
  for (std::size_t i = 1; i < kTerms.size(); ++i) {
    value = MulAdd(value, square, like(turns, kTerms[i]));
    if (i < 6)
      slope = MulAdd(slope, square, like(turns, static_cast<double>(12 - 2 * i) * kTerms[i]));
  }
  return {value, slope * near};
}
