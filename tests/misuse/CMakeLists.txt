# Mistakes that must fail the build, readably. The headers count as system headers, as installed ones do, since
# compilers keep quiet about those.

set(check_cpp ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -isystem ${SPECWAVE_INCLUDE_DIR}
  ${CMAKE_CURRENT_SOURCE_DIR}/does_not_compile.cpp)
set(check_cu ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr -ptx -o /dev/null -isystem ${SPECWAVE_INCLUDE_DIR}
  ${CMAKE_CURRENT_SOURCE_DIR}/does_not_compile.cu)

function(expect_error language case message)
  add_test(NAME Misuse.${case} COMMAND ${check_${language}} -DCASE_${case} ${ARGN})
  set_tests_properties(Misuse.${case} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}")
endfunction()

add_test(NAME Misuse.none COMMAND ${check_cpp})
expect_error(cpp state_by_value "not by value")
expect_error(cpp generic_state_by_value "not by value")
expect_error(cpp integer_start "an integer would truncate")
expect_error(cpp mutable_step "must be const")
expect_error(cpp owning_state "a state must be a plain value")
expect_error(cpp wrong_start "the start does not convert")
expect_error(cpp list_input "the input must be a contiguous range")
expect_error(cpp const_output "the output must be a writable")
expect_error(cpp device_range_on_cpu "cannot reach device memory")
expect_error(cpp cuda_without_nvcc "compile this file with nvcc")
expect_error(cpp column_without_at "a column functor is called as")
expect_error(cpp registered_column_without_at "a column functor is called as")
expect_error(cpp registry_truncates_input "does not fit the registry")
expect_error(cpp guess_of_wrong_type "a guess is a state")
expect_error(cpp fold_without_finish "a fold needs")
expect_error(cpp fold_with_wrong_left "a fold needs")
expect_error(cpp guess_not_const "guess is called as")
expect_error(cpp too_few_outputs "with a field for each")
expect_error(cpp integer_total_of_floats "a float needs a float total")
expect_error(cpp select_without_maybe "select needs a step")
expect_error(cpp backward_inside_zip "go around the zip")
expect_error(cpp starts_without_batch "only a batch has")
expect_error(cpp tolerance_on_hidden_floats "a tolerance must see")
expect_error(cpp scan_truncates "an integer would truncate")
expect_error(cpp fast_math "-ffast-math" -ffast-math)

if(SPECWAVE_CUDA)
  add_test(NAME Misuse.none_unmarked COMMAND ${check_cu})
  foreach(function step helper guess column fold zipped_step operation)
    expect_error(cu unmarked_${function} "calling a __host__ function")
  endforeach()
endif()

# Flags that define no macro are found at run time. A source's own options come after the library's, and win.
function(expect_refusal name source flags message)
  specwave_program(${name} ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${flags}")
  add_test(NAME Misuse.${name} COMMAND ${ARGN} $<TARGET_FILE:${name}>)
  set_tests_properties(Misuse.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}" SKIP_RETURN_CODE 77)
endfunction()

expect_refusal(host_contraction wrong_flags.cpp "-O2;-ffp-contract=fast" "-ffp-contract=off")
if(SPECWAVE_CUDA)
  expect_refusal(device_fast_math wrong_flags.cu --use_fast_math "--use_fast_math" with_gpu)
endif()
