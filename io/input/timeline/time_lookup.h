/* time_lookup.h: which slices of a finished timeline a run reads, and when. */
#pragma once

#include "io/input/timeline/timeline.h"

typedef struct {
    size_t slice[2]; /* the same twice where it holds */
    double weight;   /* of the second */
} TimeBracket;

/* The timeline must have several slices. A yearly one takes its time from timeline_time_of_date. */
TimeBracket time_lookup(const Timeline *timeline, double time);

/* How many different slices a run has used by this time, which may be infinite. */
size_t time_lookup_count_used(const Timeline *timeline, double time);

/* The nth of those. */
size_t time_lookup_nth_used(const Timeline *timeline, size_t nth);

/* False if the run needs no slice after this one. */
bool time_lookup_next(const Timeline *timeline, size_t slice, size_t *next);
