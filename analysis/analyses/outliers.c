#include "analysis/analyses/outliers.h"

#include <math.h>

#include "analysis/analyses/clusters.h"

/* A cluster with fewer of the threads than this, or with one, is no class but outliers. */
#define LEAST_CLASS_SHARE 0.005
/* A trait is at least this part of the first. */
#define LEAST_TRAIT 0.1

enum {
    MOST_VARYING_REGIONS = 64
};

struct measuring {
    const struct survey *survey;
    struct yardstick yardstick;
    thread_list threads;       /* one for each point */
    LIST_OF(uint32_t) regions; /* one for each dimension */
    LIST_OF(double) values;
    size_t visited;
    struct point_set points;
    double longest;
};

struct candidate {
    uint32_t region;
    const struct spread *spread;
};

static int widest_first(const void *left, const void *right)
{
    const struct spread *a = ((const struct candidate *)left)->spread;
    const struct spread *b = ((const struct candidate *)right)->spread;
    return COMPARE(b->max - b->min, a->max - a->min) ?: COMPARE(b->max, a->max);
}

/* Those that vary most. MPI's start varies for reasons that are not the program's. */
static void choose_regions(struct measuring *measuring)
{
    const struct run *run = measuring->survey->run;
    struct yardstick yardstick = measuring->yardstick;

    LIST_OF(struct candidate) candidates = {0};
    FOR_EACH (total, measuring->survey->totals.regions) {
        const struct metric_total *both = &total->metrics[yardstick.metric];
        if (!starts_mpi(&run->regions.items[total->region]))
            APPEND(candidates,
                   (struct candidate){total->region, yardstick.is_inclusive ? &both->inclusive
                                                                            : &both->exclusive});
    }
    SORT(candidates, widest_first);
    const struct candidate *largest = NULL;
    FOR_EACH (candidate, candidates) {
        if (measuring->regions.count < MOST_VARYING_REGIONS)
            APPEND(measuring->regions, candidate->region);
        else if (!largest || candidate->spread->total > largest->spread->total)
            largest = candidate;
    }
    if (largest)
        APPEND(measuring->regions, largest->region);
    free(candidates.items);
}

/* A launcher's processes and a library's sleeping threads are left out. */
static void measure_thread(void *state, const struct thread *thread, const struct profile *profile)
{
    struct measuring *measuring = state;
    const struct run *run = measuring->survey->run;
    const struct thread_activity *activity =
        &measuring->survey->activities.items[measuring->visited++];
    size_t metric = measuring->yardstick.metric;
    if (is_outside_job(run, thread->process) || !(thread->metric_mask >> metric & 1) ||
        !profile->rows.count || is_dormant(activity) || activity->thread->flags & THREAD_OF_RUNTIME)
        return;
    APPEND(measuring->threads, thread);
    FOR_EACH (region, measuring->regions) {
        const struct row *row = profile_find_row(profile, *region);
        struct amount amount = row ? row_amounts(profile, row)[metric] : (struct amount){0};
        APPEND(measuring->values,
               measuring->yardstick.is_inclusive ? amount.inclusive : amount.exclusive);
    }
    double whole = metric ? 0 : activity->total - activity->mpi_start;
    for (size_t i = 0; (metric || !activity->total) && i < profile->rows.count; i++)
        whole += starts_mpi(&run->regions.items[profile->rows.items[i].region])
                     ? 0
                     : row_amounts(profile, &profile->rows.items[i])[metric].exclusive;
    measuring->longest = fmax(measuring->longest, whole);
}

struct visitor outliers_begin(const struct survey *survey, struct yardstick yardstick)
{
    struct measuring *measuring = NEW_ARRAY(struct measuring, 1);
    *measuring = (struct measuring){survey, .yardstick = yardstick};
    choose_regions(measuring);
    RESERVE(measuring->values, 1);
    return (struct visitor){measure_thread, measuring};
}

static double size_of(const struct trait *trait)
{
    return fabs(trait->amount - trait->usual);
}

