/* The MPI library that the program has brought. No mpi.h is used: what differs between the ABIs is
   in one table, which is filled at the first MPI call. */
#pragma once

#include <stddef.h>

#include "runtime/mpi/entry.h"

/* A handle of any kind. MPICH's have 32 bits, so set one to 0 before MPI fills it in. */
typedef uintptr_t mpi_handle;

/* Room for a status of any ABI. */
struct mpi_status {
    int words[8];
};

/* The same in every ABI, or the largest. */
enum {
    MPI_SUCCESS = 0,
    MPI_UNDEFINED = -32766,
    MPI_MAX_PORT_NAME = 1024,
    MPI_MAX_LIBRARY_VERSION_STRING = 8192,
};

typedef int attribute_copier(mpi_handle, int, void *, void *, void *, int *);
typedef int attribute_deleter(mpi_handle, int, void *, void *);

/* X(name after PMPI_, parameters). One that the library lacks is NULL. */
#define MPI_FUNCTIONS(X)                                                                  \
    X(Abi_get_version, int *, int *)                                                      \
    X(Barrier, mpi_handle)                                                                \
    X(Cancel, mpi_handle *)                                                               \
    X(Cart_shift, mpi_handle, int, int, int *, int *)                                     \
    X(Cartdim_get, mpi_handle, int *)                                                     \
    X(Comm_create_keyval, attribute_copier *, attribute_deleter *, int *, void *)         \
    X(Comm_free, mpi_handle *)                                                            \
    X(Comm_free_keyval, int *)                                                            \
    X(Comm_get_attr, mpi_handle, int, void *, int *)                                      \
    X(Comm_get_errhandler, mpi_handle, mpi_handle *)                                      \
    X(Comm_group, mpi_handle, mpi_handle *)                                               \
    X(Comm_idup, mpi_handle, mpi_handle *, mpi_handle *)                                  \
    X(Comm_rank, mpi_handle, int *)                                                       \
    X(Comm_remote_group, mpi_handle, mpi_handle *)                                        \
    X(Comm_set_attr, mpi_handle, int, void *)                                             \
    X(Comm_set_errhandler, mpi_handle, mpi_handle)                                        \
    X(Comm_size, mpi_handle, int *)                                                       \
    X(Comm_test_inter, mpi_handle, int *)                                                 \
    X(Dist_graph_neighbors_count, mpi_handle, int *, int *, int *)                        \
    X(Errhandler_free, mpi_handle *)                                                      \
    X(Finalized, int *)                                                                   \
    X(Get_elements_x, const struct mpi_status *, mpi_handle, int64_t *)                   \
    X(Get_library_version, char *, int *)                                                 \
    X(Graph_neighbors_count, mpi_handle, int, int *)                                      \
    X(Group_free, mpi_handle *)                                                           \
    X(Group_from_session_pset, mpi_handle, const char *, mpi_handle *)                    \
    X(Group_rank, mpi_handle, int *)                                                      \
    X(Group_size, mpi_handle, int *)                                                      \
    X(Group_translate_ranks, mpi_handle, int, const int *, mpi_handle, int *)             \
    X(Ibarrier, mpi_handle, mpi_handle *)                                                 \
    X(Ibcast, void *, int, mpi_handle, int, mpi_handle, mpi_handle *)                     \
    X(Initialized, int *)                                                                 \
    X(Irecv, void *, int, mpi_handle, int, int, mpi_handle, mpi_handle *)                 \
    X(Iscan, const void *, void *, int, mpi_handle, mpi_handle, mpi_handle, mpi_handle *) \
    X(Isend, const void *, int, mpi_handle, int, int, mpi_handle, mpi_handle *)           \
    X(Issend, const void *, int, mpi_handle, int, int, mpi_handle, mpi_handle *)          \
    X(Lookup_name, const char *, mpi_handle, char *)                                      \
    X(Publish_name, const char *, mpi_handle, const char *)                               \
    X(Query_thread, int *)                                                                \
    X(Request_c2f, mpi_handle)                                                            \
    X(Request_free, mpi_handle *)                                                         \
    X(Test, mpi_handle *, int *, struct mpi_status *)                                     \
    X(Test_cancelled, const struct mpi_status *, int *)                                   \
    X(Topo_test, mpi_handle, int *)                                                       \
    X(Type_get_envelope, mpi_handle, int *, int *, int *, int *)                          \
    X(Type_get_envelope_c, mpi_handle, int64_t *, int64_t *, int64_t *, int64_t *, int *) \
    X(Type_size_x, mpi_handle, int64_t *)                                                 \
    X(Unpublish_name, const char *, mpi_handle, const char *)                             \
    X(Win_create_keyval, attribute_copier *, attribute_deleter *, int *, void *)          \
    X(Win_get_attr, mpi_handle, int, void *, int *)                                       \
    X(Win_get_group, mpi_handle, mpi_handle *)                                            \
    X(Win_set_attr, mpi_handle, int, void *)

