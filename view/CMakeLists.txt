# What a model needs to read [view] and to reduce itself.
waft_layer(waft_look camera.c look.c scene.c zoom.c)
target_link_libraries(waft_look PUBLIC waft_expr)

# The drawing.
find_package(Freetype REQUIRED)
find_package(Fontconfig REQUIRED)
waft_layer(waft_view
  box.c breeze.c canvas.c chart.c colormap.c contents.c figure.c flat.c image.c layout.c legend.c
  overlay.c painter.c playback.c restyle.c shading.c ticks.c typeface.c volume.c)
target_link_libraries(waft_view PUBLIC waft_look PRIVATE Fontconfig::Fontconfig Freetype::Freetype m)
