#include <specwave/problems/align.hpp>
#include <specwave/problems/edit_distance.hpp>

namespace specwave::detail::wave {

template class GpuKernels<AlignSweep<int, false>>;
template class GpuKernels<AlignSweep<int, true>>;
template class GpuKernels<EditSweep<int>>;

}  // namespace specwave::detail::wave
