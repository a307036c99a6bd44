// What the device executor asks of a team: the threads that run one block.
#pragma once

#include <specwave/kernels/config.hpp>

namespace specwave::detail::gpu {

/// Rows for a team to run. A team with none still makes the call, since it shares a warp with others.
///
/// A team has `Index run(Carried&, Stretch, has_met)`. It calls `has_met(checkpoint)` at each checkpoint before the
/// last row, stops there if that returns true, and returns the rows that it ran.
struct Stretch {
  Index first_row;
  Index rows;
  Index block_rows;       ///< from one team's first row to the next team's, as a rule
  Index checkpoint_rows;  ///< a multiple of the team's `tile_rows`, unless it lies beyond the last row
  bool store;             ///< whether the outputs go to the sink
};

}  // namespace specwave::detail::gpu
