#include <specwave/kernels/cpu/instruction_set.hpp>

#include <exception>
#include <utility>

namespace specwave {

bool is_supported(InstructionSet set) {
  if (set == InstructionSet::baseline) return true;
#ifdef __x86_64__
  __builtin_cpu_init();  // a static initialiser may ask before the runtime has
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  if (set == InstructionSet::avx2) return avx2;
  return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
#else
  return false;
#endif
}

InstructionSet best_instruction_set() {
  for (const InstructionSet set : {InstructionSet::avx512, InstructionSet::avx2}) {
    if (is_supported(set)) return set;
  }
  return InstructionSet::baseline;
}

std::string_view to_string(InstructionSet set) {
  switch (set) {
    case InstructionSet::avx512:
      return "AVX-512";
    case InstructionSet::avx2:
      return "AVX2";
    case InstructionSet::baseline:
      break;
  }
  return "baseline";
}

namespace detail::cpu {
namespace {
thread_local std::exception_ptr kept_exception;
}  // namespace

void keep_exception() noexcept { kept_exception = std::current_exception(); }

void rethrow_kept_exception() { std::rethrow_exception(std::exchange(kept_exception, nullptr)); }

}  // namespace detail::cpu
}  // namespace specwave
