waft_test(scene waft_sim)
waft_test(tracks waft_sim)
waft_test(view_section test_model)
waft_test(view_settings waft_sim)
