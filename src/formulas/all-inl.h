// The arithmetic that every device shares, written once for a type V of one number or of many.
//
// A device includes this file inside its own namespace. It first includes formulas/scalars.h, and
// defines SALTUS_FORMULA (how a function is inlined), SALTUS_UNROLL, Scalar<V>, like(v, number),
// and these on V: Abs, Cos, Exp, Expm1, IfThenElse, IfThenElseZero, IfThenZeroElse, Log, Log1p,
// Max, Min, MulAdd, MulSub, Neg, NegMulAdd, Round, Sin, Sqrt and Tanh.
#include "formulas/activations-inl.h"
#include "formulas/losses-inl.h"
#include "formulas/optimisers-inl.h"
#include "formulas/periodic-inl.h"
