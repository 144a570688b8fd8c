waft_model_test(split)
waft_test(nvrtc test_model)

waft_pytest(sim/ranks/job test_job.py)
