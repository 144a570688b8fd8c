/* boundary.h: boundary conditions, on the faces of the grid and of solids.

   The schemes never test a boundary's type: they read its BoundaryTraits. To add a type, add it to
   BoundaryKind and BOUNDARY_WORDS here, and to the table and the messages in boundary.c. Only a
   type that needs a new trait also touches the schemes: for diffusion, the flux in diffusion.c and
   the stability bound in diffusivity.c. An explicit Robin condition is already flux(a - b * c). */
#pragma once

#include "solvers/compiler/expr/language.h"

/* In the order of BOUNDARY_WORDS. */
typedef enum {
    BOUNDARY_NOFLUX,
    BOUNDARY_PERIODIC,
    BOUNDARY_OPEN,
    BOUNDARY_FIXED,
    BOUNDARY_FLUX,
    BOUNDARY_KIND_COUNT
} BoundaryKind;

#define BOUNDARY_WORDS "noflux, periodic, open, fixed, flux"

/* What a type of boundary does. With no trait set, it is a wall. */
typedef struct {
    /* Written as NAME(E), where E is the field's value on the face. Diffusion, the inflow of
       advection and the field operators use it. */
    bool is_dirichlet;
    /* Written as NAME(E), where E is the flux into the field. Diffusion adds it. */
    bool is_neumann;
    /* The axis wraps round. */
    bool is_periodic;
    /* The wind crosses the face; otherwise conservative advection has no flux through it. */
    bool is_permeable;
    /* Though it is not permeable, conservative advection lets the wind in, with none of the field.
       So at an inlet E is the whole flux (Danckwerts 1953). */
    bool admits_wind;
    /* Advection brings a value in from outside: E if is_dirichlet, otherwise 0. */
    bool has_inflow;
    /* By default, an agent that crosses the face leaves the model. */
    bool removes_agents;
    /* Allowed for boundary.solid. */
    bool allowed_on_solids;
} BoundaryTraits;

typedef struct {
    BoundaryKind kind;
    Formula value; /* the E of fixed(E) or flux(E); value.place is set for every type */
} BoundaryFace;

typedef struct {
    BoundaryFace faces[3][2]; /* by axis: low, high */
    BoundaryFace solid;
} Boundary;

// clang-format off
#define BOUNDARY_KEYS(words)                                                            \
    {"boundary", .choices = (words), .help = "at every face of the grid"},              \
    {"boundary.@", .choices = (words), .help = "at both faces of an axis"},             \
    {"boundary.@_min", .choices = (words), .help = "at the low face of an axis"},       \
    {"boundary.@_max", .choices = (words), .help = "at the high face of an axis"},      \
    {"boundary.solid", .choices = (words), .help = "at the faces of solids"}
// clang-format on

bool boundary_is_key(const char *key);

/* The most specific of a section's keys that applies to a face, or NULL. */
const IniEntry *boundary_find(const Section *section, int axis, int high);

/* Refuses a boundary key of a field or an agent kind for an axis that the grid makes periodic. */
bool boundary_check_periodic(const Boundary *grid, const Section *section, int axes, Diag *diag);

/* Reads the grid's boundary if `grid` is NULL, and otherwise a field's, whose keys take precedence
   over the grid's. */
bool boundary_read(Boundary *out, Language *language, const Section *section, int axes,
                   const Boundary *grid);

const BoundaryTraits *boundary_traits(const BoundaryFace *face);

/* The grid's faces that have the trait has_inflow, as a mask with bit 2 * axis + high for each. */
int boundary_inflow_faces(const Boundary *boundary);
