/* What libclang reads before a C++ file. libstdc++ 13 and later take their type traits from the
   compiler, and a libclang that lacks one understands no container. These stand in, as nearly as
   is needed to find routines and their calls; the real compiler never sees them. */
#pragma clang system_header
namespace __prof_traits
{
template <class T> struct same {
    typedef T type;
};
template <class T> T &&value();

template <class T> struct no_reference : same<T> {
};
template <class T> struct no_reference<T &> : same<T> {
};
template <class T> struct no_reference<T &&> : same<T> {
};
template <class T> struct no_cv : same<T> {
};
template <class T> struct no_cv<const T> : same<T> {
};
template <class T> struct no_cv<volatile T> : same<T> {
};
template <class T> struct no_cv<const volatile T> : same<T> {
};
template <class T> struct no_cvref : no_cv<typename no_reference<T>::type> {
};
template <class T, class = typename no_cv<T>::type> struct no_pointer : same<T> {
};
template <class T, class U> struct no_pointer<T, U *> : same<U> {
};
template <class T> struct no_extent : same<T> {
};
template <class T> struct no_extent<T[]> : same<T> {
};
template <class T, decltype(sizeof 0) N> struct no_extent<T[N]> : same<T> {
};
template <class T, bool = __is_array(T)> struct no_extents : same<T> {
};
template <class T> struct no_extents<T, true> : no_extents<typename no_extent<T>::type> {
};

template <class T> same<T &> lvalue(int);
template <class T> same<T> lvalue(...);
template <class T> same<T &&> rvalue(int);
template <class T> same<T> rvalue(...);
template <class T> same<typename no_reference<T>::type *> pointer(int);
template <class T> same<T> pointer(...);

template <class T, bool = __is_array(T) || __is_function(T)> struct decayed : no_cv<T> {
};
template <class T> struct decayed<T, true> : same<typename no_extent<T>::type *> {
};

template <class F, class... A, class = decltype(value<F>()(value<A>()...))> char invoke(int);
template <class...> long invoke(...);
template <class F, class... A> constexpr bool invocable()
{
    return __is_member_pointer(typename no_cvref<F>::type) || sizeof(invoke<F, A...>(0)) == 1;
}
} // namespace __prof_traits

#define PROF_TYPE(trait, ...) typename ::__prof_traits::trait<__VA_ARGS__>::type
#define PROF_CHOSEN(trait, ...) typename decltype(::__prof_traits::trait<__VA_ARGS__>(0))::type

#if !__has_builtin(__remove_cvref)
#define __remove_reference(...) PROF_TYPE(no_reference, __VA_ARGS__)
#define __remove_cv(...) PROF_TYPE(no_cv, __VA_ARGS__)
#define __remove_cvref(...) PROF_TYPE(no_cvref, __VA_ARGS__)
#define __remove_pointer(...) PROF_TYPE(no_pointer, __VA_ARGS__)
#define __remove_extent(...) PROF_TYPE(no_extent, __VA_ARGS__)
#define __remove_all_extents(...) PROF_TYPE(no_extents, __VA_ARGS__)
#define __add_lvalue_reference(...) PROF_CHOSEN(lvalue, __VA_ARGS__)
#define __add_rvalue_reference(...) PROF_CHOSEN(rvalue, __VA_ARGS__)
#define __add_pointer(...) PROF_CHOSEN(pointer, __VA_ARGS__)
#define __decay(...) PROF_TYPE(decayed, PROF_TYPE(no_reference, __VA_ARGS__))
#define __is_bounded_array(...) (__array_extent(__VA_ARGS__, 0) > 0)
#define __is_unbounded_array(...) (__is_array(__VA_ARGS__) && !__array_extent(__VA_ARGS__, 0))
#define __is_scoped_enum(...) (__is_enum(__VA_ARGS__) && !__is_convertible(__VA_ARGS__, long))
#define __is_destructible(...) true
#define __is_nothrow_destructible(...) true
#elif !__has_builtin(__remove_reference)
#define __remove_reference(...) __remove_reference_t(__VA_ARGS__)
#endif

#if !__has_builtin(__is_invocable)
#define __is_invocable(...) ::__prof_traits::invocable<__VA_ARGS__>()
#define __is_nothrow_invocable(...) false
#endif
#if !__has_builtin(__is_nothrow_convertible)
#define __is_nothrow_convertible(...) __is_convertible(__VA_ARGS__)
#endif
#if !__has_builtin(__reference_converts_from_temporary)
#define __reference_constructs_from_temporary(...) false
#define __reference_converts_from_temporary(...) false
#endif
#if !__has_builtin(__builtin_is_virtual_base_of)
#define __builtin_is_virtual_base_of(...) false
#endif
