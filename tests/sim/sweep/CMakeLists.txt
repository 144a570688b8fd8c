waft_test(summary waft_api waft_sim)
waft_test(variation waft_api waft_sim)
