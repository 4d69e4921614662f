template <int N> struct Fixed {
    double part[N];
    Fixed()
    {
        for (double &each : part)
            each = 0;
    }
    Fixed &operator+=(const Fixed &other)
    {
        for (int i = 0; i < N; i++)
            part[i] += other.part[i];
        return *this;
    }
    double at(int i) const
    {
        return part[i];
    }
    void put(int i, double value)
    {
        part[i] = value;
    }
};

inline int offset()
{
    return 0;
}

template <class... Rest> int offset(int first, Rest... rest)
{
    return first + 2 * offset(rest...);
}
