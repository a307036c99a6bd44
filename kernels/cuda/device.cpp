#include <specwave/kernels/cuda/device.hpp>

#include <specwave/kernels/stopwatch.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cuda_runtime_api.h>

#include <algorithm>
#include <atomic>
#include <string_view>

namespace specwave::detail::gpu {
namespace {

std::string describe(cudaError_t status) {
  cudaGetLastError();  // reported here, so the caller's next check must not find it again
  return std::string(cudaGetErrorName(status)) + " (" + cudaGetErrorString(status) + ")";
}

void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) throw CudaError("specwave: " + describe(status) + " while " + std::string(doing));
}

}  // namespace

std::string why_no_device() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return "no CUDA device: " + describe(status);
  return count == 0 ? "no CUDA device" : "";
}

Device::Device(CUstream_st* stream) : streams_{stream == nullptr ? cudaStreamLegacy : stream} {
  if (!why_no_device().empty()) refuse_without_device();
  check(cudaGetDevice(&ordinal_), "finding the current device");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal_), "reading the device's properties");
  name_ = properties.name;
  multiprocessors_ = properties.multiProcessorCount;
  max_shared_bytes_ = properties.sharedMemPerBlockOptin;
  shares_managed_memory_ = properties.concurrentManagedAccess != 0;
  reads_pageable_memory_ = properties.pageableMemoryAccessUsesHostPageTables != 0;
  if (properties.cooperativeLaunch == 0 || properties.unifiedAddressing == 0) {
    throw CudaError("specwave: " + name_ + " lacks cooperative launches or unified addressing");
  }
}

Device::~Device() {
  for (auto& [name, allocation] : buffers_) release(name.first, allocation);
  for (CUstream_st* own : {streams_[1], streams_[2]}) {
    if (own != nullptr) cudaStreamDestroy(own);
  }
  if (event_ != nullptr) cudaEventDestroy(event_);
}

Device::Scope::Scope(const Device& device) {
  check(cudaGetDevice(&callers_ordinal_), "finding the current device");
  switched_ = callers_ordinal_ != device.ordinal_;
  if (switched_) check(cudaSetDevice(device.ordinal_), "selecting the device");
}

Device::Scope::~Scope() {
  if (switched_ && cudaSetDevice(callers_ordinal_) != cudaSuccess) cudaGetLastError();
}

std::byte* Device::reserve(Area area, std::size_t number, std::size_t bytes) {
  Allocation& held = buffers_[{area, number}];
  if (bytes > held.bytes) {
    release(area, held);
    void* memory = nullptr;
    const bool pinned = is_on_host(area);
    check(pinned ? cudaHostAlloc(&memory, bytes, cudaHostAllocMapped) : cudaMalloc(&memory, bytes),
          "allocating " + std::to_string(bytes) + (pinned ? " bytes of pinned memory" : " bytes of device memory"));
    held = {memory, bytes};
    ++allocations_;
  }
  return static_cast<std::byte*>(held.memory);
}

void Device::release_scratch() noexcept {
  for (auto& [name, allocation] : buffers_) {
    if (name.first != Area::tallies && name.first != Area::lent) release(name.first, allocation);
  }
}

void Device::release_buffers(Area area, std::size_t first, std::size_t end) noexcept {
  for (auto& [name, allocation] : buffers_) {
    if (name.first == area && first <= name.second && name.second < end) release(area, allocation);
  }
}

void Device::release(Area area, Allocation& allocation) noexcept {
  if (allocation.memory == nullptr) return;
  // Freeing fails only once the context is gone, and its memory with it.
  static_cast<void>(is_on_host(area) ? cudaFreeHost(allocation.memory) : cudaFree(allocation.memory));
  allocation = {};
}

void* Device::device_address(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "looking up a pointer");
  return attributes.type == cudaMemoryTypeUnregistered ? nullptr : attributes.devicePointer;
}

bool Device::is_pinned(const std::byte* memory, std::size_t bytes) {
  return device_address(memory) != nullptr && device_address(memory + bytes - 1) != nullptr;
}

Device::Residency Device::residency(const void* kernel, std::size_t shared_bytes_per_warp) {
  if (const auto known = residencies_.find(kernel); known != residencies_.end()) return known->second;

  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading the kernel");
  int warps = tuning::gpu::warps_per_thread_block;
  const auto shared_bytes = [&] { return static_cast<std::size_t>(warps) * shared_bytes_per_warp; };
  while (warps > 1 && shared_bytes() + attributes.sharedSizeBytes > max_shared_bytes_) --warps;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes())),
        "reserving shared memory");
  int per_multiprocessor = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, warps * warp_size, shared_bytes()),
        "sizing the launch");
  per_multiprocessor = std::clamp(per_multiprocessor, 1, tuning::gpu::max_warps_per_multiprocessor / warps);
  return residencies_[kernel] = {warps, per_multiprocessor * multiprocessors_};
}

void Device::launch(const void* kernel, void* argument, const LaunchShape& shape) {
  const dim3 grid(static_cast<unsigned>(shape.thread_blocks));
  const dim3 threads(static_cast<unsigned>(shape.warps * warp_size));
  const std::size_t shared_bytes = static_cast<std::size_t>(shape.warps) * shape.shared_bytes_per_warp;
  const auto launch_kernel = shape.is_cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
  check(launch_kernel(kernel, grid, threads, &argument, shared_bytes, stream_of(Queue::work)), "launching a kernel");
}

void Device::copy(Queue queue, void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(queue)), "copying between host and device");
}

void Device::send(void* to, const void* from, std::size_t bytes) {
  copy(Queue::work, to, from, bytes);
  if (reads_pageable_memory_) wait(Queue::work);  // for any other device the runtime has staged them
}

void Device::clear(void* memory, std::size_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, stream_of(Queue::work)), "clearing device memory");
}

void Device::follow(Queue queue, Queue leader) {
  if (event_ == nullptr) check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "creating an event");
  check(cudaEventRecord(event_, stream_of(leader)), "recording an event");
  check(cudaStreamWaitEvent(stream_of(queue), event_), "ordering two streams");
}

void Device::wait(Queue queue) {
  check(cudaStreamSynchronize(stream_of(queue)), "waiting for the device");
  if (queue == Queue::work) has_work_ = false;
}

void Device::wait_for(int& is_done) {
  if (!shares_managed_memory_) return wait(Queue::work);
  for (const Stopwatch watch; std::atomic_ref(is_done).load(std::memory_order_acquire) == 0;) {
    if (watch.nanoseconds() > tuning::gpu::watching_nanoseconds) return wait(Queue::work);
  }
  has_work_ = false;
}

void Device::finish_work() {
  if (has_work_) wait(Queue::work);
}

void Device::drain() noexcept {
  for (CUstream_st* stream : streams_) {
    if (stream != nullptr) cudaStreamSynchronize(stream);
  }
}

CUstream_st* Device::stream_of(Queue queue) {
  CUstream_st*& stream = streams_[static_cast<std::size_t>(queue)];
  if (stream == nullptr) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  has_work_ = has_work_ || queue == Queue::work;
  return stream;
}

}  // namespace specwave::detail::gpu
