/* extent.h: how much an output holds. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t frames, rows, log_bytes;
    int64_t last_frame_step, last_row_step; /* valid if there is a frame, or a row */
} OutputExtent;