/* `usual` is NULL to compare with nothing. */
static struct traits traits_of(const struct measuring *measuring, const double *point,
                               const double *usual)
{
    struct traits traits = {0};
    for (size_t d = 0; d < measuring->regions.count; d++) {
        struct trait trait = {measuring->regions.items[d], point[d], usual ? usual[d] : 0};
        for (struct trait *place = traits.items; place < traits.items + MOST_TRAITS; place++) {
            if (size_of(&trait) > size_of(place)) {
                struct trait smaller = *place;
                *place = trait;
                trait = smaller;
            }
        }
    }
    while (traits.count < MOST_TRAITS &&
           size_of(&traits.items[traits.count]) > LEAST_TRAIT * size_of(traits.items))
        traits.count++;
    return traits;
}

static void add_outlier(struct outliers *result, const struct measuring *measuring,
                        const struct cluster *classes, size_t class_count, size_t member)
{
    const double *point = point_at(&measuring->points, member);
    struct outlier outlier = {.thread = measuring->threads.items[member], .distance = INFINITY};
    for (size_t c = 0; c < class_count; c++) {
        double distance =
            point_distance(&measuring->points, point, classes[c].centre) / measuring->longest;
        if (distance < outlier.distance) {
            outlier.distance = distance;
            outlier.nearest_class = c;
        }
    }
    outlier.traits = traits_of(measuring, point, classes[outlier.nearest_class].centre);
    APPEND(result->outliers, outlier);
}

static int farthest_first(const void *left, const void *right)
{
    const struct outlier *a = left, *b = right;
    return COMPARE(b->distance, a->distance) ?: COMPARE(a->thread, b->thread);
}

/* Where every cluster is small, nothing is usual, and each is a class. */
static size_t count_classes(const cluster_list *clusters, size_t thread_count)
{
    size_t count = 0, covered = 0;
    for (; count < clusters->count; count++) {
        size_t size = clusters->items[count].members.count;
        if (size == 1 || (double)size < LEAST_CLASS_SHARE * (double)thread_count)
            break;
        covered += size;
    }
    return 2 * covered >= thread_count && count ? count : clusters->count;
}

struct outliers outliers_of(struct run *run, double tolerance)
{
    thread_list threads = all_threads(run);
    struct survey survey = survey_of(run, threads, SURVEY_TOTALS);
    struct visitor visitor = outliers_begin(&survey, (struct yardstick){0});
    visit_threads(run, &threads, &visitor, 1);
    struct outliers outliers = outliers_finish(visitor, tolerance);
    survey_free(&survey);
    free(threads.items);
    return outliers;
}

struct outliers outliers_finish(struct visitor visitor, double tolerance)
{
    struct measuring measuring = *(struct measuring *)visitor.state;
    free(visitor.state);
    measuring.points = (struct point_set){measuring.values.items, measuring.threads.count,
                                          measuring.regions.count};
    struct outliers result = {measuring.yardstick, .thread_count = measuring.threads.count};
    tolerance *= measuring.longest;
    cluster_list clusters =
        measuring.threads.items ? find_clusters(&measuring.points, tolerance) : (cluster_list){0};
    size_t class_count = count_classes(&clusters, result.thread_count);
    for (size_t c = 0; c < clusters.count; c++) {
        const struct cluster *cluster = &clusters.items[c];
        struct thread_class class = {.radius = cluster->radius / measuring.longest};
        /* Twice the tolerance is the width that a cluster may start with. */
        double nearest = INFINITY,
               reach = fmax(cluster_reach(cluster, 2 * tolerance), 2 * cluster->radius);
        FOR_EACH (member, cluster->members) {
            double distance = point_distance(&measuring.points,
                                             point_at(&measuring.points, *member), cluster->centre);
            if (c >= class_count || distance > reach) {
                add_outlier(&result, &measuring, clusters.items, class_count, *member);
                continue;
            }
            APPEND(class.members, measuring.threads.items[*member]);
            class.exemplar = distance < nearest ? measuring.threads.items[*member] : class.exemplar;
            nearest = fmin(nearest, distance);
        }
        class.traits = traits_of(&measuring, cluster->centre, c ? clusters.items[0].centre : NULL);
        if (c < class_count)
            APPEND(result.classes, class);
    }
    SORT(result.outliers, farthest_first);
    cluster_list_free(&clusters);
    free(measuring.values.items);
    free(measuring.threads.items);
    free(measuring.regions.items);
    return result;
}

void outliers_free(struct outliers *outliers)
{
    FOR_EACH (class, outliers->classes)
        free(class->members.items);
    free(outliers->classes.items);
    free(outliers->outliers.items);
}
