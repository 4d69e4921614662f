module shapes;

int pyramid(int height)
{
    int volume = 0;
    for (int side = 1; side <= height; side++)
        volume += triangle(side);
    return volume;
}
