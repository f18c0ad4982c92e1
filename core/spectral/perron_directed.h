/* The half of perron.h that cannot use the symmetric eigensolver: power iteration, strong component by component. */
#pragma once

#include "core/graph/graph.h"

/* As ew_spectral_radius_up_to() and ew_perron_vector(). The vector starts as zeros, and the scratch is left to the
 * caller. */
ew_status ew_directed_radius(ew_task *t, const ew_graph *g, double enough, double *radius);
ew_status ew_directed_perron_vector(ew_task *t, const ew_graph *g, double *vector, double *radius, bool *tied);

/* Radii this close, relatively, are one eigenvalue. */
static const double EW_SAME_RADIUS = 1e-9;

/* How many entries power iteration may visit, once it has had its least number of rounds. Only a test changes it, to
 * reach the limit sooner. */
extern double ew_max_power_work;
