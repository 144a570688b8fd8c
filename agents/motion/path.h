/* path.h: an agent's straight path between two positions, under the boundary rules at the faces of
   the grid and of solids. */
#pragma once

#include "agents/model/agent_scope.h"

AgentPath path_trace(ModelBuilder *builder, const Kind *kind, const Node from[3], const Node to[3]);

/* As path_trace, but it bounces at every wall. */
AgentPath path_reflect(ModelBuilder *builder, const Kind *kind, const Node from[3],
                       const Node to[3]);

/* As path_trace, but it ends at the first wall. */
AgentPath path_stop(ModelBuilder *builder, const Kind *kind, const Node from[3], const Node to[3]);

/* Whether paths are traced from face to face. If not, the axes are independent. */
bool path_needs_traversal(const ModelBuilder *builder, int rules);

/* The effect that advances an inner loop over the segments of path_trace's path, one for each cell.
   The loop's body reads segment_middle and segment_length. */
Node path_next_segment(ModelBuilder *builder, const Kind *kind, const Node from[3],
                       const Node to[3]);
