// The arguments of one call, checked as far as that needs no processor.
#pragma once

#include <specwave/engine/guess.hpp>
#include <specwave/engine/layout.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/progress.hpp>
#include <specwave/engine/proposals.hpp>
#include <specwave/engine/selection.hpp>
#include <specwave/engine/sinks.hpp>
#include <specwave/engine/sources.hpp>
#include <specwave/engine/step.hpp>

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave::detail {

template <class Part>
constexpr bool lies_on_device = false;
template <class T>
constexpr bool lies_on_device<View<T, Place::device>> = true;
template <class ViewType>
constexpr bool lies_on_device<PerSeries<ViewType>> = ViewType::on_device;

template <class GivenStep, class Start, class Input, class Output>
struct Call;

template <class GivenStep, class Start, class InputZip, class LengthsType, bool kZipped, class... Outputs, class Ends>
struct Call<GivenStep, Start, Arranged<InputZip, LengthsType>, WithEnds<Zip<kZipped, Outputs...>, Ends>> {
  using Step = BareStep<GivenStep>;
  using State = StateOf<Step, Start>;
  using Lengths = LengthsType;
  using In = Inputs<InputZip>;
  using Guess = decltype(guess_of<State, typename In::Value>(std::declval<const GivenStep&>()));
  using SeamRule = decltype(seam_rule_of(std::declval<const GivenStep&>()));

  static constexpr bool is_batch = Arranged<InputZip, Lengths>::is_batch;
  static constexpr bool zips_outputs = kZipped;
  static constexpr bool has_device_range = In::on_device || (Sinker<Outputs>::on_device || ...) ||
                                           lies_on_device<Start> || lies_on_device<Lengths> || lies_on_device<Ends>;
  static constexpr bool reductions_run_on_device = (Sinker<Outputs>::runs_on_device && ...);

  /// A batch's ends go where `with_ends` says.
  using End = std::conditional_t<is_batch, Discard, State>;

  Call(const GivenStep& given_step, const Start& given_start, const Arranged<InputZip, Lengths>& input,
       const WithEnds<Zip<kZipped, Outputs...>, Ends>& output, const Options& given_options, Progress* progress)
      : step(bare_step(given_step)),
        cells(cells_of(step)),
        guess(guess_of<State, typename In::Value>(given_step)),
        proposer(seam_rule_of(given_step)),
        inputs(input.zip),
        sinkers(std::apply([&](const Outputs&... parts) { return std::tuple{Sinker<Outputs>(parts, cells)...}; },
                           output.zip.parts)),
        layout(layout_of(input)),
        options(checked_options(given_options, layout.rows)),
        stream(progress) {
    if constexpr (is_per_series<Start>) {
      starts = {given_start.view.extent, Use::Per::series, "range of starts", false, cells};
      if constexpr (is_registry<Step>) start.resize(static_cast<std::size_t>(cells));
    } else {
      start = to_state<State, Step>(step, given_start, "the start row");
    }
    if constexpr (is_view<Ends>) ends = {output.ends.extent, Use::Per::series, "range of ends", true, cells};

    Use* next = std::ranges::copy(In::uses(inputs), uses.data()).out;
    std::apply([&](const auto&... all) { ((next = std::ranges::copy(all.uses(), next).out), ...); }, sinkers);
    std::ranges::copy(std::array{starts, ends, Use{layout.offsets, Use::Per::anything, "range of offsets"}}, next);
    check_memory(uses);
  }

  std::conditional_t<std::is_class_v<Step>, const Step&, Step> step;
  Index cells;  ///< in a state or an output, as a range counts them
  Guess guess;
  Proposer<State, SeamRule> proposer;
  InputZip inputs;
  std::tuple<Sinker<Outputs>...> sinkers;
  Layout layout;
  Options options;
  Progress* stream;  ///< null outside one; it changes only when the call has gone through

  State start{};  ///< of every series, unless `starts` lies anywhere
  Use starts;
  Use ends;
  std::array<Use, std::tuple_size_v<decltype(InputZip::parts)> + std::tuple_size_v<OutputUses> * sizeof...(Outputs) + 3>
      uses;  ///< all of them
};

}  // namespace specwave::detail
