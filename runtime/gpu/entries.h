/* The ways into gpu.so for the rest of the runtime, which looks them up by name. */
#pragma once

#define GPU_ENTRY __attribute__((visibility("default")))

/* One variable of the runtime's usual kind would put all of this library's in the static block,
   whose little spare room the program's own libraries may need. */
#define GPU_THREAD_LOCAL __thread __attribute__((tls_model("local-dynamic")))

/* Each is for a library that is loaded already. */
typedef void gpu_entry(void);
GPU_ENTRY gpu_entry profrt_hook_opencl, profrt_hook_libomptarget, profrt_hook_gomp_target,
    profrt_follow_libgomp;
