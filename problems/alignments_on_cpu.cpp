#include <specwave/problems/align.hpp>
#include <specwave/problems/edit_distance.hpp>

namespace specwave::detail::wave {

template class CpuKernels<AlignSweep<std::int8_t, true>>;
template class CpuKernels<AlignSweep<std::int16_t, false>>;
template class CpuKernels<AlignSweep<std::int16_t, true>>;
template class CpuKernels<AlignSweep<int, false>>;
template class CpuKernels<AlignSweep<int, true>>;
template class CpuKernels<EditSweep<std::int8_t>>;
template class CpuKernels<EditSweep<int>>;

}  // namespace specwave::detail::wave
