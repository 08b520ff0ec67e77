"""MuJoCo simulates, and Proscenium draws its poses. It needs `pip install mujoco`."""

import mujoco
import numpy as np

import proscenium as ps

XML = """
<mujoco>
  <worldbody>
    <geom type="plane" size="2 2 0.1" rgba="0.5 0.5 0.5 1"/>
    <body pos="0 0 0.5" euler="20 30 0"><freejoint/><geom type="box" size="0.15 0.1 0.1" rgba="0.9 0.2 0.1 1"/></body>
    <body pos="0.4 0.1 0.8"><freejoint/><geom type="sphere" size="0.12" rgba="0.1 0.4 0.9 1"/></body>
    <body pos="-0.4 0 1" euler="70 0 40"><freejoint/><geom type="capsule" size="0.07 0.15" rgba="0.2 0.7 0.2 1"/></body>
    <body pos="0 0.45 0.4"><freejoint/><geom type="cylinder" size="0.1 0.12" rgba="0.9 0.7 0.1 1"/></body>
  </worldbody>
</mujoco>
"""
STEPS_A_FRAME = 16


def mesh_of(model: mujoco.MjModel, geom: int) -> ps.Mesh:
    """MuJoCo's sizes are halves."""
    size = model.geom_size[geom]
    match mujoco.mjtGeom(model.geom_type[geom]):
        case mujoco.mjtGeom.mjGEOM_PLANE:
            return ps.Mesh.plane(np.where(size[:2] > 0, 2 * size[:2], 1000))
        case mujoco.mjtGeom.mjGEOM_BOX:
            return ps.Mesh.box(2 * size)
        case mujoco.mjtGeom.mjGEOM_SPHERE:
            return ps.Mesh.sphere(size[0])
        case mujoco.mjtGeom.mjGEOM_CAPSULE:
            return ps.Mesh.capsule(size[0], 2 * size[1])
        case mujoco.mjtGeom.mjGEOM_CYLINDER:
            return ps.Mesh.cylinder(size[0], 2 * size[1])
        case mujoco.mjtGeom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            return ps.Mesh(vertices, model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]])
        case other:
            raise ValueError(f"this example has no mesh for {other}")


model = mujoco.MjModel.from_xml_string(XML)
data = mujoco.MjData(model)

scene = ps.Scene(background=(0.5, 0.6, 0.7))
scene.add_sun(direction=(0.5, 0.3, -1), intensity=2.0)
# MuJoCo's colours are as they are shown, and ours are linear.
geoms = [
    scene.add(mesh_of(model, geom), color=model.geom_rgba[geom] ** (2.2, 2.2, 2.2, 1)) for geom in range(model.ngeom)
]
camera = ps.Camera.look_at(eye=(0.8, -1.5, 1.0), target=(0, 0, 0.15), size=(480, 360))

for _ in range(30):
    mujoco.mj_kinematics(model, data)
    for drawn, position, rotation in zip(geoms, data.geom_xpos, data.geom_xmat, strict=True):
        drawn.position, drawn.rotation = position, rotation.reshape(3, 3)
    pending = scene.start_render(camera, outputs=("color", "depth", "id"))
    # The simulation steps while the render thread draws.
    mujoco.mj_step(model, data, nstep=STEPS_A_FRAME)
    out = pending.result()

out.save("mujoco.png")
print(f"{len(np.unique(out.id[out.id > 0]))} of {model.ngeom} geoms are in sight")
