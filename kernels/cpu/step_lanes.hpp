// Runs a plain step with one block in each SIMD lane.
#pragma once

#include <specwave/kernels/call.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/lockstep.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/tuning.hpp>
#include <specwave/kernels/wide.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>

namespace specwave::detail::cpu {

/// What one leaf of a sink stores, for a tile of rows in all lanes.
template <class Leaf, int kLanes, int kRows>
struct OutputTile {
  using T = typename Leaf::Stored;

  OutputTile() {}  // NOLINT(modernize-use-equals-default): a std::tuple would fill the tile with zeros

  alignas(64) Lanes<T, kLanes> rows[kRows];
};

template <class Loop, class Source = typename Loop::Source, class Sink = typename Loop::Sink>
class StepLanes;

/// The body of `run_in_lockstep` for any step.
template <class Loop, bool kZippedInput, class... Sources, bool kZippedOutput, class... Sinks>
class StepLanes<Loop, Source<kZippedInput, Sources...>, Sink<kZippedOutput, Sinks...>> {
  using Carried = typename Loop::Carried;
  static constexpr std::size_t widest_bytes = std::max(Loop::Source::widest_bytes, Loop::Sink::widest_bytes);

 public:
  static constexpr int lanes =
      !WideStep<typename Loop::Step> && std::max({sizeof(typename Loop::State), widest_bytes,
                                                  sizeof(typename Sinks::Sum)...}) <= tuning::cpu::max_lane_value_bytes
          ? lanes_for<typename Loop::State, typename Sources::Value..., typename Sinks::Stored...>
          : 1;
  static constexpr int tile_rows = tile_rows_for(
      std::max({Loop::Sink::widest_bytes, (is_by_series<Sources> ? 1 : sizeof(typename Sources::Value))...}));
  static constexpr std::size_t workspace_bytes = 0;
  static constexpr bool is_compiled_apart = false;
  static constexpr bool takes_restarts = true;

  static void run(InstructionSet set, const Loop& loop, const Stretch& stretch) {
    StepLanes body(set, loop, stretch);
    run_in_lockstep(set, loop, stretch, body);
  }

  void load(const std::byte* states) { state_mover_.load(states, 1, &states_); }
  void store(std::byte* states) { state_mover_.store(states, 1, &states_); }
  SPECWAVE_INLINE Carried get(int lane) const { return states_.get(lane); }
  SPECWAVE_INLINE void set(int lane, const Carried& carried) { states_.set(lane, carried); }
  SPECWAVE_INLINE void set_all(const Carried& carried) {
    for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { states_.set(lane, carried); });
  }

  template <class Reader>
  SPECWAVE_INLINE void run(const Reader& reader, const Piece& piece, auto&... restarts) {
    run_rows(loop_, reader, states_, tiles_, piece.begin, piece.end, restarts...);
    for_each_number<sizeof...(Sinks)>([&](auto leaf) SPECWAVE_INLINE_LAMBDA {
      if constexpr (stores_some_rows<typename Loop::Sink::template Leaf<decltype(leaf)::value>>) {
        if (stretch_.store) store_marked<decltype(leaf)::value>(piece);
      }
    });
  }

  void finish_tile(Index tile_row, int rows) {
    for_each_number<sizeof...(Sinks)>([&](auto leaf) {
      constexpr std::size_t i = decltype(leaf)::value;
      if constexpr (stores_every_row<typename Loop::Sink::template Leaf<i>>) {
        if (!stretch_.store) return;
        std::get<i>(movers_).store_column(&std::get<i>(loop_.sink.leaves).column[tile_row], rows,
                                          std::get<i>(tiles_).rows);
      }
    });
  }

 private:
  using Tiles = std::tuple<OutputTile<Sinks, lanes, tile_rows>...>;

  StepLanes(InstructionSet set, const Loop& loop, const Stretch& stretch)
      : loop_(loop),
        stretch_(stretch),
        state_mover_(set, 1, Ahead::nothing),
        movers_(std::apply([&](const Sinks&... leaves) { return std::tuple{mover_for(set, leaves, stretch)...}; },
                           loop.sink.leaves)) {}

  template <class Leaf>
  static auto mover_for(InstructionSet set, const Leaf& leaf, const Stretch& stretch) {
    if constexpr (stores_every_row<Leaf>) {
      LaneMover<typename Leaf::Stored, lanes> mover(set, leaf.column.stride, Ahead::tiles);
      mover.aim(stretch.first_rows);
      return mover;
    } else {
      return Discard{};
    }
  }

  template <class Reader>
  SPECWAVE_INLINE static void run_rows(const Loop& loop, const Reader& __restrict reader,
                                       Lanes<Carried, lanes>& kept_states, Tiles& __restrict tiles, int begin, int end,
                                       auto& __restrict... restarts) {
    Local<typename Loop::Step> step = loop.step;
    const typename Loop::Sink sink = loop.sink;
    // Copied whole, the states would move in pieces narrower than their vectors, and so stay in memory.
    alignas(64) Lanes<Carried, lanes> states;
    for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { states.set(lane, kept_states.get(lane)); });
    for (int row = begin; row < end; ++row) {
      for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA {
        Carried carried = states.get(lane);
        Loop::advance(step, sink, carried, reader.get(row, lane),
                      [&](auto leaf, const auto& stored, const auto& /*sum*/) SPECWAVE_INLINE_LAMBDA {
                        std::get<decltype(leaf)::value>(tiles).rows[row].set(lane, stored);
                      });
        (restarts.after_row(row, lane, carried), ...);
        states.set(lane, carried);
      });
    }
    for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { kept_states.set(lane, states.get(lane)); });
  }

  /// A piece lies within one group, so the lowest marks are its rows'.
  template <std::size_t kLeaf>
  SPECWAVE_INLINE void store_marked(const Piece& piece) const {
    const std::uint64_t in_piece = ~std::uint64_t{0} >> (64 - (piece.end - piece.begin));
    const auto column = std::get<kLeaf>(loop_.sink.leaves).column;
    for (int lane = 0; lane < lanes; ++lane) {
      for (std::uint64_t marks = std::get<kLeaf>(get(lane).second) & in_piece; marks != 0; marks &= marks - 1) {
        const int row = piece.end - 1 - std::countr_zero(marks);
        column[stretch_.first_rows[lane] + piece.tile_row + row] = std::get<kLeaf>(tiles_).rows[row].get(lane);
      }
    }
  }

  alignas(64) Lanes<Carried, lanes> states_;
  Tiles tiles_;
  const Loop& loop_;
  const Stretch& stretch_;
  LaneMover<Carried, lanes> state_mover_;
  std::tuple<std::conditional_t<stores_every_row<Sinks>, LaneMover<typename Sinks::Stored, lanes>, Discard>...> movers_;
};

}  // namespace specwave::detail::cpu
