// The seam between a user's types and the compiled part of a wavefront.
#pragma once

#include <specwave/engine/wavefront/machine.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/wavefront/work.hpp>
#include <specwave/kernels/workspace.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace specwave::detail::wave {

/// One recurrence, compiled for one processor. Calls may return before their work is done, but it is done in order.
class Kernels {
 public:
  struct Shape {
    std::size_t cell_bytes;
    std::size_t summary_bytes;
    int tile_shift;                 ///< of the lattice that `walk` needs
    std::vector<Machine> machines;  ///< one for each height of strip
  };

  Kernels(Workspace& given_workspace, Shape given_shape) : workspace(given_workspace), shape(std::move(given_shape)) {}
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;

  virtual void sweep(const Work& work, const Tasks& tasks) = 0;
  virtual void step_ledger(const Work& work, const LedgerStep& step, int width) = 0;
  virtual void copy_edges(const Work& work, const Region& tile, std::byte* edges) = 0;

  /// Has a walker for each pane, which will take about `moves_each` moves.
  virtual void walk(const Work& work, std::span<Walker> walkers, Move* moves, Index moves_each) = 0;

  // Scratch memory on the processor.

  std::byte* room(Index count, std::size_t bytes_each) const {
    return workspace.scratch(cpu::bytes_for(static_cast<std::size_t>(count), bytes_each));
  }

  template <class T>
  T* room_for(Index count) const {
    return reinterpret_cast<T*>(room(count, sizeof(T)));
  }

  template <class T>
  T* copy_of(const std::vector<T>& values) const {
    T* const copy = room_for<T>(std::ssize(values));
    if (!values.empty()) workspace.send(copy, values.data(), values.size() * sizeof(T));
    return copy;
  }

  Workspace& workspace;
  const Shape shape;

 protected:
  ~Kernels() = default;
};

}  // namespace specwave::detail::wave
