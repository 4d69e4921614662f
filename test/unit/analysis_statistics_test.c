#include "analysis/analyses/statistics.h"

#include <math.h>

#include "analysis/analyses/clusters.h"
#include "analysis/analyses/scaling_model.h"
#include "analysis/json/values.h"
#include "test/support/testing.h"

static double noise(uint64_t *random)
{
    double sum = 0;
    for (int i = 0; i < 12; i++)
        sum += (double)next_random(random, 1000) / 999;
    return sum - 6;
}

/* Student's distribution has closed forms for one and two degrees of freedom. */
START_TEST(chances_match_closed_forms)
{
    struct sample pair = {2, 0, .deviation = 1};
    ASSERT_NEAR(chance_of_difference(pair, (struct sample){2, 3, .deviation = 1}), 1 - 3 / sqrt(11),
                1e-6);
    ASSERT_NEAR(chance_of_difference(pair, (struct sample){1, sqrt(1.5), .deviation = NAN}), 0.5,
                1e-6);
    ck_assert(isnan(chance_of_difference((struct sample){1, 1, .deviation = NAN},
                                         (struct sample){1, 2, .deviation = NAN})));
}
END_TEST

START_TEST(noise_passes_the_test_one_time_in_twenty)
{
    uint64_t random = 1;
    int passes = 0;
    for (int round = 0; round < 2000; round++) {
        double values[12];
        for (size_t i = 0; i < LENGTH(values); i++)
            values[i] = noise(&random);
        passes += chance_of_difference(sample_of(values, 6, 1), sample_of(values + 6, 6, 1)) < 0.05;
    }
    ck_assert(passes > 60 && passes < 130);
}
END_TEST

START_TEST(models_recover_their_laws)
{
    static const struct {
        double constant, falling, logarithmic, linear;
        const char *text;
    } laws[] = {{5, 0, 0, 0, "5"},           {0, 80, 0, 0, "80/p"},
                {2, 80, 0, 0, "2 + 80/p"},   {0, 0, 3, 0, "3*log2(p)"},
                {4, 0, 0, 0.5, "4 + 0.5*p"}, {0, 80, 0, 0.25, "80/p + 0.25*p"}};
    for (size_t law = 0; law < LENGTH(laws); law++) {
        double cores[] = {1, 2, 4, 8, 16, 32}, seconds[LENGTH(cores)];
        for (size_t i = 0; i < LENGTH(cores); i++)
            seconds[i] = laws[law].constant + laws[law].falling / cores[i] +
                         laws[law].logarithmic * log2(cores[i]) + laws[law].linear * cores[i];
        struct scaling_model model = fit_scaling_model(cores, seconds, LENGTH(cores));
        ck_assert_str_eq(model_text(&model), laws[law].text);
        ck_assert_uint_eq(fit_scaling_model(cores, seconds, 2).term_count, 0);
    }
}
END_TEST

START_TEST(noise_adds_no_term)
{
    uint64_t random = 1;
    for (int round = 0; round < 50; round++) {
        double cores[] = {1, 2, 4, 8, 16}, seconds[LENGTH(cores)];
        for (size_t i = 0; i < LENGTH(cores); i++)
            seconds[i] = 80 / cores[i] * (1 + 0.015 * noise(&random));
        struct scaling_model model = fit_scaling_model(cores, seconds, LENGTH(cores));
        ASSERT_NEAR(model_value(&model, 64), 1.25, 0.05);
    }
}
END_TEST

enum {
    POINTS = 3000
};

static size_t count_clusters(double gap, double slope, double deviation)
{
    static double values[POINTS][2];
    uint64_t random = 1;
    for (int i = 0; i < POINTS; i++) {
        values[i][0] = gap * (i % 3) + slope * i / POINTS + deviation * noise(&random);
        values[i][1] = deviation * noise(&random);
    }
    return find_clusters(&(struct point_set){values[0], POINTS, 2}, 0.03).count;
}

START_TEST(only_gaps_make_clusters)
{
    ck_assert_uint_eq(count_clusters(0, 0, 0.02), 1);
    ck_assert_uint_eq(count_clusters(0.2, 0, 0.01), 3);
    ck_assert_uint_eq(count_clusters(0.01, 0, 0), 1);
    ck_assert_uint_eq(count_clusters(0, 0.9, 0.001), 1);
}
END_TEST

START_TEST(any_bytes_become_json)
{
    json_t *object = JSON_OF({"k\xFF", json_text("caf\xE9 \xC3\xA9 \xED\xA0\x80")}, {"gone", NULL},
                             {"whole", json_figure(3)}, {"none", json_figure(NAN)});
    ck_assert_str_eq(
        json_dumps(object, JSON_COMPACT),
        "{\"k\\\\xff\":\"caf\\\\xe9 \xC3\xA9 \\\\xed\\\\xa0\\\\x80\",\"whole\":3,\"none\":null}");
}
END_TEST

void add_tests(void)
{
    ADD_TEST(chances_match_closed_forms);
    ADD_TEST(noise_passes_the_test_one_time_in_twenty);
    ADD_TEST(models_recover_their_laws);
    ADD_TEST(noise_adds_no_term);
    ADD_TEST(only_gaps_make_clusters);
    ADD_TEST(any_bytes_become_json);
}
