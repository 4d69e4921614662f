/* Built with -finstrument-functions, so that each copy's routine is a region of its own. */
void work(void)
{
    for (volatile int turn = 0; turn < 200000; turn++)
        continue;
}
