/* First too many clusters, each around the point farthest from all the earlier ones; then those
   that no gap separates are joined. An even spread, such as a gradient, ends as one cluster. */
#include "analysis/analyses/clusters.h"

#include <math.h>

#include "analysis/analyses/statistics.h"

#define RADII_IN_REACH 5

enum {
    MOST_CLUSTERS = 48,
    MEDIAN_SAMPLE = 255
};

double point_distance(const struct point_set *points, const double *a, const double *b)
{
    double apart = 0, lead = 0;
    for (size_t d = 0; d < points->dimensions; d++) {
        apart += fabs(a[d] - b[d]);
        lead += a[d] - b[d];
    }
    return (apart + fabs(lead)) / 2;
}

double cluster_reach(const struct cluster *cluster, double tolerance)
{
    /* Two or three members say little about a spread. */
    return fmax(tolerance, cluster->members.count > 3 ? RADII_IN_REACH * cluster->radius : 0);
}

/* The sample steps by the golden ratio, which no regular layout of ranks can keep time with. */
static size_t sampled_member(const struct cluster *cluster, size_t i)
{
    size_t count = cluster->members.count;
    return cluster->members.items
        [count <= MEDIAN_SAMPLE ? i : (size_t)(fmod((double)i * 0.6180339887, 1) * (double)count)];
}

static void find_centre(const struct point_set *points, struct cluster *cluster)
{
    double values[MEDIAN_SAMPLE];
    const double *sample[MEDIAN_SAMPLE];
    size_t count = cluster->members.count < MEDIAN_SAMPLE ? cluster->members.count : MEDIAN_SAMPLE;
    for (size_t i = 0; i < count; i++)
        sample[i] = point_at(points, sampled_member(cluster, i));
    for (size_t d = 0; d < points->dimensions; d++) {
        for (size_t i = 0; i < count; i++)
            values[i] = sample[i][d];
        cluster->centre[d] = median(values, count);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = point_distance(points, sample[i], cluster->centre);
    cluster->radius = median(values, count);
}

static cluster_list cover(const struct point_set *points, double tolerance)
{
    cluster_list clusters = {0};
    size_t *owners = NEW_ARRAY(size_t, points->count);
    double *distances = NEW_ARRAY(double, points->count);
    for (size_t seed = 0; clusters.count < MOST_CLUSTERS;) {
        size_t farthest = 0;
        for (size_t i = 0; i < points->count; i++) {
            double distance = point_distance(points, point_at(points, i), point_at(points, seed));
            if (!clusters.count || distance < distances[i]) {
                distances[i] = distance;
                owners[i] = clusters.count;
            }
            farthest = distances[i] > distances[farthest] ? i : farthest;
        }
        APPEND(clusters, (struct cluster){.centre = NEW_ARRAY(double, points->dimensions)});
        seed = farthest;
        if (!(distances[seed] > tolerance))
            break;
    }
    for (size_t i = 0; i < points->count; i++)
        APPEND(clusters.items[owners[i]].members, i);
    free(owners);
    free(distances);
    return clusters;
}

/* Joins the nearest two clusters of which one reaches the other. False if there are none. */
static bool join_nearest(const struct point_set *points, cluster_list *clusters, double tolerance)
{
    struct cluster *kept = NULL, *joined = NULL, *end = clusters->items + clusters->count;
    double least = INFINITY;
    FOR_EACH (a, *clusters) {
        for (struct cluster *b = a + 1; b < end; b++) {
            double distance = point_distance(points, a->centre, b->centre);
            if (distance < least &&
                distance <= fmax(cluster_reach(a, tolerance), cluster_reach(b, tolerance))) {
                least = distance;
                kept = a;
                joined = b;
            }
        }
    }
    if (!kept)
        return false;
    FOR_EACH (member, joined->members)
        APPEND(kept->members, *member);
    find_centre(points, kept);
    free(joined->members.items);
    free(joined->centre);
    *joined = clusters->items[--clusters->count];
    return true;
}

static int rising(const void *left, const void *right)
{
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

static int largest_first(const void *left, const void *right)
{
    const struct cluster *a = left, *b = right;
    return COMPARE(b->members.count, a->members.count)
               ?: rising(a->members.items, b->members.items);
}

cluster_list find_clusters(const struct point_set *points, double tolerance)
{
    cluster_list clusters = cover(points, tolerance);
    FOR_EACH (cluster, clusters)
        find_centre(points, cluster);
    while (join_nearest(points, &clusters, tolerance))
        continue;
    FOR_EACH (cluster, clusters)
        SORT(cluster->members, rising);
    SORT(clusters, largest_first);
    return clusters;
}

void cluster_list_free(cluster_list *clusters)
{
    FOR_EACH (cluster, *clusters) {
        free(cluster->members.items);
        free(cluster->centre);
    }
    free(clusters->items);
}
