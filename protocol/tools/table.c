// Every tool and every part, in the order in which clients see them.
#include "protocol/character/format.h"
#include "protocol/damage/destructible.h"
#include "protocol/joints/joint.h"
#include "protocol/joints/mover.h"
#include "protocol/liquid/liquid.h"
#include "protocol/picture/camera.h"
#include "protocol/rig/rig.h"
#include "protocol/scene/scene.h"
#include "protocol/soft/form.h"
#include "protocol/soft/region.h"
#include "protocol/tools/ranking.h"
#include "protocol/tools/tools.h"
#include "protocol/tools/vary.h"
#include "protocol/vehicle/vehicle.h"

// clang-format off
const Tool *const tool_table[] = {
    &describe_tool,
    &scene_load_tool,
    &scene_save_tool,
    &sim_step_tool,
    &sim_control_tool,
    &sim_snapshot_tool,
    &sim_restore_tool,
    &snapshot_list_tool,
    &snapshot_drop_tool,
    &sim_record_tool,
    &sim_try_tool,
    &batch_tool,
    &world_create_tool,
    &world_drop_tool,
    &world_list_tool,
    &world_set_tool,
    &world_state_tool,
    &step_cost_tool,
    &body_add_tool,
    &body_set_tool,
    &body_remove_tool,
    &body_push_tool,
    &soft_edit_tool,
    &rig_edit_tool,
    &body_list_tool,
    &body_state_tool,
    &body_contacts_tool,
    &joint_add_tool,
    &joint_set_tool,
    &joint_remove_tool,
    &joint_state_tool,
    &joint_list_tool,
    &body_mesh_tool,
    &why_still_tool,
    &why_no_contact_tool,
    &scene_check_tool,
    &events_read_tool,
    &scene_raycast_tool,
    &scene_shapecast_tool,
    &scene_overlap_tool,
    &scene_scan_tool,
    &scene_capture_tool,
    &scene_geometry_tool,
    &query_material_tool,
    &drawn_pose_tool,
    &stream_open_tool,
    &stream_close_tool,
    &body_claim_tool,
    NULL,
};

const Type *const part_table[] = {
    &scene_type,
    &settings_type,
    &body_type,
    &collider_type,
    &shape_type,
    &material_type,
    &joint_type,
    &axis_type,
    &mover_type,
    &vehicle_type,
    &wheel_type,
    &robot_type,
    &soft_type,
    &soft_form_type,
    &region_type,
    &soft_settings_type,
    &rig_type,
    &bone_type,
    &clip_type,
    &spring_bone_type,
    &chain_type,
    &cloth_type,
    &flesh_type,
    &ragdoll_type,
    &rig_collider_type,
    &rig_settings_type,
    &character_type,
    &destructible_pointer_type,
    &liquid_pointer_type,
    &action_type,
    &condition_type,
    &expectation_type,
    &vary_axis_type,
    &ranking_type,
    &camera_type,
    NULL,
};
// clang-format on
