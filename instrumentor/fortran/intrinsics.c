#include "instrumentor/fortran/intrinsics.h"

#define ELEMENTALS                                                                                 \
    "abs achar acos acosh aimag aint alog alog10 amax0 amax1 amin0 amin1 amod anint asin asinh "   \
    "atan atan2 atanh btest cabs ccos cdabs ceiling cexp char clog cmplx conjg cos cosh csin "     \
    "csqrt dabs dacos dasin datan datan2 dble dcmplx dconjg dcos dcosh ddim dexp dfloat dim "      \
    "dimag dint dlog dlog10 dmax1 dmin1 dmod dnint dprod dreal dsign dsin dsinh dsqrt dtan dtanh " \
    "exp exponent float floor fraction hypot iabs iachar iand ibclr ibits ibset ichar idim idint " \
    "idnint ieee_is_finite ieee_is_nan ieor ifix imag int ior ishft ishftc isign isnan leadz "     \
    "len_trim lge lgt lle llt log log10 logical lshift max max0 max1 merge min min0 min1 mod "     \
    "modulo nint not popcnt real rshift scale shifta shiftl shiftr sign sin sinh sngl sqrt tan "   \
    "tanh trailz transfer"
#define REDUCTIONS "all any count dot_product maxval minval norm2 product sum"
#define INQUIRIES                                                                           \
    "allocated associated bit_size c_associated c_loc digits epsilon huge kind lbound len " \
    "maxexponent minexponent null precision present radix range size storage_size tiny ubound"

bool is_cheap_elemental(struct word name)
{
    return word_is_one_of(name, ELEMENTALS);
}

bool is_reduction(struct word name)
{
    return word_is_one_of(name, REDUCTIONS);
}

bool is_inquiry(struct word name)
{
    return word_is_one_of(name, INQUIRIES);
}
