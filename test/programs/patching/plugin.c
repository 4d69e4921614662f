/* Loaded by habits.c. */
static int base;

static __attribute__((noipa)) int plugin_step(int x)
{
    return base + 2 * x;
}

static __attribute__((constructor)) void plugin_start(void)
{
    base = plugin_step(1);
}

int plugin_run(int count);

int plugin_run(int count)
{
    int sum = 0;
    while (count--)
        sum += plugin_step(count);
    return sum;
}
