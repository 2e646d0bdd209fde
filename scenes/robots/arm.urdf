<?xml version="1.0"?>
<!-- A desk arm with a parallel gripper. At zero the upper arm stands up, the forearm points along X and the hand
     hangs down. The hand stays upright while shoulder + elbow + wrist = 0. -->
<robot name="arm">
  <link name="base">
    <collision>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.08" length="0.04"/></geometry>
    </collision>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="30" velocity="1.5"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="1.5"/>
      <inertia ixx="0.00205" iyy="0.00205" izz="0.0025" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><box size="0.1 0.1 0.08"/></geometry>
    </collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.06"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.5" effort="30" velocity="1"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.15"/>
      <mass value="1"/>
      <inertia ixx="0.00771" iyy="0.00771" izz="0.000417" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.15"/>
      <geometry><box size="0.05 0.05 0.3"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.3" effort="20" velocity="1"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="0.7"/>
      <inertia ixx="0.000187" iyy="0.00534" izz="0.00534" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0.15 0 0"/>
      <geometry><box size="0.3 0.04 0.04"/></geometry>
    </collision>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="hand"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="10" velocity="1"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 -0.03"/>
      <mass value="0.4"/>
      <inertia ixx="0.0006" iyy="0.000203" izz="0.000563" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.03"/>
      <geometry><box size="0.05 0.12 0.06"/></geometry>
    </collision>
  </link>

  <joint name="grip" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0 -0.06"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.1"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0.006 -0.035"/>
      <mass value="0.08"/>
      <inertia ixx="3.36e-05" iyy="3.87e-05" izz="6.96e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0.006 -0.035"/>
      <geometry><box size="0.03 0.012 0.07"/></geometry>
    </collision>
    <contact><lateral_friction value="1"/></contact>
  </link>

  <joint name="grip_right" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 0 -0.06"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.1"/>
    <mimic joint="grip"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 -0.006 -0.035"/>
      <mass value="0.08"/>
      <inertia ixx="3.36e-05" iyy="3.87e-05" izz="6.96e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.006 -0.035"/>
      <geometry><box size="0.03 0.012 0.07"/></geometry>
    </collision>
    <contact><lateral_friction value="1"/></contact>
  </link>
</robot>
