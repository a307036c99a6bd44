# The examples and the demo are tests too: each must print the right answers.

function(expect_output name program pattern)
  add_test(NAME Examples.${name} COMMAND ${program} ${ARGN})
  set_tests_properties(Examples.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}" SKIP_RETURN_CODE 77)
endfunction()

set(loop_output "^0 5.37481\n.*\n5.37481 245 0.946721 2 [0-9]+\n0\n-0.110467\n$")
set(columns_output "^0.711366\n.*\n0.711366\n4\n0.695844\n$")
foreach(example loop columns)
  expect_output(${example} example_${example} "${${example}_output}")
  if(SPECWAVE_CUDA AND NOT SPECWAVE_QUICK_CHECKS)  # then nvcc has compiled that one
    add_executable(example_${example}_host ${PROJECT_SOURCE_DIR}/examples/${example}.cpp)
    target_link_libraries(example_${example}_host PRIVATE specwave::specwave)
    expect_output(${example}_host example_${example}_host "${${example}_output}")
  endif()
endforeach()
expect_output(demo specwave_demo "reservoirs, 1440 x 32.*bit-identical.*1440 x 32.*bit-identical.*letter 1033, with 2 edits")
expect_output(demo_without_its_file specwave_demo "demo: no-such-file: No such file" no-such-file)

if(SPECWAVE_CUDA)
  expect_output(device with_gpu "Cuda.*\n2.5\n9.99999\n$" $<TARGET_FILE:example_device>)
endif()

# Each classic loop prints its answer after the back end's name.
function(expect_classic name answer)
  expect_output(${name} classic_${name} "Cpu: ${answer}" ${ARGN})
  if(SPECWAVE_CUDA AND NOT SPECWAVE_QUICK_CHECKS)
    expect_output(${name}_on_gpu with_gpu "Cuda: ${answer}" $<TARGET_FILE:classic_${name}> ${ARGN})
  endif()
endfunction()

expect_classic(quadratic "A in [^\n]* gives the loop's bits[^\n]* ends at inf" untimed)
expect_classic(coupled_pair "C.1. = 3, D.1. = 25, D.2. = 17[^\n]* at last C = 2, D = 4")
expect_classic(between_kernels "0.840188 1.24297 2.0385 2.85733 3.79755")
expect_classic(both_ways "for j = 100, a.100. = 151 and d.1. = 152[^\n]* a.1. = 2 and d.100. = 2.5")
expect_classic(compound "the loop's bits 2.6358178E.07, by scan 2.6358440E.07.*exact 2.63581078E.07")

specwave_tests(demo_tests numbers_test.cpp)
target_link_libraries(demo_tests PRIVATE demo_numbers)
