/* A static libgfortran names the thread functions weakly, and takes the presence of one to mean
   that all are there. The runtime links that one in, so it must link in the others too. */
#include <pthread.h>

typedef void any_function(void);

#define KEPT(name) (any_function *)pthread_##name

__attribute__((used)) static any_function *const thread_functions[] = {
    KEPT(cond_broadcast),
    KEPT(cond_destroy),
    KEPT(cond_init),
    KEPT(cond_signal),
    KEPT(cond_wait),
    KEPT(create),
    KEPT(equal),
    KEPT(getspecific),
    KEPT(join),
    KEPT(key_create),
    KEPT(key_delete),
    KEPT(mutex_destroy),
    KEPT(mutex_init),
    KEPT(mutex_lock),
    KEPT(mutex_trylock),
    KEPT(mutex_unlock),
    KEPT(once),
    KEPT(rwlock_destroy),
    KEPT(rwlock_init),
    KEPT(rwlock_rdlock),
    KEPT(rwlock_tryrdlock),
    KEPT(rwlock_trywrlock),
    KEPT(rwlock_unlock),
    KEPT(rwlock_wrlock),
    KEPT(self),
    KEPT(setspecific),
};
