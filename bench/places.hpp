// One loop and its input, ready to run as the plain loop and on each back end that this machine has.
#pragma once

#include "../tests/support/same.hpp"

#include <specwave/specwave.hpp>

#ifdef __CUDACC__
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#endif

#include <functional>
#include <string>
#include <vector>

namespace bench {

template <class Step, class State, class Input>
class Places {
 public:
  using Output = decltype(std::declval<const Step&>()(std::declval<State&>(), std::declval<const Input&>()));

  struct Place {
    std::string name;
    std::function<specwave::Report(const specwave::Options&)> solve;
    std::function<bool()> is_exact;  ///< compares the last solve's outputs with the plain loop's, and spoils them
  };

  Places(const Step& step, const State& start, std::vector<Input> input)
      : step_(step), start_(start), input_(std::move(input)), expected_(input_.size()), outputs_(input_.size()) {
    State state = start_;
    for (std::size_t row = 0; row < input_.size(); ++row) expected_[row] = step_(state, input_[row]);
  }
  Places(const Places&) = delete;
  Places& operator=(const Places&) = delete;

  const std::vector<Input>& input() const { return input_; }

  /// `Serial` is the plain loop as compiled for this processor, which a portable build of our own would not be.
  void plain_loop() { specwave::solve_into(serial_, step_, start_, input_, loop_outputs_); }

  /// Cpu on one thread and on all, and Cuda on device memory. With `transfers`, also Cuda on host memory.
  std::vector<Place> all([[maybe_unused]] bool transfers) {
    const auto on_host = [this](std::string name, auto& backend) {
      return Place{std::move(name), solver(backend, input_, outputs_), [this] { return check(); }};
    };
    static specwave::Cpu one_thread({.threads = 1});
    static specwave::Cpu all_threads;
    std::vector<Place> places{on_host("Cpu x1", one_thread), on_host("Cpu", all_threads)};
#ifdef __CUDACC__
    if (!specwave::Cuda::available()) return places;
    static specwave::Cuda gpu;
    device_input_ = input_;
    device_outputs_.resize(input_.size());
    places.push_back({"Cuda", solver(gpu, device_input_, device_outputs_), [this] {
                        thrust::copy(device_outputs_.begin(), device_outputs_.end(), outputs_.begin());
                        thrust::fill(device_outputs_.begin(), device_outputs_.end(), Output{});
                        return check();
                      }});
    if (transfers) places.push_back(on_host("Cuda with transfers", gpu));
#endif
    return places;
  }

 private:
  auto solver(auto& backend, const auto& input, auto& outputs) const {
    return [&, this](const specwave::Options& options) {
      return specwave::solve_into(backend, step_, start_, input, outputs, options).report;
    };
  }

  bool check() {
    const bool exact = test::same(outputs_, expected_);
    std::ranges::fill(outputs_, Output{});
    return exact;
  }

  specwave::Serial serial_;
  Step step_;
  State start_;
  std::vector<Input> input_;
  specwave::Buffer<Output> expected_;
  specwave::Buffer<Output> outputs_;
  specwave::Buffer<Output> loop_outputs_{input_.size()};
#ifdef __CUDACC__
  thrust::device_vector<Input> device_input_;
  thrust::device_vector<Output> device_outputs_;
#endif
};

}  // namespace bench
