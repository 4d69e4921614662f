#include "instrumentor/c/containers.h"

#include <stdlib.h>

CXType type_at(const struct unit *unit, size_t offset)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor_at(unit, offset)));
    return type.kind == CXType_LValueReference ? clang_getPointeeType(type) : type;
}

static bool is_class(CXType type, const char *names)
{
    char *name = spelling_of(clang_getTypeDeclaration(type));
    bool found = is_listed(name, names);
    free(name);
    return found;
}

bool holds_its_elements(CXType type)
{
    return clang_getArrayElementType(type).kind != CXType_Invalid || is_class(type, "array");
}

bool is_vector(CXType type)
{
    char *name = take_string(clang_getTypeSpelling(type));
    bool found =
        after_any(name + (starts_with(name, "const ") ? strlen("const ") : 0), "std::vector<") &&
        ends_with(name, ">") && element_of(type).kind != CXType_Bool;
    free(name);
    return found;
}

bool is_complex(CXType type)
{
    return is_class(type, "complex");
}

CXType element_of(CXType type)
{
    CXType element = clang_getArrayElementType(type);
    return clang_getCanonicalType(element.kind != CXType_Invalid ? element
                                  : type.kind == CXType_Pointer
                                      ? clang_getPointeeType(type)
                                      : clang_Type_getTemplateArgumentAsType(type, 0));
}

enum container container_at(const struct unit *unit, size_t offset)
{
    CXType type = type_at(unit, offset);
    if (type.kind == CXType_Pointer || holds_its_elements(type) ||
        is_class(type, "vector span valarray basic_string basic_string_view initializer_list deque "
                       "__normal_iterator __wrap_iter _Deque_iterator"))
        return CONTAINER_CONTIGUOUS;
    return is_class(type, "list forward_list map set multimap multiset unordered_map unordered_set "
                          "unordered_multimap unordered_multiset _List_iterator "
                          "_List_const_iterator _Fwd_list_iterator _Fwd_list_const_iterator "
                          "_Rb_tree_iterator _Rb_tree_const_iterator _Node_iterator "
                          "_Node_const_iterator __list_iterator __list_const_iterator "
                          "__map_iterator __map_const_iterator __tree_const_iterator "
                          "__hash_map_iterator __hash_map_const_iterator __hash_const_iterator")
               ? CONTAINER_LINKED
               : CONTAINER_UNKNOWN;
}
