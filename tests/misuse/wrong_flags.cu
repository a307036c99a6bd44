// The same program, for nvcc.
#include "wrong_flags.cpp"  // NOLINT(bugprone-suspicious-include)
