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

  /// The scratch memory that is taken during its lifetime serves again afterwards.
  class Frame {
   public:
    explicit Frame(Workspace& workspace) : workspace_(workspace), scratches_(workspace.scratches_) {}
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame() { workspace_.scratches_ = scratches_; }

   private:
    Workspace& workspace_;
    std::size_t scratches_;
  };

  /// Copies from the host, after all kernels so far. `from` is free again at once.
  virtual void send(void* to, const void* from, std::size_t bytes) = 0;

  /// Copies to the host, after all kernels so far.
  virtual void fetch(void* to, const void* from, std::size_t bytes) = 0;

  virtual void finish_chunk(bool is_last) = 0;

 protected:
  ~Workspace() = default;

  /// Which of the back end's buffers is the next scratch memory.
  std::size_t take_scratch_number() { return scratches_++; }
  void free_scratches() { scratches_ = 0; }

 private:
  std::size_t scratches_ = 0;
};

}  // namespace specwave::detail
