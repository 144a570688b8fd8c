/* input_model.h: recomputes what an output omits, the wind or a map, from the run's input files. */
#pragma once

#include "sim/scene/scene.h"
#include "viz/playback/input_scenario.h"

typedef struct InputModel InputModel;

/* Refuses if an input file is gone, or has other values than the run read. On success the caller
   calls input_model_close, which accepts NULL. */
bool input_model_open(InputModel **out, const InputRequest *request, const Catalogue *catalogue,
                      Diag *diag);
void input_model_close(InputModel *input);

/* The telemetry and the globals that it reads must be set for each frame. */
bool input_model_reads_metric(const InputModel *input, const char *name);
void input_model_set_metric(InputModel *input, const char *name, double value);

/* These fill a part of the scene, for its time. */
bool input_model_fill_wind(InputModel *input, Scene *scene, Diag *diag);
bool input_model_fill_layer(InputModel *input, Scene *scene, ViewLayer layer, Diag *diag);
