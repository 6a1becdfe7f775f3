percycle_add_python_test(compatibility ${CMAKE_CURRENT_SOURCE_DIR}/test_compatibility.py e2e)
