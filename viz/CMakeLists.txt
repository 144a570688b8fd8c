find_package(Freetype REQUIRED)
find_package(Fontconfig REQUIRED)
waft_layer(waft_draw raster draw playback)
target_link_libraries(waft_draw PUBLIC waft_sim PRIVATE Fontconfig::Fontconfig Freetype::Freetype m)

waft_layer(waft_export export)
target_link_libraries(waft_export PUBLIC waft_draw PRIVATE waft_hdf5 m)

# The window, which only the program links. SDL2's headers are enough: it is loaded at run time.
option(WAFT_WINDOW "Build the window, if SDL2 is found" ON)
if(WAFT_WINDOW)
  pkg_check_modules(SDL2 IMPORTED_TARGET GLOBAL sdl2>=2.0.22)
endif()

if(WAFT_WINDOW AND SDL2_FOUND)
  waft_layer(waft_window gui window EXCEPT gui/screen_absent.c)
  target_include_directories(waft_window SYSTEM PRIVATE ${SDL2_INCLUDE_DIRS})
else()
  message(STATUS "Without SDL2, waft will have no window")
  waft_layer(waft_window gui window EXCEPT gui/screen.c)
endif()
target_link_libraries(waft_window PUBLIC libwaft waft_draw)
