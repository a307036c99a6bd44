// specwave runs a loop whose every row needs the row before in parallel, and returns the serial loop's exact bits.
#pragma once

#include <specwave/engine/affine.hpp>
#include <specwave/engine/auto.hpp>
#include <specwave/engine/borrow.hpp>
#include <specwave/engine/columns.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/for_each.hpp>
#include <specwave/engine/inputs.hpp>
#include <specwave/engine/outputs.hpp>
#include <specwave/engine/probe.hpp>
#include <specwave/engine/registry.hpp>
#include <specwave/engine/rules.hpp>
#include <specwave/engine/solve.hpp>
#include <specwave/engine/stream.hpp>
#include <specwave/engine/wavefront.hpp>
#include <specwave/kernels/wide.hpp>
