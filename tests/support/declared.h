#pragma once

#include "core/dataset/dataset.h"

/* The dataset as the store gives it: its columns are declared, so code that reads one without loading it crashes. */
ew_status declare_dataset(ew_task *t, const ew_dataset *d, ew_dataset *declared);