/* X(field, in MPICH, in the standard ABI, the object whose address it is in Open MPI) */
#define MPI_HANDLES(X)                                          \
    X(world, 0x44000000, 0x101, ompi_mpi_comm_world)            \
    X(self, 0x44000001, 0x102, ompi_mpi_comm_self)              \
    X(no_communicator, 0x04000000, 0x100, ompi_mpi_comm_null)   \
    X(byte, 0x4C00010D, 0x247, ompi_mpi_byte)                   \
    X(uint64, 0x4C00083E, 0x259, ompi_mpi_uint64_t)             \
    X(fortran_integer, 0x4C00041B, 0x219, ompi_mpi_integer)     \
    X(no_type, 0x0C000000, 0x200, ompi_mpi_datatype_null)       \
    X(sum, 0x58000003, 0x21, ompi_mpi_op_sum)                   \
    X(no_operation, 0x5800000E, 0x3D, ompi_mpi_op_no_op)        \
    X(errors_return, 0x54000001, 0x143, ompi_mpi_errors_return) \
    X(no_info, 0x1C000000, 0x130, ompi_mpi_info_null)

/* X(type, field, in MPICH, in the standard ABI, in Open MPI) */
#define MPI_CONSTANTS(X)                                             \
    X(mpi_handle, handle_mask, UINT32_MAX, UINTPTR_MAX, UINTPTR_MAX) \
    X(uintptr_t, in_place, UINTPTR_MAX, 1, 1)                        \
    X(uintptr_t, no_status, 1, 0, 0)                                 \
    X(size_t, status_size, 20, 32, 24)                               \
    X(int, source_word, 2, 0, 0)                                     \
    X(int, no_process, -1, -3, -2)                                   \
    X(int, root, -3, -4, -4)                                         \
    X(int, thread_multiple, 3, 4096, 3)                              \
    X(int, named_combiner, 1, 101, 0)                                \
    X(int, cartesian, 2, 211, 1)                                     \
    X(int, graph, 1, 212, 2)                                         \
    X(int, distributed_graph, 3, 213, 3)

/* X(kind, the function of Open MPI's that converts it from Fortran) */
#define MPI_HANDLE_KINDS(X)        \
    X(COMMUNICATOR, PMPI_Comm_f2c) \
    X(GROUP, PMPI_Group_f2c)       \
    X(MESSAGE, PMPI_Message_f2c)   \
    X(OPERATION, PMPI_Op_f2c)      \
    X(REQUEST, PMPI_Request_f2c)   \
    X(SESSION, PMPI_Session_f2c)   \
    X(TYPE, PMPI_Type_f2c)         \
    X(WINDOW, PMPI_Win_f2c)

/* Where Fortran's MPI_IN_PLACE and MPI_STATUS_IGNORE are, for which the standard gives no portable
   way. X(constant, symbol, whether the symbol only points to it) */
#define MPI_FORTRAN_CONSTANTS(X)                                \
    X(FORTRAN_IN_PLACE, MPIR_F_MPI_IN_PLACE, true)              \
    X(FORTRAN_IN_PLACE, MPIR_F08_MPI_IN_PLACE, false)           \
    X(FORTRAN_IN_PLACE, mpi_fortran_in_place_, false)           \
    X(FORTRAN_NO_STATUS, MPI_F_STATUS_IGNORE, true)             \
    X(FORTRAN_NO_STATUS, MPI_F_STATUSES_IGNORE, true)           \
    X(FORTRAN_NO_STATUS, MPIR_F08_MPI_STATUS_IGNORE_OBJ, false) \
    X(FORTRAN_NO_STATUS, MPIR_F08_MPI_STATUSES_IGNORE_OBJ, false)

enum mpi_abi {
    ABI_UNKNOWN,
    ABI_MPICH, /* also Intel's, Cray's, MVAPICH's and ParaStation's */
    ABI_STANDARD,
    ABI_OPEN_MPI,
};

enum handle_kind {
#define X(kind, converter) HANDLE_##kind,
    MPI_HANDLE_KINDS(X)
#undef X
    HANDLE_KIND_COUNT
};

struct mpi_library {
    enum mpi_abi abi;
#define X(type, field, ...) type field;
    MPI_CONSTANTS(X)
#undef X
#define X(field, ...) mpi_handle field;
    MPI_HANDLES(X)
#undef X
    mpi_handle (*from_fortran[HANDLE_KIND_COUNT])(int); /* NULL where the two are the same */
#define X(name, ...) int (*name)(__VA_ARGS__);
    MPI_FUNCTIONS(X)
#undef X
};

extern struct mpi_library mpi __asm__("profrt_mpi_library") __attribute__((visibility("hidden")));

void profrt_mpi_recognise(mpi_finder *find);

attribute_copier profrt_mpi_copy_nothing;

/* At the first call of a Fortran routine. False if its integers are not C's. */
bool profrt_mpi_can_read_fortran(void);

enum fortran_constant {
    FORTRAN_IN_PLACE,
    FORTRAN_NO_STATUS
};

bool profrt_mpi_is_fortran_constant(const void *address, enum fortran_constant constant);

/* These read only the status's own bytes, which in Fortran are aligned as integers. */
bool profrt_mpi_was_cancelled(const struct mpi_status *status);

static inline int source_in(const struct mpi_status *status)
{
    return status->words[mpi.source_word];
}

static inline int tag_in(const struct mpi_status *status)
{
    return status->words[mpi.source_word + 1];
}

/* The layouts are part of the ABIs, and reading them is much quicker than asking. */
static inline uint64_t bytes_in(const struct mpi_status *status)
{
    const uint32_t *words = (const uint32_t *)status->words;
    if (mpi.abi == ABI_MPICH)
        return words[0] | (uint64_t)(words[1] >> 1) << 32;
    if (mpi.abi == ABI_OPEN_MPI)
        return words[4] | (uint64_t)words[5] << 32;
    int64_t bytes = 0;
    mpi.Get_elements_x(status, mpi.byte, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}
