// The memory in which a processor works on one chunk of a solve.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>

#include <cstddef>

namespace specwave::detail {

/// Whatever it returns lies where the processor's kernels reach it, and lasts until `finish_chunk`.
class Workspace {
 public:
  /// Rows are the bulk of the data, and no later chunk reads what one has written there, so they may still be on their
  /// way while the next chunk runs.
  enum class Contents { rows, other };

  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  virtual Extent read(const Extent& values, Contents contents) = 0;

  /// Kernels must write every one of the values.
  virtual Extent write(const Extent& values, Contents contents) = 0;

  /// Announces rows that the next chunk will read.
  virtual void prefetch(const Extent& rows) = 0;

  /// Uninitialised, and aligned to a cache line.
  virtual std::byte* scratch(std::size_t bytes) = 0;

  /// Copies to the host, after all kernels so far.
  virtual void fetch(void* to, const void* from, std::size_t bytes) = 0;

  virtual void finish_chunk(bool is_last) = 0;

 protected:
  ~Workspace() = default;
};

}  // namespace specwave::detail
