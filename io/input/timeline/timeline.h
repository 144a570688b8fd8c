/* timeline.h: the time slices of a map's files, in order and in the model's time. */
#pragma once

#include "io/files/file_list.h"
#include "io/input/timeline/file_times.h"

#include <stdint.h>

typedef struct {
    double time, rounding;  /* `rounding` bounds the rounding error of `time` */
    double bounds[2];       /* the period that the slice stands for */
    size_t file, index;     /* `index` is along that file's time dimension */
    bool is_first, is_last; /* of several slices in its file */
    double file_time;       /* `time` as the file gives it */
    uint64_t hash;          /* see gridded_hash */
    bool is_hashed;
} TimeSlice;

/* Starts zeroed. The owner calls timeline_free, even after a failure. */
typedef struct {
    LIST(TimeSlice) slices;
    TimeBasis basis; /* of the first file */
    bool holds;      /* each slice holds until the next takes over */
    double duration; /* of the run */
    double period;   /* with which the slices repeat; 0 if they do not */
    bool is_yearly;  /* they repeat on the same dates of each year, whatever its length */
    double shift;    /* if they repeat: the time among the slices at which the run starts */
} Timeline;

/* Adds the slices of the file with this number, which `source` has open. */
bool timeline_add(Timeline *timeline, SourceFile *source, const FileList *files, size_t file,
                  const GriddedRequest *request, Diag *diag);

/* Puts the slices in order, and checks that they cover the run. */
bool timeline_finish(Timeline *timeline, const FileList *files, const GriddedRequest *request,
                     Diag *diag);

/* For a timeline with dates: how long after the start its first year has this date, which is one of
   `calendar`. */
double timeline_time_of_date(const Timeline *timeline, Calendar calendar, DateTime date);

void timeline_free(Timeline *timeline);
