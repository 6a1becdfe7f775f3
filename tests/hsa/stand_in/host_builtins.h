/* OpenCL C. Before the prelude, it lets a kernel be compiled for the host, where work_items.c runs it. */
uint stand_in_local_id(uint axis);
uint stand_in_group_id(uint axis);
uint stand_in_group_size(uint axis);
uint stand_in_grid_size(uint axis);
__constant void *stand_in_packet(void);
void stand_in_barrier(void);

#define __builtin_amdgcn_workitem_id_x() stand_in_local_id(0)
#define __builtin_amdgcn_workitem_id_y() stand_in_local_id(1)
#define __builtin_amdgcn_workitem_id_z() stand_in_local_id(2)
#define __builtin_amdgcn_workgroup_id_x() stand_in_group_id(0)
#define __builtin_amdgcn_workgroup_id_y() stand_in_group_id(1)
#define __builtin_amdgcn_workgroup_id_z() stand_in_group_id(2)
#define __builtin_amdgcn_workgroup_size_x() stand_in_group_size(0)
#define __builtin_amdgcn_workgroup_size_y() stand_in_group_size(1)
#define __builtin_amdgcn_workgroup_size_z() stand_in_group_size(2)
#define __builtin_amdgcn_grid_size_x() stand_in_grid_size(0)
#define __builtin_amdgcn_grid_size_y() stand_in_grid_size(1)
#define __builtin_amdgcn_grid_size_z() stand_in_grid_size(2)
#define __builtin_amdgcn_dispatch_ptr() stand_in_packet()
#define __builtin_amdgcn_s_barrier() stand_in_barrier()
#define __builtin_amdgcn_fence(order, scope) (void)0
