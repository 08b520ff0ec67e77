use glam::{Vec2, Vec3, Vec4};

/// New values for a mesh's vertex attributes, for [`Writer::update_mesh`](crate::command::Writer::update_mesh).
///
/// Each list is empty, which keeps that attribute, or has a value for every vertex. Only the attributes that the mesh
/// was made with can be given.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Vertices {
    /// In metres.
    pub positions: Vec<Vec3>,
    /// They need not have unit length.
    pub normals: Vec<Vec3>,
    /// With the bitangent's sign in `w`.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA in `0..=1`.
    pub colors: Vec<Vec4>,
}

impl Vertices {
    /// Positions and normals, either of which may be empty.
    pub fn new(positions: Vec<Vec3>, normals: Vec<Vec3>) -> Self {
        Self { positions, normals, ..Self::default() }
    }

    /// The length of each list, in the order of the fields.
    pub(crate) fn lengths(&self) -> [usize; 6] {
        let Self { positions, normals, tangents, uvs, colors } = self;
        [positions.len(), normals.len(), tangents.len(), uvs[0].len(), uvs[1].len(), colors.len()]
    }
}
