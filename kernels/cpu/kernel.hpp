// The seam between a user's types and the compiled CPU executor.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/series.hpp>

#include <cstddef>

namespace specwave::detail::cpu {

constexpr int max_lanes = 64;

/// Rows to run, of one block or of one block in each lane.
struct Stretch {
  std::byte* states;        ///< one after another; replaced by the states after the last row
  const Index* first_rows;  ///< one for each state
  Index rows;
  bool store;                ///< whether the outputs go to the sink
  std::byte* workspace;      ///< this thread's, aligned to a cache line
  bool is_portable = false;  ///< whether a block runs as the build's baseline code, whatever the processor has
};

/// One loop, compiled. States cross the seam as bytes with zeros for padding, so equal states are equal bytes.
class Kernel {
 public:
  struct Shape {
    Batch batch;
    std::size_t state_bytes;
    std::size_t workspace_bytes;
    int lanes;        ///< that `run_lanes` runs; 1 if it must not be called
    Index tile_rows;  ///< stretches run best in multiples of this
  };

  Kernel(const Shape& shape, InstructionSet set) : shape_(shape), set_(set) {}
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  const Shape& shape() const { return shape_; }
  Index rows() const { return shape_.batch.rows; }
  InstructionSet instruction_set() const { return set_; }

  virtual void start_state(std::byte* state) const = 0;
  virtual void default_boundary(Index row, std::byte* state) const = 0;
  virtual void run_block(const Stretch& stretch) const = 0;
  virtual void run_lanes(const Stretch& stretch) const = 0;

 protected:
  ~Kernel() = default;

 private:
  Shape shape_;
  InstructionSet set_;
};

}  // namespace specwave::detail::cpu
