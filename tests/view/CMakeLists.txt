waft_test(figure waft_view)
waft_test(lens waft_view)
waft_test(look test_model)
waft_test(playback waft_view)
waft_test(ticks waft_view)

waft_pytest(view/render test_render.py)
waft_test_environment(view/render PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
