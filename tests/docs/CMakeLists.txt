add_executable(test_docs_list_keys list_keys.c)
target_link_libraries(test_docs_list_keys PRIVATE waft_sim)

# Python cannot load a library that is built with a sanitizer, and the manual is the same there.
if(NOT WAFT_SANITIZE AND NOT WAFT_SANITIZE_THREADS)
  waft_pytest(docs .)
  waft_test_environment(docs CC=${CMAKE_C_COMPILER}
                        WAFT_LIST_KEYS=$<TARGET_FILE:test_docs_list_keys>
                        PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
