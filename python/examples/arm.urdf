<?xml version="1.0"?>
<!-- A four-joint arm with a gripper, whose right finger mimics the left. The camera link looks along its +Z. -->
<robot name="arm">
  <material name="shell"><color rgba="0.95 0.55 0.1 1"/></material>
  <material name="steel"><color rgba="0.3 0.32 0.36 1"/></material>

  <link name="base">
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.11" length="0.06"/></geometry><material name="steel"/></visual>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.07" length="0.12"/></geometry><material name="shell"/></visual>
  </link>
  <link name="upper_arm">
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.06" length="0.15"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.2"/><geometry><box size="0.07 0.08 0.4"/></geometry><material name="shell"/></visual>
  </link>
  <link name="forearm">
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.11"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.16"/><geometry><box size="0.05 0.06 0.32"/></geometry><material name="shell"/></visual>
  </link>
  <link name="hand">
    <visual><geometry><sphere radius="0.042"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.055"/><geometry><box size="0.05 0.13 0.03"/></geometry><material name="shell"/></visual>
  </link>
  <link name="left_finger">
    <visual><origin xyz="0 0.006 0.04"/><geometry><box size="0.02 0.012 0.08"/></geometry><material name="steel"/></visual>
  </link>
  <link name="right_finger">
    <visual><origin xyz="0 -0.006 0.04"/><geometry><box size="0.02 0.012 0.08"/></geometry><material name="steel"/></visual>
  </link>
  <link name="camera">
    <visual><origin xyz="0 0 -0.012"/><geometry><box size="0.05 0.025 0.02"/></geometry><material name="steel"/></visual>
  </link>

  <joint name="waist" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.06"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.14"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.5" effort="40" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="20" velocity="2"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/><origin xyz="0 0 0.32"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="10" velocity="3"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 0.07"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.05" effort="10" velocity="0.2"/>
  </joint>
  <joint name="grip_mirror" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 0.07"/><axis xyz="0 1 0"/>
    <limit lower="-0.05" upper="0" effort="10" velocity="0.2"/><mimic joint="grip" multiplier="-1"/>
  </joint>
  <joint name="camera_mount" type="fixed">
    <parent link="hand"/><child link="camera"/><origin xyz="-0.04 0 0.06" rpy="0 0 -1.5708"/>
  </joint>
</robot>
