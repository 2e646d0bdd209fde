// The rows of the tool table, by the file that holds each beside its handler. table.c lists them.
#ifndef PROTOCOL_TOOLS_TOOLS_H
#define PROTOCOL_TOOLS_TOOLS_H

#include "protocol/host/tool.h"

enum { BATCH_MAX_CALLS = 100000 };

extern const Tool soft_edit_tool, rig_edit_tool, body_mesh_tool;
extern const Tool scene_load_tool, scene_save_tool;                    // scenes.c
extern const Tool sim_step_tool, sim_control_tool, step_cost_tool;     // stepping.c
extern const Tool world_set_tool, world_state_tool;                    // world_state.c
extern const Tool world_create_tool, world_drop_tool, world_list_tool; // worlds.c
extern const Tool body_add_tool, body_remove_tool, body_push_tool;     // body_edits.c
extern const Tool body_set_tool;                                       // body_set.c
extern const Tool body_list_tool, body_state_tool, body_contacts_tool; // body_reads.c
extern const Tool joint_add_tool, joint_set_tool, joint_remove_tool;   // joint_edits.c
extern const Tool joint_state_tool, joint_list_tool;                   // joint_reads.c
extern const Tool why_still_tool;                                      // why_still.c
extern const Tool why_no_contact_tool;                                 // why_no_contact.c
extern const Tool scene_check_tool;                                    // scene_check.c
extern const Tool events_read_tool;                                    // events.c
extern const Tool scene_raycast_tool, scene_shapecast_tool;            // casts.c
extern const Tool scene_overlap_tool;                                  // overlap.c
extern const Tool scene_scan_tool;                                     // scan.c
extern const Tool scene_capture_tool;                                  // capture.c
extern const Tool scene_geometry_tool;                                 // geometry.c
extern const Tool query_material_tool;                                 // materials.c
extern const Tool sim_snapshot_tool, sim_restore_tool, snapshot_list_tool, snapshot_drop_tool; // rewinding.c
extern const Tool sim_try_tool;                                                                // sim_try.c
extern const Tool batch_tool;                                                                  // batch.c
extern const Tool stream_open_tool, stream_close_tool;                                         // streams.c
extern const Tool sim_record_tool;                                                             // sim_record.c
extern const Tool drawn_pose_tool;                                                             // drawn_pose.c
extern const Tool body_claim_tool;                                                             // body_claim.c
extern const Tool describe_tool;                                                               // describe.c

// What the tools that work on one joint share: its field, and a call that gives the demo a joint.
#define JOINT_FIELD(Struct) \
    { "joint", &type_name, "A joint's name", AT(Struct, joint), .flags = FIELD_REQUIRED }
#define JOINT_SETUP                                                                              \
    "[{\"tool\":\"joint_add\",\"arguments\":{\"joints\":[{\"name\":\"flap\",\"type\":\"hinge\"," \
    "\"a\":\"crate\",\"anchor\":[0.5,8.5,0],\"axis\":[0,0,1]}]}}]"

// The most ticks that a sim_step runs.
uint32_t sim_step_ticks(const Command *command);

// Into an open object: `step_ms`, `stages` and `diagnostics` of the world's last tick.
void step_cost_write(JsonWriter *json, const World *world);

// The ticks that sim_restore can reach, as a value of retained_type, or null.
void retained_write(JsonWriter *json, const World *world);
extern const Type retained_type;
#define RETAINED_RESULT \
    { "retained", &retained_type, "The ticks that sim_restore can reach", .flags = FIELD_NULLABLE }

#endif
