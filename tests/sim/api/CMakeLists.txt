waft_test_program(arrays test_handles)
waft_add_model_test(${folder}/arrays ${target})

waft_test(waft libwaft)
waft_test_program(weights libwaft waft_hdf5)
waft_add_model_test(${folder}/weights ${target})

waft_test_program(kept_backend test_handles)
waft_add_model_test(${folder}/kept_backend ${target})
waft_test_program(reset test_handles waft_netcdf)
waft_add_model_test(${folder}/reset ${target})
