// Brings a solve's host data to the device and its outputs back.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/workspace.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <vector>

namespace specwave::detail::gpu {

/// A copy that a kernel makes itself. Both ends are aligned to 16 bytes, and so is the size.
struct KernelCopy {
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
};

/// The device's Workspace. All host data passes through pinned memory, packed.
///
/// Small ranges are *staged* side by side, and cross in one copy, which a kernel can make itself: starting a copy takes
/// longer than making it. Large ones cross in queues of their own, through two sets of buffers that take turns, so that
/// while one chunk runs the next comes in and the last goes out.
class Transfer : public Workspace {
 public:
  explicit Transfer(Device& device) : device_(device) {}

  /// Waits for any copies that an exception has left on their way, and frees the scratch memory, of which a call that
  /// failed for lack of memory may hold most of the device.
  virtual ~Transfer();

  Extent read(const Extent& values, Contents contents) final;
  Extent write(const Extent& values, Contents contents) final;
  void prefetch(const Extent& rows) final;
  std::byte* scratch(std::size_t bytes) final;
  void send(void* to, const void* from, std::size_t bytes) final;
  void fetch(void* to, const void* from, std::size_t bytes) final;
  void finish_chunk(bool is_last) final;

  /// The staged inputs that are still on the host. The caller's next kernel has to make this copy first.
  KernelCopy take_upload();

  /// The staged outputs. The chunk's last kernel may make this copy, which is otherwise queued after it.
  KernelCopy take_download();

  void queue(const KernelCopy& copy);

  /// Spent on the host, copying or waiting for copies.
  std::chrono::duration<double> time() const { return time_; }

 private:
  struct Crossing {
    Extent host;
    std::byte* pinned;  ///< null if the host range is pinned itself
    std::byte* device;
    Contents contents;
  };

  struct Stage {
    std::byte* pinned = nullptr;
    std::byte* device = nullptr;
    std::size_t used = 0;
    std::size_t crossed = 0;
  };

  /// The large ranges of one chunk.
  struct Bulk {
    std::vector<Crossing> inputs;
    std::vector<Crossing> outputs;
  };

  static bool fits(const Stage& stage, const Extent& values);
  Crossing put_on(Stage& stage, const Extent& values, Contents contents);
  Crossing reserve_bulk(std::size_t turn, const Extent& values, Contents contents, bool is_output);
  const Crossing& upload(std::size_t turn, const Extent& values, Contents contents);
  static void deliver(std::vector<Crossing>& outputs);

  Device& device_;
  Stage staged_inputs_;
  Stage staged_outputs_;
  std::vector<Crossing> staged_;  ///< the outputs among them
  std::array<Bulk, 2> bulk_;
  std::size_t turn_ = 0;
  bool is_finished_ = false;
  bool has_waited_for_caller_ = false;
  std::chrono::duration<double> time_{};
};

}  // namespace specwave::detail::gpu
