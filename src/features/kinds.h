// The kinds of feature. Each is defined in a file of this folder.
#pragma once

#include <array>

#include "features/feature.h"

namespace saltus {

// clang-format off
#define SALTUS_FEATURE_KINDS(KIND) \
  KIND(kNumberKind) \
  KIND(kDateKind) \
  KIND(kCategoryKind) \
  KIND(kArithmeticKind) \
  KIND(kGroupKind) \
  KIND(kTextKind)
// clang-format on

#define SALTUS_DECLARE(kind) extern const FeatureKind kind;
#define SALTUS_LIST(kind) &(kind),
SALTUS_FEATURE_KINDS(SALTUS_DECLARE)
inline constexpr std::array kFeatureKinds{SALTUS_FEATURE_KINDS(SALTUS_LIST)};

}  // namespace saltus
