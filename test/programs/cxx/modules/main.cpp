import shapes;

static_assert(factorial(3) == 6);

int main(int count, char **)
{
    solid::Pile pile(3);                 // calls solid::Pile::Pile(int):1
    int balls = pile.balls + pyramid(2); // calls pyramid(int):2
    balls += triangle(1);                // calls triangle(int):6
    balls += twice(count);               // calls twice(Number):1
    return balls - factorial(count) - 16; // calls factorial(int):1
}
