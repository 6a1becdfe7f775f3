# Properties that hold for any input, tried on inputs drawn from seeds. SEEDS in the environment sets how many.
percycle_add_unit_test(any_result.c percycle_command)
target_sources(test_any_result PRIVATE draw_result.c same_result.c)
percycle_add_unit_test(any_nesting.c percycle_scripted)
