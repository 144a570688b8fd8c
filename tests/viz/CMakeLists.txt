waft_test(draw/figure waft_draw)
waft_test(draw/scale waft_draw)
waft_test(draw/ticks waft_draw)
waft_test(gui/widgets waft_window)
waft_test(playback/playback waft_draw)

waft_pytest(viz/render test_render.py)
waft_test_environment(viz/render PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)

foreach(name csv geotiff vtkhdf)
  waft_pytest(viz/export/${name} export/test_${name}.py)
  waft_test_environment(viz/export/${name} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
endforeach()

if(TARGET PkgConfig::SDL2)
  waft_test(gui/screen waft_window PkgConfig::SDL2)
elseif(WAFT_WINDOW)
  waft_missing_tool(viz/gui/screen SDL2)
endif()

add_subdirectory(window)
