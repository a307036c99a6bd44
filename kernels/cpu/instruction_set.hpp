// Compiles one piece of code for several instruction sets, and picks among them at run time.
#pragma once

#include <specwave/kernels/config.hpp>

#include <string_view>

namespace specwave {

/// `baseline` is whatever the program is compiled for. The others exist on x86-64 only.
enum class InstructionSet { baseline, avx2, avx512 };

bool is_supported(InstructionSet set);
InstructionSet best_instruction_set();
std::string_view to_string(InstructionSet set);

namespace detail::cpu {

#ifdef __x86_64__
#define SPECWAVE_AVX2 target("avx2,fma,bmi,bmi2")
#ifdef __clang__
#define SPECWAVE_AVX512 target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq"), min_vector_width(512)
#else
#define SPECWAVE_AVX512 target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq,prefer-vector-width=512")
#endif
#else
#define SPECWAVE_AVX2 hot
#define SPECWAVE_AVX512 hot
#endif

// `flatten` inlines all that `work` calls, the user's step included, so that it is compiled for the same target.
template <class Work>
__attribute__((flatten, noinline)) void run_as_baseline(const Work& work) {
  work();
}

template <class Work>
__attribute__((SPECWAVE_AVX2, flatten, noinline)) void run_as_avx2(const Work& work) {
  work();
}

template <class Work>
__attribute__((SPECWAVE_AVX512, flatten, noinline)) void run_as_avx512(const Work& work) {
  work();
}

/// Runs `work`, which must be always-inline, as compiled for `set`.
template <class Work>
void run_vectorised(InstructionSet set, const Work& work) {
  if (set == InstructionSet::avx512) {
    run_as_avx512(work);
  } else if (set == InstructionSet::avx2) {
    run_as_avx2(work);
  } else {
    run_as_baseline(work);
  }
}

/// The same for scalar code, which gains an inline `fma` from AVX2 and nothing from AVX-512.
template <class Work>
void run_scalar(InstructionSet set, const Work& work) {
  if (set == InstructionSet::baseline) {
    run_as_baseline(work);
  } else {
    run_as_avx2(work);
  }
}

/// Marks a lambda that is part of a kernel.
#define SPECWAVE_INLINE_LAMBDA __attribute__((always_inline))

}  // namespace detail::cpu
}  // namespace specwave
