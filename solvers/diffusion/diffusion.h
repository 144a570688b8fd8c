/* diffusion.h: the spatial discretisation of diffusion: second-order central differences in
   finite-volume form, on a 3-, 5- or 7-point cross. The `gaussian` stencil instead applies the
   3-point step along each axis in turn (locally one-dimensional splitting). flux_limiter.h adds the
   cross terms of a tensor, and step/substepping.h chooses the time integrator. */
#pragma once

#include "solvers/diffusion/diffusivity.h"

/* A gain is the current cell's change over the time `span`, as an amount per volume. */

/* The gain from neighbouring cells, by the cross stencil, with all of a tensor's cross terms. */
Node diffusion_interior_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time,
                             Node span);

/* The gain through the fixed(E) faces of the grid and of solids. */
Node diffusion_dirichlet_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time,
                              Node span);

/* The part of the interior gain that a tensor's cross terms bring through those faces. It is
   limited together with the rest, so only a budget needs it apart. */
Node diffusion_tensor_boundary_gain(const Diffusivity *diffusivity, ModelBuilder *builder,
                                    Node span);

/* The gain per time through their flux(E) faces, less the field's laid_fraction of the supply. On
   solids, E is per true area. It includes deposition. */
Node diffusion_flux_rate(const Diffusivity *diffusivity, ModelBuilder *builder, Node time);

/* The part of the whole gain through those faces that reads no field, and can be laid along the
   wind. */
Node diffusion_flux_supply(ModelBuilder *builder, Field *field, Node time);

/* The gain from neighbouring cells in a forward Euler step, by the field's own stencil. */
Node diffusion_euler_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time,
                          Node span);

/* False if the field's D is known to be 0 along every axis. */
bool diffusion_is_given(ModelBuilder *builder, const Field *field);
