# The target parasail_scores, which the tests and the benchmarks share. It links parasail if that is installed.
include_guard(GLOBAL)

find_library(PARASAIL_LIBRARY parasail)
add_library(parasail_scores STATIC ${CMAKE_CURRENT_LIST_DIR}/parasail.cpp)
specwave_own_target(parasail_scores)
target_link_libraries(parasail_scores PRIVATE specwave::specwave)
if(PARASAIL_LIBRARY)
  target_link_libraries(parasail_scores PUBLIC ${PARASAIL_LIBRARY})
  target_compile_definitions(parasail_scores PRIVATE SPECWAVE_HAS_PARASAIL)
endif()
