/* Clusters of points, without knowing how many, in time that is linear in the points. */
#pragma once

#include <stdbool.h>

#include "instrumentor/support/memory.h"

struct point_set {
    const double *values; /* point by point */
    size_t count, dimensions;
};

struct cluster {
    LIST_OF(size_t) members; /* in order */
    double *centre;          /* the median in each dimension */
    double radius;           /* the members' median distance from it */
};
typedef LIST_OF(struct cluster) cluster_list;

/* Of one or more points; the largest first. Clusters are farther apart than the tolerance, and than
 * their own reach. */
cluster_list find_clusters(const struct point_set *points, double tolerance);
void cluster_list_free(cluster_list *clusters);

/* The distance from its centre within which a point belongs to the cluster. */
double cluster_reach(const struct cluster *cluster, double tolerance);

/* The larger of how much `a` has over `b`, and `b` over `a`, summed over the dimensions. */
double point_distance(const struct point_set *points, const double *a, const double *b);

static inline const double *point_at(const struct point_set *points, size_t point)
{
    return points->values + point * points->dimensions;
}
